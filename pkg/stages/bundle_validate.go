package stages

import (
	"context"
	"path/filepath"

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
		Name:    builtin.ValidateStage,
		Summary: "Writes a bundle's validation record, which covers every standard check and a team's own checks before it.",
		Safe:    true, Repeatable: true, Run: runBundleValidate,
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
	r := loaded.Record(teamFindings(call, in.Bundle))
	if err := record.WriteJSON(filepath.Join(call.Dir, trace.RecordFile), r); err != nil {
		return builtin.ValidationOutputs{}, err
	}
	if r.Status != trace.Pass {
		err = in.Bundle.fail(call, r.Findings, r.FindingCount)
	}
	return builtin.ValidationOutputs{
		Status: r.Status, Episodes: r.Episodes, Observations: r.Observations, Actions: r.Actions, Verdicts: r.Verdicts,
		Allowed: r.Allowed, Blocked: r.Blocked, Reviewed: r.Reviewed, Transitions: r.Transitions, Recoveries: r.Recoveries,
		Replays: r.Replays, Spans: r.SpanCount, FindingCount: r.FindingCount, Findings: r.Findings, Fingerprint: r.Fingerprint,
	}, err
}

// teamFindings gathers what the earlier stages that took bundle or its rows, and did not pass, have against it.
// One that could not do its work blocks the bundle too: not checked is not a pass.
func teamFindings(call *plan.Call, bundle *Bundle) *trace.Findings {
	team, rowsGiven := &trace.Findings{}, false
	for _, result := range call.Earlier() {
		switch taken := takenBundle(result, bundle.dir); {
		case builtin.IsValidatorStage(result.Uses):
			rowsGiven = rowsGiven || taken != nil && builtin.IsStandardCheck(result.Uses)
		case !result.Status.Stops():
		case taken != nil:
			if findings, ok := taken.reported.Load(filepath.Join(call.RunDir, result.Dir)); ok {
				team.Merge(findings.(*trace.Findings))
			} else {
				team.Add(notPassed(result, "this check of the team's own"))
			}
		case rowsGiven && (result.Reused || result.Uses == "" || result.Dir == ""):
			// What it took is not known of a stage from before a resumption, a group, or a stage that could not start.
			team.Add(notPassed(result, "this stage, which may be a check of the team's own,"))
		}
	}
	return team
}

// notPassed leaves out the stage's own message, which may quote what a command printed.
func notPassed(result plan.Result, what string) trace.Finding {
	return trace.Finding{
		Code: codeTeamCheck, SubjectKind: "stage", SubjectID: result.ID, File: trace.ManifestFile,
		Message: what + " ended " + string(result.Status) + "; run.json has its message",
	}
}

// takenBundle gives the handle through which a stage took the bundle in dir or its rows, or nil.
func takenBundle(result plan.Result, dir string) *Bundle {
	for _, handle := range result.Took {
		if rows, ok := handle.(fromBundle); ok {
			handle = rows.Bundle()
		}
		if bundle, ok := handle.(*Bundle); ok && bundle.dir == dir {
			return bundle
		}
	}
	return nil
}
