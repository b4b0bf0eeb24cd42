package mock_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/middleware"

	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
)

func identity(ctx context.Context, config aws.Config) (*sts.GetCallerIdentityOutput, error) {
	return sts.NewFromConfig(config, func(o *sts.Options) { o.Retryer = aws.NopRetryer{} }).GetCallerIdentity(ctx, nil)
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("want an error with %q, got %v", words, err)
	}
}

func TestSTSAnswersWithThePrincipalAndAccount(t *testing.T) {
	for principal, want := range map[string]string{
		"root":         "arn:aws:iam::000011112222:root",
		"user":         "arn:aws:iam::000011112222:user/mock-evaluator",
		"assumed_role": "arn:aws:sts::000011112222:assumed-role/mock-evaluator/someone@example.com",
		"empty":        "",
	} {
		out, err := identity(t.Context(), mocktest.Start(t, "principal: "+principal).AWS("us-east-1", "000011112222"))
		check(t, err)
		if aws.ToString(out.Arn) != want || aws.ToString(out.Account) != "000011112222" {
			t.Errorf("%s is %q in %q", principal, aws.ToString(out.Arn), aws.ToString(out.Account))
		}
	}
}

func TestAnyKeyIsAcceptedButItMustSign(t *testing.T) {
	server := mocktest.Start(t, "")
	config := server.AWS("us-west-2", "")
	config.Credentials = credentials.NewStaticCredentialsProvider("anything", "at-all", "with-a-session")
	out, err := identity(t.Context(), config)
	if check(t, err); *out.Account != "123456789012" {
		t.Errorf("the account is %s", *out.Account)
	}
	config.Credentials = aws.AnonymousCredentials{}
	_, err = identity(t.Context(), config)
	wantError(t, err, "Signature Version 4")
}

func TestInvokeRefuses(t *testing.T) {
	type call struct {
		*bedrockruntime.InvokeModelInput
		*bedrockruntime.Options
	}
	wrongHash := middleware.InitializeMiddlewareFunc("hash", func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		return next.HandleInitialize(v4.SetPayloadHash(ctx, strings.Repeat("0", 64)), in)
	})
	for words, change := range map[string]func(call){
		"signature we calculated does not match": func(c call) {
			c.APIOptions = append(c.APIOptions, func(s *middleware.Stack) error { return s.Initialize.Add(wrongHash, middleware.Before) })
		},
		"model identifier is invalid": func(c call) { c.ModelId = aws.String("anthropic.claude-opus-5-5") },
		"Accept headers":              func(c call) { c.Accept = nil },
		"input is too long":           func(c call) { c.Body = append(c.Body, bytes.Repeat([]byte(" "), 20_000_001-len(c.Body))...) },
		"not valid JSON":              func(c call) { c.Body = c.Body[:len(c.Body)-1] },
	} {
		chat := newChat(mocktest.Start(t, "").Server, "Go.")
		input, options := chat.input(), chat.client.Options()
		change(call{input, &options})
		_, err := chat.client.InvokeModel(t.Context(), input, func(o *bedrockruntime.Options) { o.APIOptions = options.APIOptions })
		wantError(t, err, words)
	}
}

