package bedrock

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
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

// The other stop reasons that have advice or handling of their own.
const (
	StopMaxTokens   = "max_tokens"
	StopRefusal     = "refusal"
	StopContextFull = "model_context_window_exceeded"
)

// maxTokenCount keeps sums of reported counts far from overflow.
const maxTokenCount = 1 << 30

// maxBlocks is more tool calls than the highest max_tokens has room for.
// Each block takes far more memory than its text.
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
	// StopDetails is read by Refusal. Its shape is no reason to refuse a response.
	StopDetails jsontext.Value `json:"stop_details"`

	Text     string     `json:"-"`
	Thinking string     `json:"-"`
	Calls    []ToolCall `json:"-"`

	// blank lists the text blocks that hold only white space, which the endpoint writes but does not take back.
	blank []int
	// signedAfterBlank says that a thinking block follows one of those, and so is bound to it.
	signedAfterBlank bool
}

// Refusal is why the model refused.
type Refusal struct {
	Category    string `json:"category"`
	Explanation string `json:"explanation"`
}

// Refusal is nil unless the model refused and the endpoint said why.
func (r Response) Refusal() *Refusal {
	var refusal Refusal
	hasDetails := json.Unmarshal(r.StopDetails, &refusal, Lenient) == nil && refusal != Refusal{}
	if r.StopReason != StopRefusal || !hasDetails {
		return nil
	}
	return &refusal
}

// IsFree says that this is a refusal before any output, of a category that is not billed whatever its usage says.
func (r Response) IsFree() bool {
	refusal := r.Refusal()
	billed := []string{"", "bio", "frontier_llm", "reasoning_extraction"}
	return refusal != nil && len(r.blocks()) == 0 && !slices.Contains(billed, refusal.Category)
}

// Contradiction says how a response disagrees with itself, or is empty. It completes the words "the answer".
func (r Response) Contradiction() string {
	if r.StopReason == StopToolUse && len(r.Calls) == 0 {
		return "says that the model called the tool, but holds no call"
	}
	ids := map[string]bool{}
	for _, call := range r.Calls {
		ids[call.ID] = true
	}
	if len(ids) < len(r.Calls) {
		return "gives two tool calls the same id"
	}
	return ""
}

// WithoutBlankText is the response as the endpoint takes it back. There is none if a signature covers the blank text.
func (r Response) WithoutBlankText() (Response, bool) {
	if len(r.blank) == 0 {
		return r, true
	}
	var kept [][]byte
	for i, block := range r.blocks() {
		if _, isBlank := slices.BinarySearch(r.blank, i); !isBlank {
			kept = append(kept, block)
		}
	}
	r.Content, r.blank = slices.Concat([]byte("["), bytes.Join(kept, []byte(",")), []byte("]")), nil
	return r, !r.signedAfterBlank
}

func (r Response) blocks() (blocks []jsontext.Value) {
	_ = json.Unmarshal(r.Content, &blocks, Lenient) // ParseResponse has read them once
	return blocks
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
	hasBlocks := response.Content.Kind() == '[' && json.Unmarshal(response.Content, &blocks, Lenient) == nil
	if response.StopReason == "" || !hasBlocks {
		return Response{}, errors.New("lacks a stop_reason or a list of content blocks")
	}
	var text, thinking []string
	for i, block := range blocks {
		switch block.Type {
		case "text":
			text = append(text, block.Text)
			if strings.TrimSpace(block.Text) == "" {
				response.blank = append(response.blank, i)
			}
		case "thinking":
			thinking = append(thinking, block.Thinking)
			fallthrough
		case "redacted_thinking":
			response.signedAfterBlank = len(response.blank) > 0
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
