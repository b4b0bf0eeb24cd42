package stages

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// codeTeamCheck is the finding for a team's stage that did not pass and gave no findings of its own.
const codeTeamCheck = "COMPUTER_USE_TEAM_CHECK_NOT_PASSED"

type bundleValidateOut struct {
	Status       string          `plan:"status" doc:"pass or blocked."`
	Episodes     int             `plan:"episode_count" doc:"The episodes in the bundle."`
	Observations int             `plan:"observation_count" doc:"Its observations."`
	Actions      int             `plan:"action_count" doc:"Its actions."`
	Verdicts     int             `plan:"authority_verdict_count" doc:"Its verdicts."`
	Allowed      int             `plan:"allow_count" doc:"The verdicts that say allow."`
	Blocked      int             `plan:"block_count" doc:"The verdicts that say block."`
	Reviewed     int             `plan:"review_count" doc:"The verdicts that say review."`
	Transitions  int             `plan:"state_transition_count" doc:"Its transitions."`
	Recoveries   int             `plan:"recovery_receipt_count" doc:"Its recovery receipts."`
	Replays      int             `plan:"cold_replay_count" doc:"Its cold replays."`
	Spans        int             `plan:"span_count" doc:"Its spans, one for each action."`
	FindingCount int             `plan:"finding_count" doc:"All the findings."`
	Findings     []trace.Finding `plan:"findings" doc:"The first findings of each code, causes before consequences."`
	Fingerprint  string          `plan:"bundle_fingerprint" doc:"A digest of the bundle's files."`
}

func bundleValidateStage() *plan.Stage {
	return plan.NewStage(plan.Spec[bundleIn, bundleValidateOut]{
		Name:    "bundle-validate",
		Summary: "Writes a bundle's validation record, which covers every standard check and a team's own checks before it.",
		Safe:    true, Repeatable: true, Run: runBundleValidate,
		Check: func(review *plan.Review, in bundleIn) bundleValidateOut {
			in.Bundle.refuseOpen(review)
			return bundleValidateOut{}
		},
		Describe: func(out bundleValidateOut) string {
			return out.Status + ": " + plain.Count(out.Episodes, "episode") + ", " + plain.Count(out.Actions, "action")
		},
	})
}

func runBundleValidate(ctx context.Context, call *plan.Call, in bundleIn) (bundleValidateOut, error) {
	loaded, err := in.Bundle.load(ctx, false)
	if err != nil {
		return bundleValidateOut{}, err
	}
	r := loaded.Record(teamFindings(call, in.Bundle))
	if err := record.WriteJSON(filepath.Join(call.Dir, trace.RecordFile), r); err != nil {
		return bundleValidateOut{}, err
	}
	if r.Status != trace.Pass {
		err = in.Bundle.fail(call, r.Findings, r.FindingCount)
	}
	return bundleValidateOut{
		Status: r.Status, Episodes: r.Episodes, Observations: r.Observations, Actions: r.Actions, Verdicts: r.Verdicts,
		Allowed: r.Allowed, Blocked: r.Blocked, Reviewed: r.Reviewed, Transitions: r.Transitions, Recoveries: r.Recoveries,
		Replays: r.Replays, Spans: r.SpanCount, FindingCount: r.FindingCount, Findings: r.Findings, Fingerprint: r.Fingerprint,
	}, err
}

// standardStages names the stages whose findings are in a record anyway.
var standardStages = sync.OnceValue(func() []string { return append(checkStages().Names(), "load-bundle", "bundle-validate") })

// teamFindings gathers what the earlier stages that took bundle or its rows, and did not pass, have against it.
// One that could not do its work blocks the bundle too: not checked is not a pass.
func teamFindings(call *plan.Call, bundle *Bundle) *trace.Findings {
	team := &trace.Findings{}
	for _, result := range call.Earlier() {
		taken := takenBundle(result, bundle.dir)
		if taken == nil || !result.Status.Stops() || slices.Contains(standardStages(), result.Uses) {
			continue
		}
		if findings, ok := taken.reported.Load(filepath.Join(call.RunDir, result.Dir)); ok {
			team.Merge(findings.(*trace.Findings))
			continue
		}
		// The stage's own message stays out of the record, as it may quote what a command printed.
		team.Add(trace.Finding{
			Code: codeTeamCheck, SubjectKind: "stage", SubjectID: result.ID, File: trace.ManifestFile,
			Message: "this check of the team's own ended " + string(result.Status) + "; run.json has its message",
		})
	}
	return team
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
