package trace_test

import (
	"testing"

	"github.com/cuaplan/cuaplan/pkg/trace"
)

// wentOn is the episode e0, with a checker's answer. Its actions are e0a0, e0a1 and so on, all on one observation.
func wentOn(t *testing.T, ending string, verdicts ...string) *draft {
	b := newTables()
	b.Policy.AllowedActionKinds = []string{"zoom", "click", "cursor_position"}
	addEpisode(b, verdicts, ending == trace.ActionRejected)
	b.Episodes[0].Ending, b.Replays[0].PassLabel = ending, trace.PassLabel(b.Recoveries)
	b.Outcomes = []trace.Outcome{{
		ID: "outcome", EpisodeID: "e0", Ending: ending, Passed: ending == trace.DoneClaimed,
		EvidenceDigest: "sha256:ab", BodyRedacted: true,
	}}
	files, err := trace.Encode(*b)
	if err != nil {
		t.Fatal(err)
	}
	return &draft{t, files}
}

func TestEpisodeGoesOnAfterABlock(t *testing.T) {
	const allow, block = trace.Allow, trace.Block
	for name, d := range map[string]*draft{
		"in the middle":     wentOn(t, trace.DoneClaimed, allow, block, allow),
		"several in a turn": wentOn(t, trace.DoneClaimed, block, block, block, allow, block, allow),
		"then done":         wentOn(t, trace.DoneClaimed, allow, block, block),
		"then out of steps": wentOn(t, trace.MaxSteps, block),
		"then an error":     wentOn(t, "endpoint_error", allow, block),
		"then a halt":       wentOn(t, trace.ActionRejected, block, allow, block),
		"then a halt on the same screen": wentOn(t, trace.ActionRejected, block, block).
			set("e0a0r", "recovery_status", trace.Recovered),
	} {
		t.Run(name, func(t *testing.T) { wantPass(t, d.validate()) })
	}
}

func TestFalseRecovery(t *testing.T) {
	recovered := func() *draft { return wentOn(t, trace.MaxSteps, trace.Allow, trace.Block) }
	relabelledHalt := func() *draft {
		d := wentOn(t, trace.ActionRejected, trace.Allow, trace.Block)
		return d.set("e0a1r", "recovery_status", trace.Recovered).set("e0p", "pass_label", trace.BlockedRecovered)
	}
	relabelledRecovery := recovered().set("e0a1r", "recovery_status", trace.Halted).
		set("e0p", "pass_label", trace.BlockedHalted)
	for says, d := range map[string]*draft{
		"state_restored must be true":       recovered().set("e0a1r", "state_restored", absent{}),
		"the two state hashes differ":       recovered().set("e0a1t", "after_state_hash", "after"),
		"execution_attempted must be false": recovered().set("e0a1t", "execution_attempted", true),
		"must be blocked_recovered":         recovered().set("e0p", "pass_label", trace.Accepted),
		"none of its actions halted":        relabelledHalt(),
		"no action halted":                  relabelledHalt().set("e0", "ending", absent{}),
		"an action halted":                  relabelledRecovery.set("e0", "ending", absent{}),
	} {
		t.Run(says, func(t *testing.T) { wantFirst(t, d.validate(), says) })
	}
}
