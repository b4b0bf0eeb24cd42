// Package messages judges a Messages request as Bedrock is documented to: the pins, the structure of
// the conversation, the limits, the thinking-block binding and the prompt cache.
//
// Start at Parse. It shares no code with the client that it judges, so that one mistake cannot hide in both.
// An error's text is the message of a ValidationException.
package messages

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Model is the only model that is served.
const Model = "us.anthropic.claude-opus-5-5"

const (
	version  = "bedrock-2023-05-31"
	beta     = "computer-use-2025-11-24"
	toolType = "computer_20251124"
)

// Efforts are the values of output_config.effort.
var Efforts = []string{"low", "medium", "high", "xhigh", "max"}

// Rules are what differs from one account to another.
type Rules struct {
	Binding   bool // whether a rewritten history is refused
	MaxImages int
}

// Request is a request that was accepted.
type Request struct {
	Effort    string
	MaxTokens int
	Screen    image.Point
	Opening   string // the text of the first message
	Call      int    // which call of its conversation this is, from 1
	FirstTool string // the id of the first tool_use block, if there is one
	prompt    prompt
}

type body struct {
	Version   string   `json:"anthropic_version"`
	Beta      []string `json:"anthropic_beta"`
	MaxTokens int      `json:"max_tokens"`
	System    content  `json:"system"`
	Tools     []tool   `json:"tools"`
	Output    struct {
		Effort string `json:"effort"`
	} `json:"output_config"`
	Messages []message `json:"messages"`
}

type tool struct {
	Type   string  `json:"type"`
	Name   string  `json:"name"`
	Width  int     `json:"display_width_px"`
	Height int     `json:"display_height_px"`
	Marker *marker `json:"cache_control,omitzero"`
}

type message struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
}

// block is a content block of any type.
type block struct {
	Type      string  `json:"type"`
	Text      string  `json:"text,omitzero"`
	Thinking  *string `json:"thinking,omitzero"`
	Signature string  `json:"signature,omitzero"`
	ID        string  `json:"id,omitzero"`
	Name      string  `json:"name,omitzero"`
	Input     any     `json:"input,omitzero"`
	ToolUseID string  `json:"tool_use_id,omitzero"`
	IsError   bool    `json:"is_error,omitzero"`
	Content   content `json:"content,omitzero"`
	Source    *source `json:"source,omitzero"`
	Marker    *marker `json:"cache_control,omitzero"`
}

// content is a list of blocks, or a string that stands for one text block.
type content []block

func (c *content) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() != '"' {
		return json.UnmarshalDecode(in, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.UnmarshalDecode(in, &(*c)[0].Text)
}

// Parse reads a request's body and refuses it if the endpoint would. It keeps no part of data.
func Parse(data []byte, rules Rules) (*Request, error) {
	var b body
	if err := json.Unmarshal(data, &b, json.RejectUnknownMembers(true)); err != nil {
		return nil, malformed(err)
	}
	if err := b.checkPins(); err != nil {
		return nil, err
	}
	if err := checkConversation(b.Messages); err != nil {
		return nil, err
	}
	if err := checkImages(b.Messages, rules.MaxImages); err != nil {
		return nil, err
	}
	prompt, err := readPrompt(b, rules.Binding)
	if err != nil {
		return nil, err
	}
	request := &Request{
		Effort: b.Output.Effort, MaxTokens: b.MaxTokens, Screen: image.Pt(b.Tools[0].Width, b.Tools[0].Height),
		Call: len(b.Messages)/2 + 1, prompt: prompt,
	}
	for _, block := range b.Messages[0].Content {
		request.Opening += block.Text
	}
	if len(b.Messages) > 1 {
		if ids := b.Messages[1].toolUses(); len(ids) > 0 {
			request.FirstTool = ids[0]
		}
	}
	return request, nil
}

func malformed(err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return errors.New("malformed input request: the body is not valid JSON")
	}
	place := strings.Join(slices.Collect(semantic.JSONPointer.Tokens()), ".")
	if errors.Is(err, json.ErrUnknownName) {
		return fmt.Errorf("%s: Extra inputs are not permitted", place)
	}
	return fmt.Errorf("malformed input request: %q holds the wrong kind of value", place)
}

func (b body) checkPins() error {
	switch {
	case b.Version != version:
		return fmt.Errorf("anthropic_version: Input should be %q", version)
	case !slices.Equal(b.Beta, []string{beta}):
		return fmt.Errorf("anthropic_beta: Input should be [%q]", beta)
	case b.MaxTokens < 1:
		return errors.New("max_tokens: Input should be at least 1")
	case !slices.Contains(Efforts, b.Output.Effort):
		return fmt.Errorf("output_config.effort: Input should be one of %q", Efforts)
	case len(b.Tools) != 1 || b.Tools[0].Type != toolType || b.Tools[0].Name != "computer":
		return fmt.Errorf("tools: Input should be one tool of type %q named \"computer\"", toolType)
	case b.Tools[0].Width < 1 || b.Tools[0].Height < 1:
		return errors.New("tools.0: display_width_px and display_height_px should be at least 1")
	case slices.ContainsFunc(b.System, func(b block) bool { return b.Type != "text" }):
		return errors.New("system: Input should be text")
	}
	return nil
}
