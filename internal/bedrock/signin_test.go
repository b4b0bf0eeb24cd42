package bedrock

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// account serves STS and Bedrock. The key "old" works until it is told to expire.
func account(t *testing.T) (settings aws.Config, expired *atomic.Bool, answered *atomic.Int32) {
	expired, answered = new(atomic.Bool), new(atomic.Int32)
	principals := map[string]string{
		"old": callerARN, "fresh": strings.Replace(callerARN, "ada@", "later-session@", 1),
		"other": strings.Replace(callerARN, "/dev/", "/admin/", 1), "root": "arn:aws:iam::123456789012:root",
	}
	settings, _ = serve(t, func(w http.ResponseWriter, r *http.Request) {
		key := regexp.MustCompile(`Credential=(\w+)`).FindStringSubmatch(r.Header.Get("Authorization"))[1]
		switch stale, sts := key == "old" && expired.Load(), r.URL.Path == "/"; {
		case stale && sts:
			http.Error(w, "<ErrorResponse><Error><Code>ExpiredToken</Code></Error></ErrorResponse>", http.StatusForbidden)
		case stale:
			refuse(403, "ExpiredTokenException", "")(w, r)
		case sts:
			answer(identityXML(principals[key]))(w, r)
		default:
			answered.Add(1)
			answer(finished)(w, r)
		}
	})
	return settings, expired, answered
}

func wantCause(t *testing.T, client *Client, want Cause) {
	t.Helper()
	_, failure := client.Invoke(t.Context(), payloadOf("{}"))
	if (failure == nil) != (want == "") || failure != nil && (failure.Cause != want || failure.PossiblyBilled) {
		t.Fatalf("want %q, got %+v", want, failure)
	}
}

func TestExpiredKeysAreReplacedOnlyByThoseOfTheSamePrincipal(t *testing.T) {
	settings, expired, answered := account(t)
	useSettings(t, keysProfile("old"), "AWS_ENDPOINT_URL", *settings.BaseEndpoint)
	clients := signedIn(t, load(t))
	expired.Store(true)
	wantCause(t, clients[0], ExpiredCredentials)
	wantCause(t, clients[0], ExpiredCredentials)
	for _, key := range []string{"other", "root"} {
		saveSettings(t, keysProfile(key))
		wantCause(t, clients[0], Denied)
		wantCause(t, clients[1], Denied)
	}
	if answered.Load() != 0 {
		t.Error("the model was called as another principal")
	}
	saveSettings(t, keysProfile("fresh"))
	wantCause(t, clients[1], "")
	wantCause(t, clients[0], "")
}

func TestAProgramsOwnCachedCredentialsAreFetchedAgain(t *testing.T) {
	settings, expired, _ := account(t)
	fetch := func(context.Context) (aws.Credentials, error) {
		key := map[bool]string{false: "old", true: "fresh"}[expired.Load()]
		return aws.Credentials{AccessKeyID: key, SecretAccessKey: "made-up"}, nil
	}
	settings.Credentials = aws.NewCredentialsCache(aws.CredentialsProviderFunc(fetch))
	client := signedIn(t, settings)[0]
	expired.Store(true)
	wantCause(t, client, ExpiredCredentials)
	wantCause(t, client, "")
}
