package bedrock

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/smithy-go/logging"

	"github.com/cuaplan/cuaplan/internal/contract"
)

// Client calls the model of one contract as the principal that STS checked.
type Client struct {
	// Endpoint is Mock if the caller's STS was; every answer must then come from the mock too.
	Endpoint Endpoint

	sdk     *bedrockruntime.Client
	signIn  *signIn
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
			return nil, fmt.Errorf("STS is the mock but Bedrock is %s, and the mock never unlocks real calls; %s",
				endpoint.URL, sameSide)
		}
		endpoint.Kind = Mock
	}
	// The SDK sets no read timeout. This one allows for a queue, and then 20 tokens a second.
	timeout := 10*time.Minute + time.Duration(c.MaxTokens)*time.Second/20
	signedIn := cmp.Or(caller.signIn, newSignIn(config, ""))
	return &Client{Endpoint: endpoint, sdk: sdk, signIn: signedIn, model: c.Model, timeout: timeout}, nil
}

const sameSide = "send both to the mock, or neither"

// Answer is a response that ParseResponse accepts.
type Answer struct {
	Body []byte
	// RequestID is AWS's name for the call.
	RequestID string
}

// Invoke sends payload once. It does not read the payload after it has returned.
func (c *Client) Invoke(ctx context.Context, payload Payload) (Answer, *Failure) {
	ctx, cancel := withOwnTimeout(ctx, c.timeout)
	defer cancel()
	input, err := payload.input(c.model)
	if err != nil {
		message := fmt.Sprintf("the request cannot be read (%v); check the disk of the run folder", err)
		return Answer{}, &Failure{Cause: InvalidRequest, Message: message}
	}
	credentials, failure := c.signIn.current(ctx)
	if failure != nil {
		return Answer{}, failure
	}
	call := &exchange{service: "Bedrock", at: c.Endpoint}
	output, err := c.sdk.InvokeModel(ctx, input, func(o *bedrockruntime.Options) {
		call.next, o.HTTPClient, o.Credentials = o.HTTPClient, call, credentials.provider
		o.APIOptions = append(o.APIOptions, payload.stream)
	})
	if err != nil {
		failure = call.explain(ctx, err)
	} else {
		failure = c.judge(call, output.Body)
	}
	if failure == nil {
		return Answer{Body: output.Body, RequestID: call.requestID()}, nil
	}
	failure.RequestID, failure.RetryAfterSeconds = call.requestID(), call.retryAfter().Seconds()
	switch note := c.otherRegion(); {
	case failure.Cause == ExpiredCredentials:
		credentials.expired.Store(true)
	case note != "" && (failure.Cause == Denied || failure.Cause == NoModel):
		failure.Message += "; " + note
	}
	return Answer{}, failure
}

// judge finds fault with an answer that came with a status of success.
func (c *Client) judge(call *exchange, body []byte) *Failure {
	const mixed = "%s is the mock but %s is not, and a run cannot mix the two; " + sameSide
	switch {
	case call.fromMock() && !c.Endpoint.IsMock():
		return &Failure{Cause: WrongEndpoint, Message: fmt.Sprintf(mixed, "Bedrock", "STS")}
	case !call.fromMock() && c.Endpoint.IsMock():
		return &Failure{Cause: WrongEndpoint, Message: fmt.Sprintf(mixed, "STS", "Bedrock"), PossiblyBilled: true}
	}
	if _, err := ParseResponse(body); err != nil {
		message := fmt.Sprintf("Bedrock's answer %v; check that %s is a Bedrock endpoint with nothing in between",
			err, c.Endpoint.URL)
		return &Failure{Cause: BadAnswer, Message: message, Detail: detail(string(body)), PossiblyBilled: true}
	}
	return nil
}
