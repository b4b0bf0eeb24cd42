package bedrock

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The stop reasons after which a turn is whole. After any other it is cut short or refused.
const (
	StopEndTurn = "end_turn"
	StopToolUse = "tool_use"
)

// maxTokenCount keeps sums of reported counts far from overflow.
const maxTokenCount = 1 << 30

// maxBlocks is more tool calls than the highest max_tokens has room for. Each block takes far more memory than its text.
const maxBlocks = 10_000

// Lenient reads what the model wrote: a repeated name or half a surrogate pair in a tool call is
// for the allowlist to judge, and no fault of the endpoint.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Response is one turn of the model.
type Response struct {
	// Content is the content array exactly as it was received, to be replayed so.
	Content    jsontext.Value `json:"content"`
	StopReason string         `json:"stop_reason"`
	Usage      Usage          `json:"usage"`

	Text     string     `json:"-"`
	Thinking string     `json:"-"`
	Calls    []ToolCall `json:"-"`
}

// ToolCall is a tool_use block.
type ToolCall struct {
	ID    string
	Name  string
	Input []byte
}

// ParseResponse reads the body of a response. Its errors complete the words "the answer".
func ParseResponse(body []byte) (Response, error) {
	var response Response
	if !utf8.Valid(body) || json.Unmarshal(body, &response, Lenient) != nil {
		return Response{}, errors.New("is not a message in JSON")
	}
	if hasTooManyBlocks(response.Content) {
		return Response{}, fmt.Errorf("is over the limit of %d content blocks", maxBlocks)
	}
	var blocks []struct {
		Type     string         `json:"type"`
		Text     string         `json:"text"`
		Thinking string         `json:"thinking"`
		ID       string         `json:"id"`
		Name     string         `json:"name"`
		Input    jsontext.Value `json:"input"`
	}
	if response.StopReason == "" || response.Content.Kind() != '[' || json.Unmarshal(response.Content, &blocks, Lenient) != nil {
		return Response{}, errors.New("lacks a stop_reason or a list of content blocks")
	}
	var text, thinking []string
	for _, block := range blocks {
		switch block.Type {
		case "text":
			text = append(text, block.Text)
		case "thinking":
			thinking = append(thinking, block.Thinking)
		case "tool_use":
			if block.ID == "" {
				return Response{}, errors.New("has a tool call without an id")
			}
			response.Calls = append(response.Calls, ToolCall{block.ID, block.Name, block.Input})
		}
	}
	response.Text, response.Thinking = strings.Join(text, "\n"), strings.Join(thinking, "\n")
	u := response.Usage
	for _, count := range []*int{u.InputTokens, u.OutputTokens, u.CacheWriteTokens, u.CacheReadTokens} {
		if n := countOr(count, 0); n < 0 || n > maxTokenCount {
			return Response{}, errors.New("has an impossible count of tokens")
		}
	}
	return response, nil
}

func hasTooManyBlocks(content jsontext.Value) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(content), Lenient)
	_, err := decoder.ReadToken() // the opening bracket
	for skipped := 0; err == nil && skipped <= maxBlocks; skipped++ {
		err = decoder.SkipValue()
	}
	return err == nil && content.Kind() == '['
}
