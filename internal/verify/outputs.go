package verify

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// format1Outputs lists the outputs that each stage had in format 1. A run of that format lacks any added since.
var format1Outputs = map[string][]string{
	builtin.IdentityStage:  {"account", "principal_kind", "region", "endpoint"},
	builtin.FreezeStage:    {"hash"},
	builtin.PreflightStage: {"calls", "binding_control", "usage", "cost_usd", "charged_usd"},
	builtin.CheckerStage:   {"passed", "score", "control"},
	builtin.EpisodeStage: {
		"ending", "final_text", "steps", "usage", "cost_usd", "charged_usd", "api_seconds", "environment_seconds",
		"screenshots_converted", "contract_hash",
	},
	builtin.ValidateStage: {
		"status", "episode_count", "observation_count", "action_count", "authority_verdict_count", "allow_count",
		"block_count", "review_count", "state_transition_count", "recovery_receipt_count", "cold_replay_count",
		"span_count", "finding_count", "findings", "bundle_fingerprint",
	},
}

// sameOutputs compares a result's outputs, other than its handles, with those that the stage's record gives.
func sameOutputs[Outputs any](a *audit, result runlog.Result, derived Outputs) error {
	for name, value := range builtin.Fields(&derived) {
		if err := a.sameOutput(result, name, value); err != nil {
			return err
		}
	}
	return nil
}

func (a *audit) sameOutput(result runlog.Result, name string, value any) error {
	got := result.Outputs[name].Clone()
	addedLater := a.run.SchemaVersion == 1 && !slices.Contains(format1Outputs[result.Uses], name)
	if got == nil && addedLater {
		return nil
	}
	want, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	switch {
	case cmp.Or(err, (*jsontext.Value)(&want).Canonicalize(), got.Canonicalize()) == nil && bytes.Equal(want, got):
		return nil
	case name == "final_text": // the model may have repeated a secret
		return fmt.Errorf("%s gives another %s than its record", runlog.RunFile, name)
	}
	return fmt.Errorf("%s gives its %s as %s, but its record gives %s",
		runlog.RunFile, name, plain.Short(string(got), 80), plain.Short(string(want), 80))
}

func sameSpend(result runlog.Result, bill episode.Bill) error {
	if math.Abs(result.SpentUSD-bill.ChargedUSD) > 1e-6 {
		return fmt.Errorf("%s says that it spent $%g, but its journal gives $%g",
			runlog.RunFile, result.SpentUSD, bill.ChargedUSD)
	}
	return nil
}
