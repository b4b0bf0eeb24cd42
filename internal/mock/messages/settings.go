package messages

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

const (
	version         = "bedrock-2023-05-31"
	toolType        = "computer_20251124"
	toolBeta        = "computer-use-2025-11-24"
	interleavedBeta = "interleaved-thinking-2025-05-14"

	adaptive   = "adaptive"
	budgeted   = "enabled"
	summarized = "summarized"
	minBudget  = 1024
)

type thinking struct {
	Type    string `json:"type"`
	Display string `json:"display"`
	Budget  *int   `json:"budget_tokens"`
}

// checkSettings judges all of a request but its messages.
func (b body) checkSettings(m Model) error {
	switch {
	case b.Version != version:
		return fmt.Errorf("anthropic_version: Input should be %q", version)
	case b.MaxTokens < 1 || b.MaxTokens > m.outputTokens:
		return fmt.Errorf("max_tokens: Input should be from 1 to %d for this model", m.outputTokens)
	case !slices.Contains(m.efforts, b.Output.Effort):
		return fmt.Errorf("output_config.effort: Input should be one of %q", m.efforts)
	case len(b.Tools) != 1 || b.Tools[0].Type != toolType || b.Tools[0].Name != "computer":
		return fmt.Errorf("tools: Input should be one tool of type %q named \"computer\"", toolType)
	case b.Tools[0].Width < 1 || b.Tools[0].Height < 1:
		return errors.New("tools.0: display_width_px and display_height_px should be at least 1")
	case slices.ContainsFunc(b.System, func(b block) bool { return b.Type != "text" }):
		return errors.New("system: Input should be text")
	}
	return cmp.Or(b.checkBetas(m), b.checkThinking(m))
}

func (b body) checkBetas(m Model) error {
	needed := []string{toolBeta}
	if m.effortBeta != "" {
		needed = append(needed, m.effortBeta)
	}
	missing := slices.ContainsFunc(needed, func(beta string) bool { return !slices.Contains(b.Beta, beta) })
	unknown := slices.ContainsFunc(b.Beta, func(beta string) bool {
		return beta != interleavedBeta && !slices.Contains(needed, beta)
	})
	if missing || unknown {
		return fmt.Errorf("anthropic_beta: Input should hold %q, and at most %q beside", needed, interleavedBeta)
	}
	return nil
}

func (b body) checkThinking(m Model) error {
	switch t := b.Thinking; {
	case t == nil:
	case !slices.Contains(m.thinkingTypes, t.Type):
		return fmt.Errorf("thinking.type: Input should be one of %q for this model", m.thinkingTypes)
	case !slices.Contains([]string{"", summarized, "omitted"}, t.Display):
		return errors.New(`thinking.display: Input should be "summarized" or "omitted"`)
	case (t.Type == budgeted) != (t.Budget != nil):
		return errors.New(`thinking.budget_tokens: the type "enabled" needs it, and no other takes it`)
	case t.Budget != nil && *t.Budget < minBudget:
		return fmt.Errorf("thinking.budget_tokens: Input should be at least %d", minBudget)
	// Interleaved thinking spreads its budget over several calls.
	case t.Budget != nil && *t.Budget >= b.MaxTokens && !slices.Contains(b.Beta, interleavedBeta):
		return errors.New("`max_tokens` must be greater than `thinking.budget_tokens`")
	}
	return nil
}

// summarizes says whether the answer's thinking is given as text.
func (b body) summarizes(m Model) bool {
	return b.Thinking != nil && (b.Thinking.Display == summarized || b.Thinking.Display == "" && m.summarizesUnasked)
}
