// Package contract holds the settings under which a model is evaluated: what is pinned, what
// may be chosen, and the hash that ties a preflight and its episodes to one choice.
package contract

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/record"
)

// The pins: a contract with any other value is refused.
const (
	Model            = "us.anthropic.claude-opus-5-5"
	AnthropicVersion = "bedrock-2023-05-31"
	AnthropicBeta    = "computer-use-2025-11-24"
	ToolType         = "computer_20251124"
	// HistoryMode is pinned because a thinking block's signature is bound to all that came before it.
	HistoryMode = "append_only"
)

// The values of Contract.Environment and Contract.Image.
const (
	Synthetic = "synthetic"
	Open      = "open"
	ImageFit  = "fit"
	ImagePNG  = "png"
)

// SystemPrompt is the default system prompt.
const SystemPrompt = "You operate a desktop computer to carry out the user's task. Use only the computer tool. " +
	"When the task is done, or cannot be done, stop calling tools and say so in a few words."

// Contract is every setting that can change what the model sees or does.
type Contract struct {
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
}

// Default is the contract of a synthetic environment for which nothing else was chosen.
func Default() Contract {
	return Contract{
		Model: Model, AnthropicVersion: AnthropicVersion, AnthropicBeta: AnthropicBeta, ToolType: ToolType, HistoryMode: HistoryMode,
		Region: "us-east-1", Environment: Synthetic,
		Effort: "max", EffortSource: "frozen by the plan; the model's own default is medium",
		MaxTokens: 16000, MaxSteps: 15, SleepSeconds: 3, Screen: Screen{1920, 1080},
		SystemPrompt: SystemPrompt, Cache: true, Image: ImageFit, MaxRequestBytes: 12_000_000,
	}
}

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
