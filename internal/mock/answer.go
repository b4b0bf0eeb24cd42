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
var omissions = []string{
	"thinking", "stop_details",
	"usage", "input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens",
}

// response is the body of InvokeModel's answer.
type response struct {
	ID           string         `json:"id"`
	Type         string         `json:"type"`
	Role         string         `json:"role"`
	Model        string         `json:"model"`
	Content      []block        `json:"content"`
	StopReason   string         `json:"stop_reason"`
	StopSequence *string        `json:"stop_sequence"`
	StopDetails  *stopDetails   `json:"stop_details,omitzero"`
	Usage        map[string]int `json:"usage,omitzero"`
}

// stopDetails say why the model refused.
type stopDetails struct {
	Type        string `json:"type"`
	Category    string `json:"category"`
	Explanation string `json:"explanation"`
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

func (t turn) answer(request *messages.Request, episode int64, input messages.Input) response {
	id := fmt.Sprintf("%08d_%03d", episode, request.Step)
	written := min(cmp.Or(t.outputTokens, defaultOutputTokens), request.MaxTokens)
	answer := response{
		ID: "msg_mock_" + id, Type: "message", Role: "assistant", Model: request.Model.Name,
		StopReason: t.stop(request.MaxTokens), Usage: t.usage(input, written),
	}
	refused := answer.StopReason == "refusal"
	if refused && !slices.Contains(t.without, "stop_details") {
		answer.StopDetails = &stopDetails{
			Type: "refusal", Category: cmp.Or(t.stopDetails.Category, "cyber"),
			Explanation: cmp.Or(t.stopDetails.Explanation, "The scenario has the model decline this request."),
		}
	}
	refusedAtOnce := refused && t.text == "" && len(t.actions) == 0
	if request.Thinks && !refusedAtOnce && !slices.Contains(t.without, "thinking") {
		// Empty unless it is asked for, as the real model's is: a client that drops the empty string is then refused.
		thinking := ""
		if request.Summarizes {
			thinking = cmp.Or(t.thinking, fmt.Sprintf("This is step %d of the scenario.", request.Step))
		}
		signature := request.Sign(thinking, written)
		answer.Content = append(answer.Content, block{Type: "thinking", Thinking: &thinking, Signature: signature})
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

// sound is the turn without a stop reason that contradicts its content.
func (t turn) sound() turn {
	if t.stopReason == "tool_use" && len(t.actions) == 0 || t.stopReason == "end_turn" && len(t.actions) > 0 {
		t.stopReason = ""
	}
	return t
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
	for key, length := range map[string]int{"coordinate": 2, "start_coordinate": 2, "region": 4} {
		given, _ := action[key].([]any)
		var scaled []int
		for i, value := range given {
			if n, isInt := value.(int); isInt {
				scaled = append(scaled, []int{n * to.X / from.X, n * to.Y / from.Y}[i%2])
			}
		}
		if len(given) == length && len(scaled) == length {
			aimed[key] = scaled
		}
	}
	return aimed
}
