package bedrock

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
)

const stsTimeout = time.Minute

// ErrPrincipalRefused marks a caller that may not be used.
var ErrPrincipalRefused = errors.New("this caller is refused")

// Identity is all that is kept of a caller. Its ARN is not, because that can name a person.
type Identity struct {
	Account       string `json:"account"`
	PrincipalKind string `json:"principal_kind"`
	Region        string `json:"region"`
	// Endpoint is that of STS.
	Endpoint Endpoint `json:"endpoint"`
}

// WhoAmI asks STS, once, whose credentials config holds. It refuses a root or empty principal.
func WhoAmI(ctx context.Context, config aws.Config) (Identity, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, stsTimeout, fmt.Errorf("timed out after %v", stsTimeout))
	defer cancel()
	if err := findCredentials(ctx, config); err != nil {
		return Identity{}, err
	}
	client := sts.NewFromConfig(config, func(o *sts.Options) {
		o.Retryer, o.Logger = aws.NopRetryer{}, logging.Nop{}
	})
	options := client.Options()
	resolved, err := options.EndpointResolverV2.ResolveEndpoint(ctx, sts.EndpointParameters{
		Region: &options.Region, Endpoint: options.BaseEndpoint,
		UseFIPS:      new(options.EndpointOptions.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled),
		UseDualStack: new(options.EndpointOptions.UseDualStackEndpoint == aws.DualStackEndpointStateEnabled),
	})
	if err != nil {
		return Identity{}, unresolved("STS", err)
	}
	identity := Identity{Region: options.Region, Endpoint: endpointAt(resolved.URI, options.BaseEndpoint != nil)}
	call := &exchange{next: options.HTTPClient}
	answer, err := client.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{}, func(o *sts.Options) { o.HTTPClient = call })
	if call.mock {
		identity.Endpoint.Kind = Mock
	}
	if err != nil {
		return identity, errors.New(explain(ctx, "STS", identity.Endpoint, call, err).Message)
	}
	identity.Account, identity.PrincipalKind, err = principal(aws.ToString(answer.Arn))
	return identity, err
}

func findCredentials(ctx context.Context, config aws.Config) error {
	cause := "none in the environment, a profile or an instance role"
	if config.Credentials != nil {
		_, err := config.Credentials.Retrieve(ctx)
		if err == nil {
			return nil
		}
		// An instance role is the SDK's last resort, so its error says only that all else was absent.
		if !strings.Contains(err.Error(), "no EC2 IMDS role found") {
			cause = quote(innermost(err).Error())
		}
	}
	return fmt.Errorf("found no usable AWS credentials (%s); sign in as the AWS CLI would, or try the plan with --dry-run", cause)
}

// principal reads the account and the kind of principal from an ARN.
func principal(callerARN string) (account, kind string, err error) {
	parsed, err := arn.Parse(callerARN)
	// The kind is all before the first slash, so a user who is named root is a user.
	kind, _, _ = strings.Cut(parsed.Resource, "/")
	switch {
	case err != nil || kind == "" || parsed.AccountID == "":
		return "", "", fmt.Errorf("%w: STS gave an empty or unreadable principal, which could be root; check the credentials and the STS endpoint", ErrPrincipalRefused)
	case kind == "root" || strings.HasSuffix(callerARN, ":root"):
		return parsed.AccountID, "root", fmt.Errorf("%w: these are the account's root credentials; use an IAM role or user that may call bedrock:InvokeModel", ErrPrincipalRefused)
	}
	return parsed.AccountID, kind, nil
}
