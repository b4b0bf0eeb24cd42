package bedrock

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/cuaplan/cuaplan/internal/contract/contracttest"
	"github.com/cuaplan/cuaplan/internal/record"
)

const (
	callerARN = "arn:aws:sts::123456789012:assumed-role/dev/ada@example.com"
	finished  = `{"content":[{"type":"text","text":"Done."}],"stop_reason":"end_turn"}`
)

var madeUp = credentials.NewStaticCredentialsProvider("made-up", "made-up", "")

// serve starts an endpoint, and gives a config that asks for retries and the count of requests that arrive.
func serve(t *testing.T, handle http.HandlerFunc) (aws.Config, *atomic.Int32) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handle(w, r)
	}))
	t.Cleanup(server.Close)
	return aws.Config{Region: "us-west-2", BaseEndpoint: &server.URL, Credentials: madeUp, RetryMaxAttempts: 5}, &requests
}

func invoke(ctx context.Context, t *testing.T, config aws.Config, caller Identity) (Answer, *Failure) {
	t.Helper()
	client, err := NewClient(ctx, config, caller, contracttest.Strict())
	if err != nil {
		t.Fatal(err)
	}
	return client.Invoke(ctx, payloadOf(`{"messages":[]}`))
}

func payloadOf(body string) Payload {
	return Payload{Body: strings.NewReader(body), Size: len(body), SHA256: record.Digest([]byte(body))}
}

func refuse(status int, name, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("x-amzn-ErrorType", name)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"message":%q}`, message)
	}
}

func answer(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // closing with some of it unread would reset the connection
		fmt.Fprint(w, body)
	}
}

func TestAHangEndsAtTheDeadlineAndMayBeBilled(t *testing.T) {
	config, _ := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	client, err := NewClient(t.Context(), config, Identity{}, contracttest.Strict())
	if err != nil || client.timeout < 10*time.Minute {
		t.Fatal(client, err)
	}
	client.timeout = 300 * time.Millisecond
	_, failure := client.Invoke(t.Context(), payloadOf("{}"))
	if failure == nil || !failure.PossiblyBilled || failure.Cause != Connection ||
		!strings.Contains(failure.Message, "timed out") {
		t.Errorf("got %+v", failure)
	}
}

func TestAnEndpointThatIsDownIsNotBilled(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	_, failure := invoke(t.Context(), t, aws.Config{BaseEndpoint: &server.URL, Credentials: madeUp}, Identity{})
	if failure == nil || failure.PossiblyBilled || failure.Cause != Connection ||
		!strings.Contains(failure.Message, "was not sent") {
		t.Errorf("got %+v", failure)
	}
}

func TestTheCallIsSignedOverItsBodyDespiteABearerToken(t *testing.T) {
	t.Setenv("AWS_BEARER_TOKEN_BEDROCK", "someone-else")
	config, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path != "/model/us.anthropic.claude-opus-5-5/invoke" || !r.Close ||
			r.Header.Get("Content-Type") != "application/json" || r.Header.Get("Accept") != "application/json" {
			t.Errorf("got %s with %v", r.URL, r.Header)
		}
		if got, want := r.Header.Get("Authorization"), signature(t, r, body); got != want {
			t.Errorf("signed as %q, want %q", got, want)
		}
		fmt.Fprint(w, finished)
	})
	if body, failure := invoke(t.Context(), t, config, Identity{}); failure != nil || string(body.Body) != finished {
		t.Errorf("got %s, %+v", body, failure)
	}
}

// signature signs a received request again, from its real body and in the contract's region.
func signature(t *testing.T, r *http.Request, body []byte) string {
	again := r.Clone(t.Context())
	again.Header.Del("Connection")
	again.Header.Del("Accept-Encoding")
	at, _ := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	if err := v4.NewSigner().SignHTTP(t.Context(), madeUp.Value, again, record.Digest(body), "bedrock", "us-east-1", at); err != nil {
		t.Error(err)
	}
	return again.Header.Get("Authorization")
}

func TestTheMockAndARealEndpointDoNotMix(t *testing.T) {
	mockCaller := Identity{Endpoint: Endpoint{Kind: Mock}}
	if _, err := NewClient(t.Context(), aws.Config{}, mockCaller, contracttest.Strict()); err == nil {
		t.Error("the mock's STS unlocked AWS")
	}
	config, _ := serve(t, answer(finished))
	if _, err := NewClient(t.Context(), config, mockCaller, contracttest.Strict()); err == nil {
		t.Error("the mock's STS unlocked a custom endpoint")
	}
	mockCaller.Endpoint.URL = *config.BaseEndpoint
	if _, failure := invoke(t.Context(), t, config, mockCaller); failure == nil {
		t.Error("a real answer was taken for the mock's")
	}
	config, _ = serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cuaplan-Mock", "1")
		fmt.Fprint(w, finished)
	})
	if _, failure := invoke(t.Context(), t, config, Identity{}); failure == nil {
		t.Error("the mock's answer was taken for a real one")
	}
}

func TestTheEndpointIsNamedHoweverItWasSet(t *testing.T) {
	for setting, want := range map[string]Endpoint{
		"UNRELATED":                        {"https://bedrock-runtime.us-east-1.amazonaws.com", AWS},
		"AWS_ENDPOINT_URL":                 {"http://127.0.0.1:9", Custom},
		"AWS_ENDPOINT_URL_BEDROCK_RUNTIME": {"http://127.0.0.1:9", Custom},
	} {
		t.Run(setting, func(t *testing.T) {
			useSettings(t, keysProfile("made-up"), setting, "http://ada:secret@127.0.0.1:9/")
			loaded := load(t)
			if client, err := NewClient(t.Context(), loaded, Identity{}, contracttest.Strict()); err != nil || client.Endpoint != want {
				t.Errorf("got %+v, %v", client, err)
			}
		})
	}
}

func TestWhoAmI(t *testing.T) {
	for arn, kind := range map[string]string{
		callerARN:                             "assumed-role",
		"arn:aws:iam::123456789012:user/root": "user",
		"arn:aws:iam::123456789012:root":      "",
		"not an arn":                          "",
		"":                                    "",
	} {
		config, _ := serve(t, answer(identityXML(arn)))
		got, err := WhoAmI(t.Context(), config)
		if kind == "" && !errors.Is(err, ErrPrincipalRefused) {
			t.Errorf("%q was not refused: %v", arn, err)
		}
		want := Identity{"123456789012", kind, "us-west-2", Endpoint{*config.BaseEndpoint, Custom}, got.signIn}
		if kind != "" && (err != nil || got != want) {
			t.Errorf("%q gave %+v, %v", arn, got, err)
		}
	}
}

func TestSTSIsAskedOnce(t *testing.T) {
	config, requests := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<ErrorResponse><Error><Code>Throttling</Code><Message>"+callerARN+"</Message></Error></ErrorResponse>", http.StatusServiceUnavailable)
	})
	if _, err := WhoAmI(t.Context(), config); err == nil || requests.Load() != 1 || strings.Contains(err.Error(), "ada@") {
		t.Errorf("%d requests gave %v", requests.Load(), err)
	}
	config.Credentials = nil
	if _, err := WhoAmI(t.Context(), config); err == nil || !strings.Contains(err.Error(), "no usable AWS credentials") || requests.Load() != 1 {
		t.Errorf("without credentials: %v", err)
	}
}
