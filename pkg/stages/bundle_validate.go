package stages

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// codeTeamCheck is the finding for a team's stage that did not pass and gave no findings of its own.
const codeTeamCheck = "COMPUTER_USE_TEAM_CHECK_NOT_PASSED"

func bundleValidateStage() *plan.Stage {
	return plan.NewStage(plan.Spec[bundleIn, builtin.ValidationOutputs]{
		Name: builtin.ValidateStage,
		Summary: "Writes a bundle's validation record, " +
			"which covers every standard check and a team's own checks before it.",
		Safe: true, Repeatable: true, Run: runBundleValidate,
		Check: func(review *plan.Review, in bundleIn) builtin.ValidationOutputs {
			in.Bundle.refuseOpen(review)
			return builtin.ValidationOutputs{}
		},
		Describe: func(out builtin.ValidationOutputs) string {
			return out.Status + ": " + plain.Count(out.Episodes, "episode") + ", " + plain.Count(out.Actions, "action")
		},
	})
}

func runBundleValidate(ctx context.Context, call *plan.Call, in bundleIn) (builtin.ValidationOutputs, error) {
	loaded, err := in.Bundle.load(ctx, false)
	if err != nil {
		return builtin.ValidationOutputs{}, err
	}
	team := teamFindings(call.Earlier(), in.Bundle)
	r := loaded.Record(team)
	if rule, missed := missedRule(call); missed && r.Status == trace.Pass {
		if rule.Status == plan.NotRun {
			return builtin.ValidationOutputs{}, plan.LeaveOut("would write the record once " + rule.ID +
				" has run; the standard checks found nothing")
		}
		team.Add(notPassed(plan.EndedStep{Result: rule}, "this check of the team's own"))
		r = loaded.Record(team)
	}
	if err := record.WriteJSON(filepath.Join(call.Dir, trace.RecordFile), r); err != nil {
		return builtin.ValidationOutputs{}, err
	}
	if r.Status != trace.Pass {
		err = in.Bundle.fail(call, r.Findings, r.FindingCount)
	}
	return builtin.ValidationOutputs{
		Status: r.Status, Episodes: r.Episodes, Observations: r.Observations, Actions: r.Actions, Verdicts: r.Verdicts,
		Allowed: r.Allowed, Blocked: r.Blocked, Reviewed: r.Reviewed, Transitions: r.Transitions,
		Recoveries: r.Recoveries, Replays: r.Replays, Spans: r.SpanCount,
		FindingCount: r.FindingCount, Findings: r.Findings, Fingerprint: r.Fingerprint,
	}, err
}

// teamFindings gathers what a team's own stages have against a bundle. A stage that took it or its rows and did not
// pass blocks it, also one that could not do its work: not checked is not a pass. Once a standard check has given out
// rows, so does any step that did not pass and whose handles are not known.
func teamFindings(earlier []plan.EndedStep, bundle *Bundle) *trace.Findings {
	team, rowsGiven := &trace.Findings{}, false
	for _, step := range earlier {
		took := slices.ContainsFunc(step.Handles, bundle.isSourceOf)
		findings := bundle.findingsIn(step.Err)
		switch {
		case builtin.IsValidatorStage(step.Uses):
			rowsGiven = rowsGiven || took && builtin.IsStandardCheck(step.Uses)
		case !step.Status.Stops():
		case took && findings != nil:
			team.Merge(findings)
		case took:
			team.Add(notPassed(step, "this check of the team's own"))
		case rowsGiven && !step.HandlesKnown:
			team.Add(notPassed(step, "this stage, which may be a check of the team's own,"))
		}
	}
	return team
}

// missedRule finds a team's check that was skipped or left out. No record may pass without it. It never got its
// inputs, so it counts against every bundle.
func missedRule(call *plan.Call) (plan.Result, bool) {
	ofBundle := func(handle plan.Handle) bool {
		_, isRows := handle.(fromBundle)
		_, isBundle := handle.(*Bundle)
		return isRows || isBundle
	}
	for _, stage := range call.Missed() {
		if builtin.MayBeTeamCheck(stage.Uses) && slices.ContainsFunc(stage.WouldTake, ofBundle) {
			return stage.Result, true
		}
	}
	return plan.Result{}, false
}

// notPassed leaves out the stage's own message, which may quote what a command printed.
func notPassed(result plan.EndedStep, what string) trace.Finding {
	return trace.Finding{
		Code: codeTeamCheck, SubjectKind: "stage", SubjectID: result.ID, File: trace.ManifestFile,
		Message: what + " ended " + string(result.Status) + "; run.json has its message",
	}
}

// isSourceOf says whether a handle is of the same bundle, or of its rows.
func (b *Bundle) isSourceOf(handle plan.Handle) bool {
	if rows, ok := handle.(fromBundle); ok {
		handle = rows.Bundle()
	}
	other, isBundle := handle.(*Bundle)
	return isBundle && other.dir == b.dir
}
