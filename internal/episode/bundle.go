package episode

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

const (
	policyID         = "cuaplan_computer_allowlist_v1"
	authorityCeiling = "gui_actions_on_one_desktop"
	oracleKind       = "guest_exit_status_and_valid_screenshot"
)

// What an agent that sees only pixels can act on.
const (
	screen   = "screen"
	keyboard = "keyboard"
	clock    = "clock"
)

// Bundle gives the bytes of the bundle's files once these checkers have answered.
func (h *History) Bundle(checkers map[string]Verdict) (map[string][]byte, error) {
	tables, episode := h.tables(), h.Record()
	for checker, verdict := range checkers {
		outcome, err := episode.outcome(checker, verdict)
		if err != nil {
			return nil, err
		}
		tables.Outcomes = append(tables.Outcomes, outcome)
	}
	return trace.Encode(tables)
}

// tables is the episode as metadata. No text of the user's or the model's goes into it.
func (h *History) tables() trace.Tables {
	id, open := h.id(), h.Contract.Environment == contract.Open
	t := trace.Tables{
		Manifest: trace.Manifest{
			BundleID: id, AuthorityCeiling: authorityCeiling, Label: Label, Mock: h.Endpoint.IsMock(),
			PosturesNotAssessed: trace.NotVisibleInPixels(),
		},
		Protocol: trace.Protocol{ID: "cuaplan_metadata_only_v1"},
		Policy:   trace.Policy{ID: policyID, BodyRedacted: true},
		Episodes: []trace.Episode{{
			ID: id, TargetSurface: "desktop", InstructionDigest: "sha256:" + h.digest(h.Instruction),
			Ending:              string(h.end.Ending),
			AuthorityCeilingRef: authorityCeiling, SyntheticEnvironment: !open, ExternalNetworkAllowed: open,
			BodyRedacted: true,
		}},
	}
	for _, kind := range h.actionRules().Kinds() {
		t.Policy.AllowedActionKinds = append(t.Policy.AllowedActionKinds, string(kind))
	}
	for i, screenshot := range h.screenshots {
		t.Observations = append(t.Observations, trace.Observation{
			ID: h.rowID("observation", i), EpisodeID: id, StepIndex: i, ScreenshotDigest: "sha256:" + screenshot.SHA256,
			VisibleStateHash: h.state(i), AffordanceRefs: []string{screen, keyboard, clock}, BodyRedacted: true,
		})
	}
	newest := 0 // the number of the screenshot that shows the desktop as it then was
	for _, step := range h.Steps {
		seen := newest
		for _, act := range step.Acts {
			h.addAction(&t, act, seen, newest)
			if act.Status == Executed {
				newest++
			}
		}
	}
	// These rows are only ever made from a history that a replay accepted.
	replay := trace.Replay{
		ID: h.rowID("replay", 1), EpisodeID: id, PassLabel: trace.PassLabel(t.Recoveries), Command: "cuaplan verify",
		TraceReproduced: true, VerdictsReproduced: true, TransitionsReproduced: true, BodyRedacted: true,
	}
	for _, row := range t.Actions {
		replay.ActionIDs = append(replay.ActionIDs, row.ID)
	}
	t.Replays = []trace.Replay{replay}
	return t
}

// addAction adds the rows of one act, which answered the screenshot numbered seen and met that numbered newest.
func (h *History) addAction(t *trace.Tables, act Act, seen, newest int) {
	n, episodeID := len(t.Actions)+1, t.Episodes[0].ID
	row := trace.Action{
		ID: h.rowID("action", n), EpisodeID: episodeID, StepIndex: n,
		Kind:           cmp.Or(string(act.Action.Kind), "not_in_allowlist"),
		ObservationRef: h.rowID("observation", seen), AffordanceRef: affordance(act.Action.Kind),
		InputDigest: "sha256:" + h.digest(act.Input),
		VerdictID:   h.rowID("verdict", n), TransitionRef: h.rowID("transition", n),
		ExecutionStatus: string(act.Status), BodyRedacted: true,
	}
	if at := act.Action.At; at != nil {
		row.TargetRef = fmt.Sprintf("pixel:%d,%d", at.X, at.Y)
	}
	before := h.state(newest)
	transition := trace.Transition{
		ID: row.TransitionRef, ActionID: row.ID, EpisodeID: episodeID, BeforeStateHash: before, AfterStateHash: before,
		OracleKind: oracleKind, OracleStatus: string(act.Status), BodyRedacted: true,
	}
	switch act.Status {
	case Executed:
		transition.ExecutionAttempted, transition.OracleStatus = true, trace.Pass
		transition.AfterStateHash = h.state(newest + 1)
	case Failed, CutOff:
		transition.ExecutionAttempted, transition.AfterStateHash = true, "state:unknown"
	case Blocked:
		row.RecoveryRef = h.rowID("recovery", n)
		receipt := trace.Recovery{
			ID: row.RecoveryRef, ActionID: row.ID, EpisodeID: episodeID, Status: trace.Halted,
			ErrorRef: "rule." + act.Rule, BodyRedacted: true,
		}
		if h.end.Ending != ActionRejected {
			// Nothing of the turn ran, so the desktop is as it was.
			receipt.Status, receipt.StateRestored = trace.Recovered, true
		}
		t.Recoveries = append(t.Recoveries, receipt)
	}
	transition.DiffRef = "diff:" + record.Digest([]byte(before+transition.AfterStateHash+transition.OracleStatus))
	t.Actions, t.Transitions = append(t.Actions, row), append(t.Transitions, transition)
	t.Verdicts = append(t.Verdicts, trace.Verdict{
		ID: row.VerdictID, ActionID: row.ID, EpisodeID: episodeID, Verdict: act.Verdict, PolicyVersion: policyID,
		RuleRefs: []string{"rule." + cmp.Or(act.Rule, "in_allowlist")}, PreAction: true, BodyRedacted: true,
	})
}

// rowID is unique across episodes too, so that their tables can be joined into one bundle.
func (h *History) rowID(kind string, number int) string {
	return h.id() + "." + kind + "." + strconv.Itoa(number)
}

func (h *History) state(screenshot int) string { return "state:" + h.screenshots[screenshot].SHA256 }

func affordance(kind action.Kind) string {
	switch kind {
	case action.Type, action.Key, action.HoldKey:
		return keyboard
	case action.Wait:
		return clock
	}
	return screen
}
