// Package contract holds the settings under which a model is evaluated: what is pinned, what
// may be chosen, and the hash that ties a preflight and its episodes to one choice.
package contract

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/model"
	"github.com/cuaplan/cuaplan/internal/record"
)

// The pins: a contract with any other value is refused.
const (
	// PinnedModel is strict's only model.
	PinnedModel      = "us.anthropic.claude-opus-5-5"
	AnthropicVersion = "bedrock-2023-05-31"
	AnthropicBeta    = "computer-use-2025-11-24"
	ToolType         = "computer_20251124"
)

// The values of Contract.Environment and Contract.Image.
const (
	Synthetic = "synthetic"
	Open      = "open"
	ImageFit  = "fit"
	ImagePNG  = "png"
)

// Contract is every setting that can change what the model sees or does.
//
// A setting that format 1 lacked is left out where it has the value that was then implied, so those contracts
// keep their hashes.
type Contract struct {
	// Protocol is empty for strict; Rules gives its name.
	Protocol         string  `json:"protocol,omitzero"`
	Model            string  `json:"model"`
	AnthropicVersion string  `json:"anthropic_version"`
	AnthropicBeta    string  `json:"anthropic_beta"`
	ToolType         string  `json:"tool_type"`
	HistoryMode      string  `json:"history_mode"`
	Region           string  `json:"region"`
	Environment      string  `json:"environment"`
	Effort           string  `json:"effort"`
	EffortSource     string  `json:"effort_source"`
	MaxTokens        int     `json:"max_tokens"`
	MaxSteps         int     `json:"max_steps"`
	SleepSeconds     float64 `json:"sleep_after_execution"`
	Screen           Screen  `json:"screen"`
	SystemPrompt     string  `json:"system_prompt"`
	Cache            bool    `json:"cache"`
	Image            string  `json:"image"`
	MaxRequestBytes  int     `json:"max_request_bytes"`
	// MaxImages is zero for as many as the endpoint takes; ImageLimit gives the number.
	MaxImages int `json:"max_images,omitzero"`
	// ModelScreen is zero for the same size as Screen; Seen gives the size.
	ModelScreen Screen `json:"model_screen,omitzero"`
	// ThinkingBudget is set only for a model that cannot choose how long to think.
	ThinkingBudget int `json:"thinking_budget,omitzero"`
}

// Seen is the size of the screenshots that the model is sent.
func (c Contract) Seen() Screen { return cmp.Or(c.ModelScreen, c.Screen) }

// Row is the model's row of the table. For an id that Problems refuses, it is the pinned model's.
func (c Contract) Row() model.Model {
	row, err := model.Find(c.Model)
	if err != nil {
		row, _ = model.Find(PinnedModel)
	}
	return row
}

// ImageLimit is the most images in one request.
func (c Contract) ImageLimit() int { return cmp.Or(c.MaxImages, c.Seen().mostImages(c.Row().Limits)) }

// Sleep is how long the desktop is given to settle after an action.
func (c Contract) Sleep() time.Duration { return time.Duration(c.SleepSeconds * float64(time.Second)) }

// Hash is the SHA-256 of the contract as canonical JSON (RFC 8785), so any tool can work it out again.
func (c Contract) Hash() string {
	// Neither step can fail on strings and finite numbers.
	data, _ := json.Marshal(c, jsontext.AllowInvalidUTF8(true))
	value := jsontext.Value(data)
	_ = value.Canonicalize()
	return record.Digest(value)
}
