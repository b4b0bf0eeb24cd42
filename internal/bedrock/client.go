package bedrock

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"github.com/cuaplan/cuaplan/internal/contract"
)

// Client calls the model of one contract as the principal that STS checked.
type Client struct {
	// Endpoint is Mock if the caller's STS was; every answer must then come from the mock too.
	Endpoint Endpoint

	sdk     *bedrockruntime.Client
	model   string
	timeout time.Duration
}

// NewClient makes a client from the config that caller was found with. It makes no call.
func NewClient(ctx context.Context, config aws.Config, caller Identity, c contract.Contract) (*Client, error) {
	sdk := bedrockruntime.NewFromConfig(config, func(o *bedrockruntime.Options) {
		o.Region, o.Retryer, o.Logger = c.Region, aws.NopRetryer{}, logging.Nop{}
		// Left alone, the SDK prefers a Bedrock API key to the credentials that STS checked.
		o.AuthSchemePreference = []string{"sigv4"}
		o.BearerAuthTokenProvider = nil
	})
	options := sdk.Options()
	resolved, err := options.EndpointResolverV2.ResolveEndpoint(ctx, bedrockruntime.EndpointParameters{
		Region: &options.Region, Endpoint: options.BaseEndpoint,
		UseFIPS:      new(options.EndpointOptions.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled),
		UseDualStack: new(options.EndpointOptions.UseDualStackEndpoint == aws.DualStackEndpointStateEnabled),
	})
	if err != nil {
		return nil, unresolved("Bedrock", err)
	}
	endpoint := endpointAt(resolved.URI, options.BaseEndpoint != nil)
	if caller.Endpoint.IsMock() {
		// The mock serves both on one port. Any other address could be a real model's, such as a VPC endpoint.
		if endpoint.URL != caller.Endpoint.URL {
			return nil, fmt.Errorf("STS is the mock but Bedrock is %s, and the mock never unlocks real calls; %s", endpoint.URL, sameSide)
		}
		endpoint.Kind = Mock
	}
	// The SDK sets no read timeout. This one allows for a queue, and then 20 tokens a second.
	timeout := 10*time.Minute + time.Duration(c.MaxTokens)*time.Second/20
	return &Client{Endpoint: endpoint, sdk: sdk, model: c.Model, timeout: timeout}, nil
}

const sameSide = "send both to the mock, or neither"

// Invoke sends request once. It gives the body of a response that ParseResponse accepts, or else a failure.
func (c *Client) Invoke(ctx context.Context, request Request) ([]byte, *Failure) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("timed out after %v", c.timeout))
	defer cancel()
	call := &exchange{}
	answer, err := c.sdk.InvokeModel(ctx, &bedrockruntime.InvokeModelInput{
		ModelId: &c.model, ContentType: new("application/json"), Accept: new("application/json"), Body: request.Body,
	}, func(o *bedrockruntime.Options) {
		call.next, o.HTTPClient = o.HTTPClient, call
		o.APIOptions = append(o.APIOptions, signAs(request.SHA256))
	})
	switch {
	case err != nil:
		return nil, explain(ctx, "Bedrock", c.Endpoint, call, err)
	case call.mock && !c.Endpoint.IsMock():
		return nil, &Failure{Message: "Bedrock is the mock but STS is not, and a run cannot mix the two; " + sameSide}
	case !call.mock && c.Endpoint.IsMock():
		return nil, &Failure{Message: "STS is the mock but Bedrock is not, and a run cannot mix the two; " + sameSide, PossiblyBilled: true}
	}
	if _, err := ParseResponse(answer.Body); err != nil {
		message := fmt.Sprintf("Bedrock's answer %v (it starts: %s); check that %s is a Bedrock endpoint with nothing in between",
			err, quote(string(answer.Body)), c.Endpoint.URL)
		return nil, &Failure{Message: message, PossiblyBilled: true}
	}
	return answer.Body, nil
}

// signAs spares the signer from hashing the whole conversation again on every call.
func signAs(sha256 string) func(*middleware.Stack) error {
	set := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		return next.HandleInitialize(v4.SetPayloadHash(ctx, sha256), in)
	}
	return func(stack *middleware.Stack) error {
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("KnownPayloadHash", set), middleware.Before)
	}
}
