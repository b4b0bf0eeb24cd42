// Package messages judges a Messages request as Bedrock is documented to: the model's settings, the
// structure of the conversation, the limits, the thinking-block binding and the prompt cache.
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

// Rules are what differs from one account to another.
type Rules struct {
	Binding   bool // whether a rewritten history is refused
	MaxImages int
}

// Request is a request that was accepted.
type Request struct {
	Model     Model
	Effort    string
	MaxTokens int
	// Thinks says that the answer has a thinking block, and Summarizes that the block has text.
	Thinks, Summarizes bool
	// Screen is the display at the size at which the model sees it.
	Screen      image.Point
	Instruction string // the first text of the first message
	Step        int    // which step of its episode this asks for, from 1
	FirstTool   string // the id of the first tool_use block, if there is one
	prompt      prompt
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
	Thinking *thinking `json:"thinking"`
	Messages []message `json:"messages"`
}

type tool struct {
	Type   string  `json:"type"`
	Name   string  `json:"name"`
	Width  int     `json:"display_width_px"`
	Height int     `json:"display_height_px"`
	Zoom   bool    `json:"enable_zoom"`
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
func Parse(data []byte, model Model, rules Rules) (*Request, error) {
	var b body
	if err := json.Unmarshal(data, &b, json.RejectUnknownMembers(true)); err != nil {
		return nil, malformed(err)
	}
	if err := b.checkSettings(model); err != nil {
		return nil, err
	}
	if err := checkConversation(b.Messages); err != nil {
		return nil, err
	}
	if err := checkImages(b.Messages, min(rules.MaxImages, model.images)); err != nil {
		return nil, err
	}
	prompt, err := readPrompt(b, model, rules.Binding)
	if err != nil {
		return nil, err
	}
	instruction, taken := b.Messages[0].opening()
	request := &Request{
		Model: model, Effort: b.Output.Effort, MaxTokens: b.MaxTokens,
		Thinks: b.Thinking != nil || model.thinksUnasked, Summarizes: b.summarizes(model),
		Screen:      model.seen(image.Pt(b.Tools[0].Width, b.Tools[0].Height)),
		Instruction: instruction, Step: taken + len(b.Messages)/2 + 1, prompt: prompt,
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
