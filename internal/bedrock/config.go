package bedrock

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// refreshAhead keeps credentials from expiring between a request's signing and its arrival.
const refreshAhead = 5 * time.Minute

// userSettings is what LoadConfig adds to a config's sources, for a Client to find.
type userSettings struct {
	// region is the one that the user's settings name, if any.
	region string
	reload func(context.Context) (aws.Config, error)
}

func settingsOf(loaded aws.Config) userSettings {
	for _, source := range loaded.ConfigSources {
		if settings, ok := source.(userSettings); ok {
			return settings
		}
	}
	return userSettings{}
}

// LoadConfig reads the user's AWS settings, as the AWS CLI would, for calls to region. It fetches no credentials yet.
func LoadConfig(ctx context.Context, region string, options ...func(*config.LoadOptions) error) (aws.Config, error) {
	load := func(more ...func(*config.LoadOptions) error) (aws.Config, error) {
		return config.LoadDefaultConfig(ctx, slices.Concat(options, more)...)
	}
	// The SDK makes the client that assumes a role before it reads AWS_ENDPOINT_URL, so that client would call the real
	// STS. The settings are therefore loaded first, and then the credentials, with the STS that the settings name.
	loaded, err := load(config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	if err != nil {
		return aws.Config{}, unloaded(err)
	}
	signedIn, err := load(
		config.WithRegion(region),
		withSTSAt(sts.NewFromConfig(loaded).Options().BaseEndpoint),
		config.WithAPIOptions([]func(*middleware.Stack) error{hideWriterTo}),
		config.WithCredentialsCacheOptions(func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = refreshAhead }),
	)
	if err != nil {
		return aws.Config{}, unloaded(err)
	}
	reload := func(ctx context.Context) (aws.Config, error) { return LoadConfig(ctx, region, options...) }
	loaded.ConfigSources = append(loaded.ConfigSources, userSettings{loaded.Region, reload})
	loaded.Region, loaded.Credentials = region, signedIn.Credentials
	return loaded, nil
}

// withSTSAt sends the calls to STS, and no others, to an address. With none, it changes nothing.
//
//nolint:staticcheck // the option that replaces this one cannot tell services apart
func withSTSAt(address *string) config.LoadOptionsFunc {
	resolve := func(service, region string, _ ...any) (aws.Endpoint, error) {
		if service != sts.ServiceID {
			return aws.Endpoint{}, &aws.EndpointNotFoundError{}
		}
		return aws.Endpoint{URL: *address, SigningRegion: region, Source: aws.EndpointSourceCustom}, nil
	}
	if address == nil {
		return func(*config.LoadOptions) error { return nil }
	}
	return config.WithEndpointResolverWithOptions(aws.EndpointResolverWithOptionsFunc(resolve))
}

func unloaded(err error) error {
	if _, needsCode := errors.AsType[config.AssumeRoleTokenProviderNotSetError](err); needsCode {
		return errors.New("the AWS profile needs an MFA code, and a run cannot ask for one; let the AWS CLI ask, " +
			`with eval "$(aws configure export-credentials --profile NAME --format env)", ` +
			"and run it again in that shell")
	}
	return fmt.Errorf("cannot load the AWS configuration: %s", quote(err.Error()))
}

// hideWriterTo is for the clients that fetch credentials, whose calls pass through no exchange.
// The SDK closes a request's body once the answer's headers have come, and net/http may yet check that the body is at
// its end. A closed body says so to Read, but fails WriteTo, and net/http then drops the rest of the answer.
func hideWriterTo(stack *middleware.Stack) error {
	hide := func(
		ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
	) (out middleware.DeserializeOutput, metadata middleware.Metadata, err error) {
		if request, ok := in.Request.(*smithyhttp.Request); ok && request.GetStream() != nil {
			if in.Request, err = request.SetStream(struct{ io.Reader }{request.GetStream()}); err != nil {
				return out, metadata, err
			}
		}
		return next.HandleDeserialize(ctx, in)
	}
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("HideWriterTo", hide), middleware.After)
}
