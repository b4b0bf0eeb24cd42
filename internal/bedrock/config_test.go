package bedrock

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/cuaplan/cuaplan/internal/contract/contracttest"
	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
)

const roleProfile = `[profile keys]
aws_access_key_id = made-up
aws_secret_access_key = made-up
[default]
role_arn = arn:aws:iam::123456789012:role/dev
source_profile = keys
`

func keysProfile(key string) string {
	return "[default]\naws_access_key_id = " + key + "\naws_secret_access_key = made-up\n"
}

func identityXML(arn string) string {
	return "<GetCallerIdentityResponse><GetCallerIdentityResult><Arn>" + arn +
		"</Arn></GetCallerIdentityResult></GetCallerIdentityResponse>"
}

func roleXML(life time.Duration) string {
	return "<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>a</AccessKeyId>" +
		"<SecretAccessKey>b</SecretAccessKey><SessionToken>c</SessionToken><Expiration>" +
		time.Now().Add(life).Format(time.RFC3339) + "</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>"
}

// useSettings puts a config file, and pairs of a variable and its value, in place of all the machine's AWS settings.
func useSettings(t *testing.T, file string, pairs ...string) {
	t.Helper()
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "") // so that it is put back
			_ = os.Unsetenv(name)
		}
	}
	dir := t.TempDir()
	pairs = append(pairs, "AWS_EC2_METADATA_DISABLED", "true",
		"AWS_CONFIG_FILE", filepath.Join(dir, "config"), "AWS_SHARED_CREDENTIALS_FILE", filepath.Join(dir, "none"))
	for i := 0; i < len(pairs); i += 2 {
		t.Setenv(pairs[i], pairs[i+1])
	}
	saveSettings(t, file)
}

func saveSettings(t *testing.T, file string) {
	t.Helper()
	if err := os.WriteFile(os.Getenv("AWS_CONFIG_FILE"), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
}

// dialLoopback refuses any other address before its name is looked up, so that a failing test reaches nothing.
func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if host, _, _ := net.SplitHostPort(address); !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("the test refused to dial %s", address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

var loopbackOnly = config.WithHTTPClient(&http.Client{Transport: &http.Transport{DialContext: dialLoopback}})

func load(t *testing.T) aws.Config {
	t.Helper()
	loaded, err := LoadConfig(t.Context(), "us-east-1", loopbackOnly)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// signedIn gives two clients of one caller, as two episodes have.
func signedIn(t *testing.T, settings aws.Config) (clients [2]*Client) {
	t.Helper()
	caller, err := WhoAmI(t.Context(), settings)
	for i := 0; err == nil && i < len(clients); i++ {
		clients[i], err = NewClient(t.Context(), settings, caller, contracttest.Strict())
	}
	if err != nil {
		t.Fatal(err)
	}
	return clients
}

func TestARoleIsAssumedAtTheConfiguredSTS(t *testing.T) {
	server := mocktest.Start(t, "")
	other, _ := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the general endpoint was called") })
	for name, settings := range map[string][]string{
		"variable":     {roleProfile, "AWS_ENDPOINT_URL", server.URL},
		"profile":      {roleProfile + "endpoint_url = " + server.URL},
		"STS's own":    {roleProfile, "AWS_ENDPOINT_URL_STS", server.URL},
		"STS's on top": {roleProfile, "AWS_ENDPOINT_URL_STS", server.URL, "AWS_ENDPOINT_URL", *other.BaseEndpoint},
	} {
		t.Run(name, func(t *testing.T) {
			useSettings(t, settings[0], settings[1:]...)
			before := len(server.Received(mock.AtSTS))
			_, err := WhoAmI(t.Context(), load(t))
			got := server.Received(mock.AtSTS)[before:]
			if err != nil || len(got) != 2 || !strings.Contains(string(got[0].Body), "Action=AssumeRole") {
				t.Errorf("%d requests gave %v", len(got), err)
			}
		})
	}
}

func TestCredentialsAreRefreshedBeforeTheyExpire(t *testing.T) {
	for life, want := range map[time.Duration]int32{time.Hour: 1, 3 * time.Minute: 2} {
		settings, requests := serve(t, answer(roleXML(life)))
		useSettings(t, roleProfile, "AWS_ENDPOINT_URL", *settings.BaseEndpoint)
		provider := load(t).Credentials
		for range 2 {
			if failure := findCredentials(t.Context(), provider); failure != nil {
				t.Fatal(failure)
			}
		}
		if requests.Load() != want {
			t.Errorf("credentials that last %v were fetched %d times", life, requests.Load())
		}
	}
}

func TestAnMFAProfileIsToldWhatToDo(t *testing.T) {
	useSettings(t, roleProfile+"mfa_serial = arn:aws:iam::123456789012:mfa/ada\n")
	_, err := LoadConfig(t.Context(), "us-east-1", loopbackOnly)
	if err == nil || !strings.Contains(err.Error(), "aws configure export-credentials") {
		t.Errorf("got %v", err)
	}
}

func TestAnotherRegionIsNotedOnceAndInADenial(t *testing.T) {
	for region, want := range map[string]int{"eu-west-1": 1, "us-east-1": 0, "": 0} {
		settings, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/" {
				answer(identityXML(callerARN))(w, r)
			} else {
				refuse(403, "AccessDeniedException", "")(w, r)
			}
		})
		useSettings(t, keysProfile("made-up"), "AWS_ENDPOINT_URL", *settings.BaseEndpoint, "AWS_REGION", region)
		clients, said := signedIn(t, load(t)), ""
		for _, client := range clients {
			client.NoteRegion(func(format string, args ...any) { said += fmt.Sprintf(format, args...) })
		}
		_, failure := clients[0].Invoke(t.Context(), payloadOf("{}"))
		note := "us-east-1, and not to " + region
		if strings.Count(said, note) != want || strings.Count(failure.Message, note) != want {
			t.Errorf("with %q it said %q and %q", region, said, failure.Message)
		}
	}
}
