package mock

import (
	"cmp"
	"fmt"
	"image"
	"maps"
	"slices"

	"github.com/cuaplan/cuaplan/internal/mock/messages"
)

const (
	toolPrefix          = "toolu_mock_"
	defaultOutputTokens = 150
)

// omissions are what a turn can go without.
var omissions = []string{"thinking", "usage", "input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"}

// response is the body of InvokeModel's answer.
type response struct {
	ID           string         `json:"id"`
	Type         string         `json:"type"`
	Role         string         `json:"role"`
	Model        string         `json:"model"`
	Content      []block        `json:"content"`
	StopReason   string         `json:"stop_reason"`
	StopSequence *string        `json:"stop_sequence"`
	Usage        map[string]int `json:"usage,omitzero"`
}

type block struct {
	Type      string         `json:"type"`
	Thinking  *string        `json:"thinking,omitzero"`
	Signature string         `json:"signature,omitzero"`
	Text      string         `json:"text,omitzero"`
	ID        string         `json:"id,omitzero"`
	Name      string         `json:"name,omitzero"`
	Input     map[string]any `json:"input,omitzero"`
}

func (t turn) answer(request *messages.Request, conversation int64, input messages.Input) response {
	id := fmt.Sprintf("%08d_%03d", conversation, request.Call)
	written := min(cmp.Or(t.outputTokens, defaultOutputTokens), request.MaxTokens)
	answer := response{
		ID: "msg_mock_" + id, Type: "message", Role: "assistant", Model: "claude-opus-5-5",
		StopReason: t.stop(request.MaxTokens), Usage: t.usage(input, written),
	}
	if !slices.Contains(t.without, "thinking") {
		// Empty, as the real model's can be: a client that drops the empty string is then refused.
		answer.Content = append(answer.Content, block{Type: "thinking", Thinking: new(""), Signature: request.Sign("", written)})
	}
	if t.text != "" {
		answer.Content = append(answer.Content, block{Type: "text", Text: t.text})
	}
	for i, action := range t.actions {
		answer.Content = append(answer.Content, block{
			Type: "tool_use", ID: fmt.Sprintf("%s%s_%d", toolPrefix, id, i+1),
			Name: cmp.Or(t.tool, "computer"), Input: aim(action, t.aimedAt, request.Screen),
		})
	}
	return answer
}

func (t turn) stop(maxTokens int) string {
	switch {
	case t.stopReason != "":
		return t.stopReason
	case t.outputTokens > maxTokens:
		return "max_tokens"
	case len(t.actions) > 0:
		return "tool_use"
	}
	return "end_turn"
}

func (t turn) usage(input messages.Input, written int) map[string]int {
	if slices.Contains(t.without, "usage") {
		return nil
	}
	usage := map[string]int{
		"input_tokens": input.Plain, "output_tokens": written,
		"cache_creation_input_tokens": input.Written, "cache_read_input_tokens": input.Read,
	}
	for _, name := range t.without {
		delete(usage, name)
	}
	return usage
}

// aim scales an action's coordinates from one screen to another. Malformed ones stay as they are, to be refused.
func aim(action map[string]any, from, to image.Point) map[string]any {
	if from == (image.Point{}) {
		return action
	}
	aimed := maps.Clone(action)
	for _, key := range []string{"coordinate", "start_coordinate"} {
		if pair, _ := action[key].([]any); len(pair) == 2 {
			x, xIsInt := pair[0].(int)
			y, yIsInt := pair[1].(int)
			if xIsInt && yIsInt {
				aimed[key] = []int{x * to.X / from.X, y * to.Y / from.Y}
			}
		}
	}
	return aimed
}
