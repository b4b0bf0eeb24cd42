package contract

import (
	"cmp"
	"strings"

	"github.com/cuaplan/cuaplan/internal/model"
)

// Complete sets the pins of a contract whose protocol, model, screen and max_tokens are chosen.
// It also gives the model's screen its default, and leaves out what is only implied.
func (c Contract) Complete() Contract {
	rules, row := c.Rules(), c.Row()
	if c.Protocol == Strict {
		c.Protocol = ""
	}
	c.AnthropicVersion, c.AnthropicBeta, c.ToolType = AnthropicVersion, betas(row), ToolType
	c.HistoryMode, c.ThinkingBudget = rules.HistoryMode, thinkingBudget(row, c.MaxTokens)
	if rules.ScalesScreen {
		c.ModelScreen = cmp.Or(c.ModelScreen, c.Screen.largestUnshrunk(row.Limits))
	}
	if c.MaxImages == c.Seen().mostImages(row.Limits) {
		c.MaxImages = 0
	}
	return c
}

// betas is the contract's anthropic_beta: a list, with commas.
func betas(row model.Model) string {
	return strings.Join(append([]string{AnthropicBeta}, row.Betas...), ",")
}

// thinkingBudget leaves half of max_tokens for the answer.
func thinkingBudget(row model.Model, maxTokens int) int {
	if row.NeedsThinkingBudget {
		return maxTokens / 2
	}
	return 0
}
