package bedrock

import (
	"context"
	"io"
	"regexp"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/go-json-experiment/json"
)

// Payload is a request as it is sent. Its body is streamed, so it need not be in memory.
type Payload struct {
	Body   io.ReaderAt
	Size   int
	SHA256 string
	// Labels go in a signed header, which AWS copies to the account's invocation log.
	Labels map[string]string
}

// AWS refuses a call for a label that is longer, or has other characters. No call should be lost to a job's name.
const maxLabelBytes = 256

var notInLabels = regexp.MustCompile(`[^a-zA-Z0-9 :_@$#=/+,.-]`)

// input is all of the call but its body.
func (p Payload) input(model string) (*bedrockruntime.InvokeModelInput, error) {
	// Found only while it is being sent, a body that is too short would pass for a broken connection.
	if n, err := p.Body.ReadAt(make([]byte, 1), int64(p.Size)-1); n == 0 {
		return nil, err
	}
	input := &bedrockruntime.InvokeModelInput{
		ModelId: &model, ContentType: new("application/json"), Accept: new("application/json"),
	}
	if len(p.Labels) == 0 {
		return input, nil
	}
	labels := map[string]string{}
	for key, value := range p.Labels {
		value = notInLabels.ReplaceAllString(value, "_")
		labels[key] = value[max(len(value)-maxLabelBytes, 0):]
	}
	encoded, err := json.Marshal(labels, json.Deterministic(true))
	input.RequestMetadata = new(string(encoded))
	return input, err
}

// stream puts the body into a call, with its hash, which spares the signer from reading it.
func (p Payload) stream(stack *middleware.Stack) error {
	set := func(
		ctx context.Context, in middleware.BuildInput, next middleware.BuildHandler,
	) (out middleware.BuildOutput, metadata middleware.Metadata, err error) {
		in.Request, err = in.Request.(*smithyhttp.Request).SetStream(io.NewSectionReader(p.Body, 0, int64(p.Size)))
		if err != nil {
			return out, metadata, err
		}
		return next.HandleBuild(v4.SetPayloadHash(ctx, p.SHA256), in)
	}
	return stack.Build.Add(middleware.BuildMiddlewareFunc("StreamedPayload", set), middleware.Before)
}
