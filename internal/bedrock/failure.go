package bedrock

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// Failure is a call that got no usable answer.
type Failure struct {
	// Message gives the cause and the remedy, and holds no ARN.
	Message string `json:"message"`
	// PossiblyBilled is false only if the model is known not to have run.
	PossiblyBilled bool `json:"possibly_billed"`
	// BindingRefused says that the endpoint saw a thinking block under a history other than its own.
	BindingRefused bool `json:"binding_refused"`
}

const (
	signInAgain = "sign in to AWS again, and check this machine's clock"
	tryLater    = "calls are never retried, so run it again later"
)

// notRun gives the remedy for each error by which the model is known not to have run.
var notRun = map[string]string{
	"AccessDeniedException":         "allow the caller bedrock:InvokeModel on the inference profile and its models, and enable model access in the account",
	"ResourceNotFoundException":     "check that the contract's region offers this model to the account",
	"ThrottlingException":           "calls are never retried, so lower calls_per_minute or ask AWS for a higher quota",
	"ServiceQuotaExceededException": "lower calls_per_minute or ask AWS for a higher quota",
	"ModelNotReadyException":        tryLater,
	"ValidationException":           "check the contract's region, max_tokens, max_steps and max_request_bytes against the endpoint's limits",
	"AccessDenied":                  "ask the account's administrator which policy denies the call",
	"UnrecognizedClientException":   signInAgain,
	"InvalidSignatureException":     signInAgain,
	"IncompleteSignature":           signInAgain,
	"IncompleteSignatureException":  signInAgain,
	"SignatureDoesNotMatch":         signInAgain,
	"RequestExpired":                signInAgain,
	"InvalidClientTokenId":          signInAgain,
	"ExpiredToken":                  signInAgain,
	"ExpiredTokenException":         signInAgain,
}

// explain turns an SDK error into a Failure. The error itself is dropped, since it can quote the caller's ARN.
func explain(ctx context.Context, service string, at Endpoint, call *exchange, err error) *Failure {
	failure := &Failure{PossiblyBilled: call.connected.Load()}
	refusal, refused := errors.AsType[smithy.APIError](err)
	_, tooLong := errors.AsType[*http.MaxBytesError](err)
	status := 0
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		status = response.HTTPStatusCode()
	}
	cause := quote(innermost(err).Error())
	switch {
	case refused && failure.PossiblyBilled: // without a connection, it is a credential provider's refusal
		return explainRefusal(service, status, refusal)
	case ctx.Err() != nil:
		failure.Message = fmt.Sprintf("%s had not answered (%s); run it again, with a longer timeout if one ended it", service, whyStopped(ctx))
	case tooLong:
		failure.Message = fmt.Sprintf("%s's answer is over the limit of %d MiB; check that %s is the right endpoint", service, maxResponseBytes>>20, at.URL)
	case status != 0:
		failure.Message = fmt.Sprintf("%s's HTTP %d answer cannot be read (%s); check that %s is the right endpoint, with nothing in between", service, status, cause, at.URL)
	case failure.PossiblyBilled:
		failure.Message = fmt.Sprintf("the connection to %s broke before it answered (%s); check the network, and run it again", service, cause)
	default:
		failure.Message = fmt.Sprintf("the call to %s at %s was not sent (%s); check the network, the AWS credentials and the endpoint", service, at.URL, cause)
	}
	return failure
}

func whyStopped(ctx context.Context) string {
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, context.DeadlineExceeded):
		return "the stage's timeout passed"
	case errors.Is(cause, context.Canceled):
		return "the run was stopped"
	default:
		return cause.Error()
	}
}

// brokenBinding allows for the two ways in which this message has been reported.
var brokenBinding = regexp.MustCompile("(?i)invalid `?signature`? in `?thinking`? block")

func explainRefusal(service string, status int, refusal smithy.APIError) *Failure {
	code, said := refusal.ErrorCode(), refusal.ErrorMessage()
	remedy, known := notRun[code]
	failure := &Failure{PossiblyBilled: !known}
	switch {
	case !known:
		remedy = tryLater
	case code == "ValidationException" && brokenBinding.MatchString(said):
		failure.BindingRefused = true
		remedy = "the history or a signature changed on its way, so remove any proxy that rewrites requests or responses"
	case code == "ValidationException" && strings.Contains(strings.ToLower(said), "filter"):
		// Output is filtered after the model has run.
		failure.PossiblyBilled, remedy = true, "a content filter stopped it, so look at the task and the last screenshot"
	}
	failure.Message = fmt.Sprintf("%s answered HTTP %d, %s (%s); %s", service, status, quote(code), quote(said), remedy)
	return failure
}

func unresolved(service string, err error) error {
	return fmt.Errorf("the AWS settings give no endpoint for %s (%s); correct or remove the endpoint that they name", service, quote(innermost(err).Error()))
}

var arnText = regexp.MustCompile(`(?i)arn(:|%3A)aws[^\s"<>]*`)

// quote shows text from outside without any ARN. It keeps to the first line, because a
// signature error goes on to list the request's headers.
func quote(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return plain.Short(strings.ToValidUTF8(arnText.ReplaceAllString(line, "[ARN]"), "?"), 300)
}

// innermost is the cause under the SDK's layers of context.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
