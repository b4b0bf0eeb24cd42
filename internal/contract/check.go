package contract

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cuaplan/cuaplan/internal/model"
)

// The limits on a contract's own values. The model's are in its row of the table.
const (
	maxRequestBytes = 20_000_000 // the lower of the two documented limits
	maxPromptBytes  = 1 << 20
	maxSleepSeconds = 600
	// leastThinkingBudget is the endpoint's. A budget must also be below max_tokens.
	leastThinkingBudget = 1024
)

var regionName = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-[0-9]+$`)

// Problem is what is wrong with one setting, named as in a plan.
type Problem struct{ Setting, Message string }

// Problems lists every setting that is refused.
func (c Contract) Problems() []Problem {
	var found problems
	rules, row := c.Rules(), c.Row()
	if c.Protocol != "" && c.Protocol != Extended {
		found.add("protocol", "protocol must be extended, or left out for strict, not %q", c.Protocol)
	}
	found.model(c)
	found.pinned("anthropic_version", c.AnthropicVersion, AnthropicVersion)
	found.pinned("anthropic_beta", c.AnthropicBeta, betas(row))
	found.pinned("tool_type", c.ToolType, ToolType)
	found.pinned("history_mode", c.HistoryMode, rules.HistoryMode)
	found.oneOf("environment", c.Environment, Synthetic, Open)
	found.oneOf("effort", c.Effort, row.Efforts...)
	found.oneOf("image", c.Image, ImageFit, ImagePNG)
	if row.NeedsThinkingBudget {
		found.between("max_tokens", c.MaxTokens, 2*leastThinkingBudget, row.OutputTokens)
	} else {
		found.between("max_tokens", c.MaxTokens, 1, row.OutputTokens)
	}
	found.pinned("thinking_budget", strconv.Itoa(c.ThinkingBudget), strconv.Itoa(thinkingBudget(row, c.MaxTokens)))
	found.between("max_steps", c.MaxSteps, 1, rules.MostSteps)
	found.between("max_request_bytes", c.MaxRequestBytes, 1, maxRequestBytes)
	if c.MaxImages != 0 {
		found.between("max_images", c.MaxImages, leastImages, c.Seen().mostImages(row.Limits))
	}
	if err := CheckRegion(c.Region); err != nil {
		found.add("region", "%v", err)
	}
	if c.SleepSeconds < 0 || c.SleepSeconds > maxSleepSeconds {
		found.add("sleep_after_execution", "sleep_after_execution must be from 0s to %ds", maxSleepSeconds)
	}
	isText := strings.TrimSpace(c.SystemPrompt) != "" && utf8.ValidString(c.SystemPrompt)
	if !isText || len(c.SystemPrompt) > maxPromptBytes {
		found.add("system_prompt", "system_prompt must hold some UTF-8 text, and at most 1 MiB; "+
			"leave it out for the default")
	}
	found.screens(c)
	return found
}

// ProblemsInFreezing adds what is refused in a new contract, but must not keep a stored one from opening.
func (c Contract) ProblemsInFreezing() []Problem {
	found := problems(c.Problems())
	if row, err := model.Find(c.Model); err == nil && CheckRegion(c.Region) == nil {
		if err := row.CheckRegion(c.Region); err != nil {
			found.add("region", "%v", err)
		}
	}
	return found
}

func (p *problems) model(c Contract) {
	_, err := model.Find(c.Model)
	switch {
	case c.Rules().AnyModel && err != nil:
		p.add("model", "%v", err)
	case c.Rules().AnyModel:
	case c.Model != PinnedModel && err == nil:
		p.add("model", "model is pinned to %s, and %q is refused; leave it out, or use protocol: extended",
			PinnedModel, c.Model)
	default:
		p.pinned("model", c.Model, PinnedModel)
	}
}

// Check is Problems as one error.
func (c Contract) Check() error {
	var errs []error
	for _, problem := range c.Problems() {
		errs = append(errs, errors.New(problem.Message))
	}
	return errors.Join(errs...)
}

// OrLargest gives each setting that bears on cost, and is not known yet, the largest value that it could have.
func (c Contract) OrLargest() Contract {
	steps, row := c.Rules().MostSteps, c.Row()
	c.MaxSteps, c.MaxTokens = cmp.Or(min(c.MaxSteps, steps), steps), cmp.Or(c.MaxTokens, row.OutputTokens)
	if c.Seen().Tokens() == 0 {
		c.ModelScreen = Screen{2576, 1456} // as many tokens as any model takes
	}
	return c
}

// CheckRegion refuses what cannot be the name of an AWS region.
func CheckRegion(region string) error {
	if !regionName.MatchString(region) {
		return fmt.Errorf("%q is not the name of an AWS region; use one such as us-east-1", region)
	}
	return nil
}

type problems []Problem

func (p *problems) add(setting, format string, args ...any) {
	*p = append(*p, Problem{setting, fmt.Sprintf(format, args...)})
}

func (p *problems) pinned(setting, got, want string) {
	if got != want {
		p.add(setting, "%s is pinned to %s, and %q is refused; leave it out", setting, want, got)
	}
}

func (p *problems) oneOf(setting, got string, allowed ...string) {
	if !slices.Contains(allowed, got) {
		p.add(setting, "%s must be one of %s, not %q", setting, strings.Join(allowed, ", "), got)
	}
}

func (p *problems) between(setting string, got, least, most int) {
	if got < least || got > most {
		p.add(setting, "%s must be from %d to %d, not %d", setting, least, most, got)
	}
}
