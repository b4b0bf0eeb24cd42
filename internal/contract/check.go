package contract

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// The endpoint's limits, and ours on a contract's own values.
const (
	maxImages       = 600        // in one request, and so the most steps
	manyImages      = 20         // past this many in a request...
	manyImagesSide  = 2000       // ...no side may be longer than this
	unscaledSide    = 2576       // the endpoint shrinks a larger screenshot, and clicks would then miss
	unscaledTokens  = 4784       // likewise
	maxOutputTokens = 128_000    // in one response
	maxRequestBytes = 20_000_000 // the lower of the two documented limits
	maxPromptBytes  = 1 << 20
	maxSleepSeconds = 600
)

var regionName = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-[0-9]+$`)

// Problem is what is wrong with one setting, named as in a plan.
type Problem struct{ Setting, Message string }

// Problems lists every setting that is refused.
func (c Contract) Problems() []Problem {
	var found problems
	found.pinned("model", c.Model, Model)
	found.pinned("anthropic_version", c.AnthropicVersion, AnthropicVersion)
	found.pinned("anthropic_beta", c.AnthropicBeta, AnthropicBeta)
	found.pinned("tool_type", c.ToolType, ToolType)
	found.pinned("history_mode", c.HistoryMode, HistoryMode)
	found.oneOf("environment", c.Environment, Synthetic, Open)
	found.oneOf("effort", c.Effort, "low", "medium", "high", "xhigh", "max")
	found.oneOf("image", c.Image, ImageFit, ImagePNG)
	found.between("max_tokens", c.MaxTokens, 1, maxOutputTokens)
	found.between("max_steps", c.MaxSteps, 1, maxImages)
	found.between("max_request_bytes", c.MaxRequestBytes, 1, maxRequestBytes)
	if err := CheckRegion(c.Region); err != nil {
		found.add("region", "%v", err)
	}
	if c.SleepSeconds < 0 || c.SleepSeconds > maxSleepSeconds {
		found.add("sleep_after_execution", "sleep_after_execution must be from 0s to %ds", maxSleepSeconds)
	}
	if strings.TrimSpace(c.SystemPrompt) == "" || len(c.SystemPrompt) > maxPromptBytes || !utf8.ValidString(c.SystemPrompt) {
		found.add("system_prompt", "system_prompt must hold some UTF-8 text, and at most 1 MiB; leave it out for the default")
	}
	if err := c.Screen.Check(c.MaxSteps); err != nil {
		found.add("screen", "%v", err)
	}
	return found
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
	c.MaxSteps, c.MaxTokens = cmp.Or(min(c.MaxSteps, maxImages), maxImages), cmp.Or(c.MaxTokens, maxOutputTokens)
	if c.Screen.Tokens() == 0 {
		c.Screen = Screen{unscaledSide, 1456} // unscaledTokens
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
