package bedrock

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/smithy-go"
)

// rejection is a kind of error answer, and what it means.
type rejection struct {
	// is matches the whole of the error's name or of its HTTP status. saying, if given, matches part of its message.
	is, saying string
	cause      Cause
	remedy     string
	// quoted is for errors that are raised without a look at the body, so their words cannot repeat any of it.
	quoted bool
	// mayHaveRun is for errors that can come after the model ran.
	mayHaveRun     bool
	bindingRefused bool
}

const (
	invalid     = "ValidationException"
	signInAgain = "sign in to AWS again, and check this machine's clock"
	lowerPace   = "lower calls_per_minute or the number of slots, or ask AWS for a higher quota"
	tooLarge    = "the request has more bytes, tokens or images than the endpoint takes; " +
		"lower the contract's max_request_bytes, or under the extended protocol its max_images"
	checkModel = "check that the contract's region offers this model to the account"
)

// rejections is read from the top, and the first row that fits counts. The last fits anything.
var rejections = []rejection{
	{is: "ThrottlingException|ServiceQuotaExceededException|429", saying: "per day|daily",
		cause: DailyQuota, quoted: true,
		remedy: "the account's daily quota of tokens is used up, or is 0, and a slower pace will not help; " +
			"resume tomorrow, or ask AWS for a higher quota of tokens a day"},
	{is: "Throttling", cause: Throttled, quoted: true, remedy: "run it again later"},
	{is: "ThrottlingException|ServiceQuotaExceededException", cause: Throttled, quoted: true, remedy: lowerPace},
	{is: "ModelNotReadyException", cause: Unavailable, quoted: true,
		remedy: "the model cannot serve yet, so run it again later"},
	{is: "ServiceUnavailableException|503", cause: Unavailable, quoted: true,
		remedy: "AWS is short of capacity, which is no matter of your quota, so run it again later"},
	{is: "overloaded_error|529", cause: Unavailable, quoted: true,
		remedy: "the model is overloaded, which is no matter of your quota, so run it again later"},

	{is: "ExpiredToken(Exception)?", cause: ExpiredCredentials, quoted: true, remedy: signInAgain},
	{is: "(Invalid|Incomplete)Signature(Exception)?|SignatureDoesNotMatch|RequestExpired|InvalidClientTokenId|" +
		"UnrecognizedClientException", cause: Denied, quoted: true, remedy: signInAgain},
	{is: "AccessDeniedException|ResourceNotFoundException", saying: "use case", cause: Denied, quoted: true,
		remedy: "submit Anthropic's use-case form in the account's Bedrock console"},
	{is: "AccessDeniedException", saying: "marketplace", cause: Denied, quoted: true,
		remedy: "have someone who is allowed aws-marketplace:Subscribe and aws-marketplace:ViewSubscriptions " +
			"call this model once in the account"},
	{is: "AccessDeniedException", cause: Denied, quoted: true,
		remedy: "allow the caller bedrock:InvokeModel on the inference profile, on its model in every region " +
			"of the profile, and on the default project"},
	{is: "AccessDenied", cause: Denied, quoted: true,
		remedy: "ask the account's administrator which policy denies the call"},
	{is: "ResourceNotFoundException", cause: NoModel, quoted: true, remedy: checkModel},

	// The signature's message has been reported with and without its backticks.
	{is: invalid, saying: "invalid `?signature`? in `?thinking`? block", cause: InvalidRequest, bindingRefused: true,
		remedy: "a thinking block's signature does not fit the history, so remove any proxy that rewrites requests " +
			"or responses"},
	{is: invalid, saying: "text content blocks must|text field .* is blank", cause: InvalidRequest,
		remedy: "the model wrote a blank text block, which the endpoint refuses when it is replayed; " +
			"the extended protocol leaves such a block out and goes on"},
	{is: invalid, saying: "content filter", cause: Filtered, mayHaveRun: true,
		remedy: "a content filter stopped it, so look at the task and the last screenshot"},
	{is: invalid, saying: "model identifier is invalid|on-demand throughput", cause: NoModel, remedy: checkModel},
	{is: invalid, cause: TooLarge, remedy: tooLarge,
		saying: "too (long|large)|too many (images|total)|too much media|many-image|exceeds .* MB|" +
			"context (limit|window)|'body' failed to satisfy"},
	{is: invalid, cause: InvalidRequest,
		remedy: "check the contract against the endpoint's own words, which the stage's journal keeps as the detail"},

	{is: "408|424|5..", cause: ServerError, mayHaveRun: true,
		remedy: "the fault is the server's, so run it again later"},
	{is: "429", cause: Throttled, remedy: lowerPace},
	{is: "413", cause: TooLarge, remedy: tooLarge},
	{is: "401|403|407", cause: Denied, remedy: "check the credentials, and any proxy or endpoint policy in between"},
	{is: "4..", cause: InvalidRequest, remedy: "check the endpoint's address, and any proxy in between"},
	{is: ".*", cause: WrongEndpoint, mayHaveRun: true,
		remedy: "a call is never redirected, so check the endpoint's address, and any proxy in between"},
}

func (r rejection) fits(status int, name, said string) bool {
	is := regexp.MustCompile("^(" + r.is + ")$")
	named := is.MatchString(name) || is.MatchString(strconv.Itoa(status))
	return named && regexp.MustCompile("(?i)"+r.saying).MatchString(said)
}

// explainRejection explains an answer whose status is not one of success.
func (e *exchange) explainRejection(err error) *Failure {
	name, _, _ := strings.Cut(e.header.Get("X-Amzn-Errortype"), ":")
	said := string(e.body)
	refusal, fromAWS := errors.AsType[smithy.APIError](err)
	// The SDK makes up this name for an error that has none.
	if fromAWS = fromAWS && refusal.ErrorCode() != "UnknownError"; fromAWS {
		name, said = refusal.ErrorCode(), refusal.ErrorMessage()
	}
	kind := rejections[slices.IndexFunc(rejections, func(r rejection) bool { return r.fits(e.status, name, said) })]
	failure := &Failure{Cause: kind.cause, PossiblyBilled: kind.mayHaveRun, BindingRefused: kind.bindingRefused}
	what := fmt.Sprintf("%s answered HTTP %d", e.service, e.status)
	if plainName.MatchString(name) {
		what += ", " + name
	}
	if kind.quoted && fromAWS && said != "" {
		what += " (" + quote(said) + ")"
	} else {
		failure.Detail = detail(said)
	}
	failure.Message = what + "; " + kind.remedy
	return failure
}
