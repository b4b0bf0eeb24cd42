package stages

import "github.com/cuaplan/cuaplan/pkg/trace"

// The handles that the checks pass on. A check's output is one of these, and its inputs embed those that it takes.
type (
	withBundle struct {
		Bundle *Bundle `plan:"bundle" doc:"The bundle that load-bundle read."`
	}
	withPolicy struct {
		Policy *Policy `plan:"policy" doc:"The bundle's policy."`
	}
	withEpisodes struct {
		Episodes *Rows[*trace.Episode] `plan:"episodes" doc:"The episodes that were accepted."`
	}
	withObservations struct {
		Observations *Rows[*trace.Observation] `plan:"observations" doc:"The observations that were accepted."`
	}
	withActions struct {
		Actions *Rows[*trace.Action] `plan:"actions" doc:"The actions that were accepted."`
	}
	withVerdicts struct {
		Verdicts *Rows[*trace.Verdict] `plan:"authority_verdicts" doc:"The authority verdicts that were accepted."`
	}
	withTransitions struct {
		Transitions *Rows[*trace.Transition] `plan:"state_transitions" doc:"The state transitions that were accepted."`
	}
	withRecoveries struct {
		Recoveries *Rows[*trace.Recovery] `plan:"recovery_receipts" doc:"The recovery receipts that were accepted."`
	}
	withReplays struct {
		Replays *Rows[*trace.Replay] `plan:"cold_replay" doc:"The cold replays that were accepted."`
	}
	withOutcomes struct {
		Outcomes *Rows[*trace.Outcome] `plan:"task_outcomes" doc:"The task outcomes that were accepted."`
	}
)

// What each check takes. So a plan that has the checks in a wrong order is refused before it runs.
type (
	observationsIn struct {
		withBundle
		withEpisodes
	}
	actionsIn struct {
		withBundle
		withEpisodes
		withObservations
	}
	verdictsIn struct {
		withBundle
		withPolicy
		withActions
	}
	transitionsIn struct {
		withBundle
		withObservations
		withActions
		withVerdicts
	}
	recoveriesIn struct {
		withBundle
		withActions
		withVerdicts
	}
	replaysIn struct {
		withBundle
		withEpisodes
		withActions
		withVerdicts
		withTransitions
		withRecoveries
	}
	outcomesIn struct {
		withBundle
		withEpisodes
		withReplays
	}
)
