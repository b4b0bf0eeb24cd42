package bedrock

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/go-json-experiment/json"
)

// private stands for the model's words, or the request's.
const private = "the diary says"

func TestEachFailureIsOneSendWithACauseAndAdvice(t *testing.T) {
	const free, billed = false, true
	invalidAs := func(message string) http.HandlerFunc { return refuse(400, invalid, message+" "+private) }
	page := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<html>"+callerARN+" "+private, status) }
	}
	for _, test := range []struct {
		cause  Cause
		billed bool
		says   string
		handle http.HandlerFunc
	}{
		{Throttled, free, "calls_per_minute", refuse(429, "ThrottlingException", "Too many requests")},
		{Throttled, free, "higher quota", refuse(400, "ServiceQuotaExceededException", "")},
		{Throttled, free, "calls_per_minute", page(429)},
		{DailyQuota, free, "tokens a day", refuse(429, "ThrottlingException", "Too many tokens per day, please wait")},
		{Unavailable, free, "cannot serve yet", refuse(429, "ModelNotReadyException", "")},
		{Unavailable, free, "short of capacity", refuse(503, "ServiceUnavailableException", "")},
		{Unavailable, free, "short of capacity", page(503)},
		{Unavailable, free, "overloaded", refuse(529, "", private)},
		{ExpiredCredentials, free, "sign in to AWS again", refuse(403, "ExpiredTokenException", "")},
		{Denied, free, "bedrock:InvokeModel", refuse(403, "AccessDeniedException:http://a.example/", callerARN)},
		{Denied, free, "aws-marketplace:Subscribe", refuse(403, "AccessDeniedException", "AWS Marketplace actions")},
		{Denied, free, "use-case form", refuse(404, "ResourceNotFoundException", "Model use case details are missing")},
		{Denied, free, "clock", refuse(403, "InvalidSignatureException", "Expired\nx-amz-security-token:ada@")},
		{Denied, free, "proxy", page(403)},
		{NoModel, free, "region offers", refuse(404, "ResourceNotFoundException", "")},
		{NoModel, free, "region offers", invalidAs("The provided model identifier is invalid.")},
		{TooLarge, free, "max_request_bytes", invalidAs("Input is too long for requested model.")},
		{TooLarge, free, "max_images", invalidAs("too many images and documents: 21 > 20")},
		{TooLarge, free, "max_request_bytes", page(413)},
		{InvalidRequest, free, "rewrites requests", invalidAs("Invalid `signature` in `thinking` block")},
		{InvalidRequest, free, "extended protocol", invalidAs("text content blocks must contain non-whitespace text")},
		{InvalidRequest, free, "check the contract", invalidAs("Malformed input request:")},
		{InvalidRequest, free, "address", page(404)},
		{Filtered, billed, "content filter", invalidAs("Output blocked by content filtering policy")},
		{ServerError, billed, "InternalServerException", refuse(500, "InternalServerException", private)},
		{ServerError, billed, "ModelTimeoutException", refuse(408, "ModelTimeoutException", "")},
		{ServerError, billed, "ModelErrorException", refuse(424, "ModelErrorException", private)},
		{ServerError, billed, "HTTP 502", page(502)},
		{WrongEndpoint, billed, "HTTP 302", refuse(302, "", "")},
		{WrongEndpoint, billed, "HTTP 307", refuse(307, "", "")},
		{WrongEndpoint, billed, "HTTP 308", refuse(308, "", "")},
		{Connection, billed, "broke", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		{BadAnswer, billed, "not a message in JSON", answer("<html>\x1b[2J" + callerARN + " " + private)},
		{BadAnswer, billed, "lacks a stop_reason", answer(`{"content":["` + private + `"]}`)},
		{BadAnswer, billed, "over the limit", answer(strings.Repeat(" ", maxResponseBytes+1))},
	} {
		t.Run(test.says, func(t *testing.T) {
			config, requests := serve(t, func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("x-amzn-RequestId", "id-1")
				test.handle(w, r)
			})
			_, failure := invoke(t.Context(), t, config, Identity{})
			if failure == nil || failure.Cause != test.cause || failure.PossiblyBilled != test.billed ||
				!strings.Contains(failure.Message, test.says) || requests.Load() != 1 {
				t.Fatalf("%d requests gave %+v", requests.Load(), failure)
			}
			if answered := test.cause != Connection; answered != (failure.RequestID == "id-1") {
				t.Errorf("the request id is %q", failure.RequestID)
			}
			kept := failure.Message + failure.Detail
			if strings.Contains(failure.Message, private) || strings.Contains(kept, "ada@") ||
				strings.Contains(kept, "\x1b") {
				t.Errorf("it is not safe to keep: %+v", failure)
			}
		})
	}
}

func TestWhatAMessageLeavesOutIsInTheDetail(t *testing.T) {
	for _, handle := range []http.HandlerFunc{refuse(400, invalid, private), refuse(502, "", private), answer(private)} {
		config, _ := serve(t, handle)
		if _, failure := invoke(t.Context(), t, config, Identity{}); !strings.Contains(failure.Detail, private) {
			t.Errorf("got %+v", failure)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for header, want := range map[string]float64{
		"7": 7, "0.5": 0.5, "": 0, "-3": 0, "soon": 0, "NaN": 0, "1e300": 365 * 24 * 3600,
		"Mon, 01 Jan 2001 00:01:30 GMT": 90, "Sun, 31 Dec 2000 00:00:00 GMT": 0,
	} {
		config, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Date", "Mon, 01 Jan 2001 00:00:00 GMT")
			w.Header().Set("Retry-After", header)
			refuse(429, "ThrottlingException", "")(w, r)
		})
		if _, failure := invoke(t.Context(), t, config, Identity{}); failure.RetryAfterSeconds != want {
			t.Errorf("%q gives %+v", header, failure)
		}
	}
}

func TestAStoppedRunAndAnUntrustedServerAreNotWorthAnotherSend(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	config, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		answer("")(w, r)
		stop()
		<-r.Context().Done()
	})
	if _, failure := invoke(ctx, t, config, Identity{}); failure.Cause != Stopped || failure.Cause.Passing() {
		t.Errorf("got %+v", failure)
	}
	server := httptest.NewTLSServer(answer(finished))
	defer server.Close()
	_, failure := invoke(t.Context(), t, aws.Config{BaseEndpoint: &server.URL, Credentials: madeUp}, Identity{})
	if failure.Cause.Passing() || failure.PossiblyBilled || !strings.Contains(failure.Message, "AWS_CA_BUNDLE") {
		t.Errorf("got %+v", failure)
	}
}

func TestAStoredFailureKeepsItsFields(t *testing.T) {
	got, err := json.Marshal(Failure{Message: "m"})
	if want := `{"message":"m","possibly_billed":false,"binding_refused":false}`; string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