func TestBearerTokenIsRefused(t *testing.T) {
	server := mocktest.Start(t, "")
	request, _ := http.NewRequest(http.MethodPost, server.URL+"/model/"+model+"/invoke", bytes.NewReader(newChat(server.Server, "Go.").input().Body))
	request.Header = http.Header{"Authorization": {"Bearer made-up"}, "Content-Type": {"application/json"}, "Accept": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusForbidden || response.Header.Get("Cuaplan-Mock") != "1" {
		t.Errorf("the answer is %s with %v", response.Status, response.Header)
	}
	if got := server.Received(mock.AtEpisode)[0].Authorization; got != "Bearer made-up" {
		t.Errorf("the mock saw %q", got)
	}
}

func TestBindingCanBeTurnedOff(t *testing.T) {
	for scenario, enforced := range map[string]bool{"": true, "binding: false": false} {
		chat := newChat(mocktest.Start(t, scenario).Server, "Go.")
		chat.next(t)
		chat.messages[0]["content"] = "Stop."
		_, err := chat.call(t.Context())
		if _, refused := errors.AsType[*types.ValidationException](err); refused != enforced || !enforced && err != nil {
			t.Errorf("with %q a rewritten history gives %v", scenario, err)
		}
	}
}

func TestWatchSeesTheExactBodies(t *testing.T) {
	server := mocktest.Start(t, "")
	chat := newChat(server.Server, "Go.")
	var sent [][]byte
	for range 3 {
		sent = append(sent, chat.input().Body)
		chat.next(t)
	}
	for i, got := range server.Received(mock.AtEpisode) {
		if !bytes.Equal(got.Body, sent[i]) {
			t.Errorf("request %d was seen as %s", i+1, got.Body)
		}
	}
}

func TestModelFaultsStrikeTheirCall(t *testing.T) {
	for kind, words := range map[string]string{
		"throttling":     "StatusCode: 429, RequestID: mock-00000004, ThrottlingException",
		"quota_exceeded": "ServiceQuotaExceededException",
		"access_denied":  "AccessDeniedException: User: arn:aws:sts::123456789012:assumed-role/", "expired_token": "ExpiredTokenException",
		"not_found": "ResourceNotFoundException", "validation": "ValidationException", "model_not_ready": "ModelNotReadyException",
		"model_timeout": "ModelTimeoutException", "model_error": "ModelErrorException", "internal_error": "InternalServerException",
		"service_unavailable": "ServiceUnavailableException", "dropped_connection": "EOF", "cut_off_body": "unexpected EOF",
		"overloaded": "StatusCode: 529", "daily_quota": "ThrottlingException: Too many tokens per day",
		"not_json": "invalid character '<'", "hang": "deadline exceeded",
	} {
		server := mocktest.Start(t, fmt.Sprintf("faults: [{call: 2, kind: %s}]", kind))
		preflight, episode := newChat(server.Server, "Preflight: go."), newChat(server.Server, "Go.")
		preflight.next(t)
		preflight.next(t)
		episode.next(t)
		patience := time.Minute
		if kind == "hang" {
			patience = 50 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		_, err := episode.call(ctx)
		cancel()
		wantError(t, err, words)
	}
}

func TestFaultsHaveTimesConditionsAndMessages(t *testing.T) {
	server := mocktest.Start(t, `faults: [{kind: throttling, times: 2, when: {instruction: busy}, message: "Not now, {arn}"}]`)
	newChat(server.Server, "A quiet task.").next(t)
	chat := newChat(server.Server, "A busy task.")
	for range 2 {
		_, err := chat.call(t.Context())
		wantError(t, err, "Not now, arn:aws:sts::")
	}
	chat.next(t)
}

func TestSTSFaults(t *testing.T) {
	for kind, words := range map[string]string{
		"throttling": "Throttling: Rate exceeded", "access_denied": "AccessDenied: User: arn:", "expired_token": "ExpiredToken",
		"internal_error": "InternalFailure", "dropped_connection": "EOF",
	} {
		config := mocktest.Start(t, fmt.Sprintf("faults: [{at: sts, call: 1, kind: %s}]", kind)).AWS("us-east-1", "")
		_, err := identity(t.Context(), config)
		wantError(t, err, words)
		_, err = identity(t.Context(), config)
		check(t, err)
	}
}

func TestCloseEndsAHang(t *testing.T) {
	scenario, err := load(t, "faults: [{kind: hang}]")
	check(t, err)
	arrived := make(chan struct{})
	scenario.Watch = func(mock.Received) { close(arrived) }
	server, err := mock.Start(mock.AnyPort, scenario)
	check(t, err)
	go func() {
		<-arrived
		server.Close()
	}()
	_, err = newChat(server, "Go.").call(t.Context())
	wantError(t, err, "InvokeModel")
}

func TestListensOnLoopbackOnly(t *testing.T) {
	for _, address := range []string{"0", ":0", "localhost:0", "127.0.0.1:0", "http://127.0.0.1:0/"} {
		server, err := mock.Start(address, mock.DefaultScenario())
		check(t, err)
		if server.Close(); !strings.HasPrefix(server.URL, "http://127.0.0.1:") {
			t.Errorf("%q is served at %s", address, server.URL)
		}
	}
	for _, address := range []string{"0.0.0.0:0", "[::]:0", "127.0.0.1", "127.0.0.1:70000"} {
		if _, err := mock.Start(address, mock.DefaultScenario()); !errors.Is(err, mock.ErrAddress) {
			t.Errorf("%q gives %v", address, err)
		}
	}
}
