package builtin

import "github.com/cuaplan/cuaplan/pkg/trace"

// ValidationOutputs are those of bundle-validate. Each has the name of its field in validation.json.
type ValidationOutputs struct {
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
