package mock_test

import (
	"context"
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/mock"
)

const model = "us.anthropic.claude-opus-5-5"

var small = image.Pt(320, 180)

type object = map[string]any

// chat is a bare client of the mock model, on the real SDK.
type chat struct {
	client   *bedrockruntime.Client
	screen   image.Point
	effort   string
	thinking object
	labels   string
	messages []object
}

type answer struct {
	Content     []object          `json:"content"`
	StopReason  string            `json:"stop_reason"`
	StopDetails map[string]string `json:"stop_details"`
	Usage       map[string]int    `json:"usage"`
}

func (a answer) blocks(kind string) []object {
	return slices.DeleteFunc(slices.Clone(a.Content), func(b object) bool { return b["type"] != kind })
}

func (a answer) text() string {
	text := ""
	for _, block := range a.blocks("text") {
		text += fmt.Sprint(block["text"])
	}
	return text
}

func newChat(server *mock.Server, opening string) *chat {
	client := bedrockruntime.NewFromConfig(server.AWS("us-east-1", ""), func(o *bedrockruntime.Options) {
		o.Retryer, o.AuthSchemePreference, o.BearerAuthTokenProvider = aws.NopRetryer{}, []string{"sigv4"}, nil
	})
	return &chat{client: client, screen: small, effort: "max", messages: []object{{"role": "user", "content": opening}}}
}

func (c *chat) input() *bedrockruntime.InvokeModelInput {
	tool := object{
		"type": "computer_20251124", "name": "computer", "display_width_px": c.screen.X, "display_height_px": c.screen.Y,
	}
	body := object{
		"anthropic_version": "bedrock-2023-05-31", "anthropic_beta": []string{"computer-use-2025-11-24"},
		"max_tokens": 1000, "output_config": object{"effort": c.effort}, "messages": c.messages, "tools": []object{tool},
	}
	if c.thinking != nil {
		body["thinking"] = c.thinking
	}
	return &bedrockruntime.InvokeModelInput{
		ModelId: aws.String(model), ContentType: aws.String("application/json"), Accept: aws.String("application/json"),
		RequestMetadata: &c.labels, Body: encode(body),
	}
}

// call makes one call, and answers each tool_use so that the next can follow.
func (c *chat) call(ctx context.Context) (a answer, err error) {
	out, err := c.client.InvokeModel(ctx, c.input())
	if err != nil {
		return a, err
	}
	if err := json.Unmarshal(out.Body, &a); err != nil {
		return a, err
	}
	var results []object
	for _, use := range a.blocks("tool_use") {
		results = append(results, object{"type": "tool_result", "tool_use_id": use["id"], "content": "ok"})
	}
	results = append(results, object{"type": "text", "text": "Go on."})
	c.messages = append(c.messages, object{"role": "assistant", "content": a.Content}, object{"role": "user", "content": results})
	return a, nil
}

func (c *chat) next(t *testing.T) answer {
	t.Helper()
	a, err := c.call(t.Context())
	check(t, err)
	return a
}

// play runs an episode on a desktop, and gives its calls and what is in the folder Desktop afterwards.
func (c *chat) play(t *testing.T, desktopURL string) (calls int, listing string) {
	t.Helper()
	slot := guest.New(desktopURL)
	for a := (answer{}); a.StopReason != "end_turn"; calls++ {
		_, err := slot.Screenshot(t.Context(), c.screen)
		check(t, err)
		a = c.next(t)
		for _, use := range a.blocks("tool_use") {
			parsed, err := action.Rules{Dialect: action.Strict, Screen: c.screen}.Parse(use["name"].(string), encode(use["input"]))
			check(t, err)
			check(t, slot.Perform(t.Context(), parsed.Script()))
		}
	}
	result, err := slot.Run(t.Context(), []string{"ls", "Desktop"})
	check(t, err)
	return calls, result.Stdout
}

func encode(value any) jsontext.Value {
	data, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return data
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
