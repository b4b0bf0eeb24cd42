package verify

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// This file compares the inputs that the plan gives a built-in stage with those in the stage's own record.
// An input that the plan leaves out is not compared, since a later release may change its default.

func errOtherInput(name string) error {
	return fmt.Errorf("its %s is not the one that the plan gives it", name)
}

func (s stage) input(name string) (value any, given bool) {
	if s.inputs == nil {
		return nil, false
	}
	return s.inputs.Input(name)
}

// sameInputs takes each value as the record has it, by the name of its input. A duration is in seconds there.
func (s stage) sameInputs(recorded map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(recorded)) {
		planned, given := s.input(name)
		switch value := planned.(type) {
		case time.Duration:
			planned = value.Seconds()
		case lang.Value: // only a screen is one
			written, _ := value.JSON()
			planned = contract.ParseScreen(written)
		}
		if given && !sameJSON(planned, recorded[name]) {
			return errOtherInput(name)
		}
	}
	return nil
}

func sameJSON(one, other any) bool {
	options := json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	first, err := json.Marshal(one, options)
	second, otherErr := json.Marshal(other, options)
	return err == nil && otherErr == nil && bytes.Equal(first, second)
}

func contractInputs(c contract.Contract) map[string]any {
	return map[string]any{
		"environment": c.Environment, "protocol": c.Rules().Name, "model": c.Model, "region": c.Region,
		"effort": c.Effort, "effort_source": c.EffortSource, "max_tokens": c.MaxTokens, "max_steps": c.MaxSteps,
		"sleep_after_execution": c.SleepSeconds, "screen": c.Screen, "model_screen": c.Seen(),
		"system_prompt": c.SystemPrompt, "cache": c.Cache, "image": c.Image,
		"max_request_bytes": c.MaxRequestBytes, "max_images": c.ImageLimit(),
	}
}

// setupInputs are those of an episode or a preflight.
func setupInputs(setup episode.Setup) map[string]any {
	inputs := map[string]any{
		"prices.input": setup.Prices.Input, "prices.output": setup.Prices.Output,
		"prices.cache_read": setup.Prices.CacheRead, "prices.cache_write": setup.Prices.CacheWrite,
	}
	if setup.Contract.Rules().TriesAgain {
		inputs["patience"] = setup.PatienceSeconds
	}
	if setup.PreflightTurns > 0 {
		inputs["turns"], inputs["binding_control"] = setup.PreflightTurns, setup.BindingControl
	} else {
		inputs["instruction"], inputs["slot"], inputs["max_cost_usd"] = setup.Instruction, setup.Slot, setup.MaxCostUSD
	}
	return inputs
}

func (s stage) sameVerdictInputs(verdict episode.Verdict) error {
	if s.inputs == nil {
		return nil
	}
	// A checker that is taken for a control no longer counts, so here the default is compared too.
	if _, given := s.inputs.Input("control"); !given && s.inputs.Knows("control") && verdict.Control {
		return errOtherInput("control")
	}
	return s.sameInputs(map[string]any{"control": verdict.Control, "run": verdict.Command, "guest": verdict.Command})
}

// checkCommand reads its findings, and the outputs that the plan declares, from the saved stdout again.
func (a *audit) checkCommand(result stage) error {
	if absent, err := a.absent(result.Result, builtin.StdoutFile); absent || result.inputs == nil {
		return err
	}
	if printsFindings, _ := result.inputs.Input("findings"); printsFindings == true && result.Status == runlog.Passed {
		stdout, err := a.read(result.Dir, builtin.StdoutFile)
		if findings, answered := builtin.ParseFindings(stdout); err != nil || !answered || len(findings) > 0 {
			return errors.New("the stage passed, but its command did not print an empty list of findings")
		}
	}
	declared, given := result.inputs.Input("outputs")
	if !given || len(result.Outputs) == 0 && result.Status != runlog.Passed {
		return nil
	}
	stdout, err := a.read(result.Dir, builtin.StdoutFile)
	printed, unread := declared.(lang.Declared).Read(stdout)
	if cmp.Or(err, unread) != nil || !printed.Is(result.Outputs) {
		return errors.New("its outputs do not follow from what the command printed")
	}
	return nil
}
