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

	signIn *signIn
}

// WhoAmI asks STS, once, whose credentials config holds. It refuses a root or empty principal.
func WhoAmI(ctx context.Context, config aws.Config) (Identity, error) {
	endpoint, callerARN, failure := askSTS(ctx, config)
	identity := Identity{Region: config.Region, Endpoint: endpoint}
	if failure != nil {
		return identity, errors.New(failure.Message)
	}
	var err error
	identity.Account, identity.PrincipalKind, err = principal(callerARN)
	identity.signIn = newSignIn(config, callerARN)
	return identity, err
}

func askSTS(ctx context.Context, config aws.Config) (at Endpoint, callerARN string, failure *Failure) {
	ctx, cancel := withOwnTimeout(ctx, stsTimeout)
	defer cancel()
	if failure := findCredentials(ctx, config.Credentials); failure != nil {
		return at, "", failure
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
		return at, "", &Failure{Cause: WrongEndpoint, Message: unresolved("STS", err).Error()}
	}
	at = endpointAt(resolved.URI, options.BaseEndpoint != nil)
	call := &exchange{service: "STS", at: at, next: options.HTTPClient}
	answer, err := client.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{}, func(o *sts.Options) {
		o.HTTPClient = call
	})
	if call.fromMock() {
		at.Kind = Mock
	}
	if err != nil {
		failure = call.explain(ctx, err)
		failure.PossiblyBilled = false // STS runs no model
		return at, "", failure
	}
	return at, aws.ToString(answer.Arn), nil
}

// principal reads the account and the kind of principal from an ARN.
func principal(callerARN string) (account, kind string, err error) {
	parsed, err := arn.Parse(callerARN)
	// The kind is all before the first slash, so a user who is named root is a user.
	kind, _, _ = strings.Cut(parsed.Resource, "/")
	switch {
	case err != nil || kind == "" || parsed.AccountID == "":
		return "", "", fmt.Errorf("%w: STS gave an empty or unreadable principal, which could be root; "+
			"check the credentials and the STS endpoint", ErrPrincipalRefused)
	case kind == "root" || strings.HasSuffix(callerARN, ":root"):
		return parsed.AccountID, "root", fmt.Errorf("%w: these are the account's root credentials; "+
			"use an IAM role or user that may call bedrock:InvokeModel", ErrPrincipalRefused)
	}
	return parsed.AccountID, kind, nil
}
