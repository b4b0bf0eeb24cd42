package bedrock

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// Failure is a call that got no usable answer.
type Failure struct {
	// Message gives the cause and the remedy. It holds no ARN, and no words of the model or of the request.
	Message string `json:"message"`
	// PossiblyBilled is false only if the model is known not to have run.
	PossiblyBilled bool `json:"possibly_billed"`
	// BindingRefused says that the endpoint saw a thinking block under a history other than its own.
	BindingRefused bool   `json:"binding_refused"`
	Cause          Cause  `json:"cause,omitzero"`
	RequestID      string `json:"request_id,omitzero"`
	// Detail is what the endpoint said, where that is not fit for a public log. It holds no ARN either.
	Detail string `json:"detail,omitzero"`
	// RetryAfterSeconds is the wait that the endpoint asked for.
	RetryAfterSeconds float64 `json:"retry_after_seconds,omitzero"`
}

// Cause is why a call failed.
type Cause string

// These causes can pass by themselves.
const (
	Throttled          Cause = "throttled"
	Unavailable        Cause = "unavailable"
	ServerError        Cause = "server_error"
	Connection         Cause = "connection"
	ExpiredCredentials Cause = "expired_credentials"
	BadAnswer          Cause = "bad_answer" // a success that cannot be read
)

// These causes last, so the same bytes would fail again.
const (
	TooLarge       Cause = "too_large" // too many bytes, tokens or images
	Denied         Cause = "denied"
	NoModel        Cause = "no_model"
	DailyQuota     Cause = "daily_quota"
	InvalidRequest Cause = "invalid_request"
	Filtered       Cause = "filtered"
	WrongEndpoint  Cause = "wrong_endpoint"
	Stopped        Cause = "stopped" // by the end of the run or of the stage's time
)

// Passing says that the same bytes may be answered if they are sent again later.
func (c Cause) Passing() bool {
	return slices.Contains([]Cause{Throttled, Unavailable, ServerError, Connection, ExpiredCredentials, BadAnswer}, c)
}

// explain turns an SDK error into a Failure. The error itself is dropped, since it can quote the caller's ARN.
func (e *exchange) explain(ctx context.Context, err error) *Failure {
	if e.status >= http.StatusMultipleChoices {
		return e.explainRejection(err)
	}
	failure := &Failure{Cause: Connection, PossiblyBilled: e.connected.Load()}
	say := func(format string, args ...any) { failure.Message = fmt.Sprintf(format, args...) }
	_, tooLong := errors.AsType[*http.MaxBytesError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	why := quote(innermost(err).Error())
	switch {
	case ctx.Err() != nil:
		failure.Cause, failure.Message = unanswered(ctx, e.service)
	case tooLong:
		failure.Cause = BadAnswer
		say("%s's answer is over the limit of %d MiB; check that %s is the right endpoint",
			e.service, maxResponseBytes>>20, e.at.URL)
	case e.status != 0:
		failure.Cause, failure.Detail = BadAnswer, detail(string(e.body))
		say("%s's HTTP %d answer cannot be read (%s); check that %s is the right endpoint, with nothing in between",
			e.service, e.status, why, e.at.URL)
	case failure.PossiblyBilled:
		say("the connection to %s broke before it answered (%s); check the network, and run it again", e.service, why)
	case untrusted:
		failure.Cause = WrongEndpoint
		say("the call to %s at %s was not sent (%s); if a proxy is in between, name its certificate in AWS_CA_BUNDLE",
			e.service, e.at.URL, why)
	default:
		say("the call to %s at %s was not sent (%s); check the network and the endpoint", e.service, e.at.URL, why)
	}
	return failure
}

// unanswered explains a wait that ctx ended.
func unanswered(ctx context.Context, service string) (Cause, string) {
	ended := context.Cause(ctx)
	cause, why := Stopped, ended.Error()
	switch {
	case errors.Is(ended, errTimedOut):
		cause = Connection
	case errors.Is(ended, context.DeadlineExceeded):
		why = "the stage's timeout passed"
	case errors.Is(ended, context.Canceled):
		why = "the run was stopped"
	}
	const remedy = "run it again, with a longer timeout if one ended it"
	return cause, fmt.Sprintf("%s had not answered (%s); %s", service, why, remedy)
}

func unresolved(service string, err error) error {
	return fmt.Errorf("the AWS settings give no endpoint for %s (%s); correct or remove the endpoint that they name",
		service, quote(innermost(err).Error()))
}

var arnText = regexp.MustCompile(`(?i)arn(:|%3A)aws[^\s"<>]*`)

func quote(text string) string  { return excerpt(text, 300) }
func detail(text string) string { return excerpt(text, 2000) }

// excerpt shows text from outside without any ARN. It keeps to the first line, because a
// signature error goes on to list the request's headers.
func excerpt(text string, limit int) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return plain.Short(strings.ToValidUTF8(arnText.ReplaceAllString(line, "[ARN]"), "?"), limit)
}

// innermost is the cause under the SDK's layers of context.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
