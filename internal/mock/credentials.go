package mock

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// These credentials are made up and open nothing. The key's id may end in an account, which STS then reports.
const (
	madeUpKey      = "CUAPLANMOCK"
	madeUpSecret   = "made-up"
	defaultAccount = "123456789012"
)

func madeUp(account string) aws.Credentials {
	return aws.Credentials{AccessKeyID: madeUpKey + account, SecretAccessKey: madeUpSecret}
}

// AWS configures a client for the mock, whose STS then answers with account, if one is given.
// It is built by hand so that nothing of the user's environment or profile can reach it.
func (s *Server) AWS(region, account string) aws.Config {
	return aws.Config{
		Region:       region,
		BaseEndpoint: aws.String(s.URL),
		Credentials:  aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return madeUp(account), nil }),
	}
}

// Exports are the settings, as NAME=VALUE, that send any AWS client to the mock.
func (s *Server) Exports() []string {
	return []string{"AWS_ENDPOINT_URL=" + s.URL, "AWS_ACCESS_KEY_ID=" + madeUpKey, "AWS_SECRET_ACCESS_KEY=" + madeUpSecret}
}

// assumedRole is STS's answer to AssumeRole: the same made-up credentials, for an hour.
func assumedRole(account string) []byte {
	keys, expiry := madeUp(account), time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
	return fmt.Appendf(nil, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>%s</AccessKeyId>`+
		`<SecretAccessKey>%s</SecretAccessKey><SessionToken>made-up</SessionToken><Expiration>%s</Expiration>`+
		`</Credentials></AssumeRoleResult></AssumeRoleResponse>`,
		html.EscapeString(keys.AccessKeyID), keys.SecretAccessKey, expiry)
}

// caller is who signed a request, and for which region.
type caller struct{ account, region string }

var authorization = regexp.MustCompile(
	`^AWS4-HMAC-SHA256 Credential=([^/]+)/\d{8}/([^/]+)/([^/]+)/aws4_request, ?SignedHeaders=([^,]+), ?Signature=([0-9a-f]{64})$`)

// authenticate accepts any key in a SigV4 signature. Only for its own does the mock know the
// secret, and there it checks the signature too, which a wrong hash of the body would break.
func authenticate(r *http.Request, body []byte, service string) (caller, error) {
	parts := authorization.FindStringSubmatch(signatureOf(r))
	signedAt, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	if parts == nil || err != nil {
		return caller{}, errors.New("the mock takes only requests signed with Signature Version 4, and no bearer token")
	}
	key, region, scope, signedHeaders, signature := parts[1], parts[2], parts[3], parts[4], parts[5]
	if scope != service {
		return caller{}, fmt.Errorf("the credential should be scoped to the service %q", service)
	}
	account, ours := strings.CutPrefix(key, madeUpKey)
	if !ours {
		return caller{defaultAccount, region}, nil
	}
	again, sum := withOnly(r, strings.Split(signedHeaders, ";")), sha256.Sum256(body)
	err = v4.NewSigner().SignHTTP(r.Context(), madeUp(account), again, hex.EncodeToString(sum[:]), service, region, signedAt)
	if err != nil || !strings.HasSuffix(signatureOf(again), signature) {
		return caller{}, errors.New("the request signature we calculated does not match the signature you provided")
	}
	return caller{cmp.Or(account, defaultAccount), region}, nil
}

func signatureOf(r *http.Request) string { return r.Header.Get("Authorization") }

// withOnly copies a request as its signer saw it.
func withOnly(r *http.Request, headers []string) *http.Request {
	address := *r.URL
	copied := &http.Request{Method: r.Method, URL: &address, Host: r.Host, Header: http.Header{}}
	for _, name := range headers {
		if name == "content-length" {
			copied.ContentLength = r.ContentLength
		} else if name != "host" {
			copied.Header[http.CanonicalHeaderKey(name)] = r.Header.Values(name)
		}
	}
	return copied
}
