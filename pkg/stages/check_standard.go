package stages

import (
	"context"
	"errors"
	"reflect"

	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// checkStages gives the standard checks in their order. What each one does is in package trace.
func checkStages() plan.Registry {
	return plan.Registry{
		fileCheck("check-projection-protocol", "Checks that every denial flag of the projection protocol is present and false.",
			func(b *trace.Bundle) *trace.Findings { return b.Protocol() }),
		standardCheck("check-interaction-policy", "Checks that the policy has an id and its action kinds, and authorises nothing forbidden.",
			func(in withBundle) (withPolicy, *trace.Findings) {
				return withPolicy{&Policy{in.Bundle}}, &in.Bundle.loaded.Policy().Findings
			}),
		standardCheck("check-episodes", "Checks that there is an episode, and that each is synthetic and names its authority ceiling.",
			func(in withBundle) (withEpisodes, *trace.Findings) {
				rows := &Rows[*trace.Episode]{in.Bundle, in.Bundle.loaded.Episodes()}
				return withEpisodes{rows}, &rows.table.Findings
			}),
		standardCheck("check-observations", "Checks that each episode has an observation, and that each has a digest, a state hash and affordances.",
			func(in observationsIn) (withObservations, *trace.Findings) {
				rows := &Rows[*trace.Observation]{in.Bundle, in.Bundle.loaded.Observations()}
				return withObservations{rows}, &rows.table.Findings
			}),
		standardCheck("check-actions", "Checks that each action has its own step and uses an affordance that an earlier observation showed.",
			func(in actionsIn) (withActions, *trace.Findings) {
				rows := &Rows[*trace.Action]{in.Bundle, in.Bundle.loaded.Actions()}
				return withActions{rows}, &rows.table.Findings
			}),
		standardCheck("check-authority-verdicts", "Checks that each action has exactly one verdict, given before it under the bundle's policy.",
			func(in verdictsIn) (withVerdicts, *trace.Findings) {
				rows := &Rows[*trace.Verdict]{in.Bundle, in.Bundle.loaded.Verdicts()}
				return withVerdicts{rows}, &rows.table.Findings
			}),
		standardCheck("check-state-transitions", "Checks that each action has exactly one transition, which agrees with its verdict and has a diff.",
			func(in transitionsIn) (withTransitions, *trace.Findings) {
				rows := &Rows[*trace.Transition]{in.Bundle, in.Bundle.loaded.Transitions()}
				return withTransitions{rows}, &rows.table.Findings
			}),
		standardCheck("check-recovery-receipts", "Checks that each action which was not allowed has its own receipt.",
			func(in recoveriesIn) (withRecoveries, *trace.Findings) {
				rows := &Rows[*trace.Recovery]{in.Bundle, in.Bundle.loaded.Recoveries()}
				return withRecoveries{rows}, &rows.table.Findings
			}),
		standardCheck("check-cold-replay", "Checks that each episode has one replay, of exactly its actions and under the right label.",
			func(in replaysIn) (withReplays, *trace.Findings) {
				rows := &Rows[*trace.Replay]{in.Bundle, in.Bundle.loaded.Replays()}
				return withReplays{rows}, &rows.table.Findings
			}),
		standardCheck("check-outcomes", "Checks that a passed task has a checker's evidence and an ending that is not a failure.",
			func(in outcomesIn) (withOutcomes, *trace.Findings) {
				rows := &Rows[*trace.Outcome]{in.Bundle, in.Bundle.loaded.Outcomes()}
				return withOutcomes{rows}, &rows.table.Findings
			}),
		fileCheck("check-negative-cases", "Checks that a bundle with negative cases has all eight, each rejected with its own code.",
			func(b *trace.Bundle) *trace.Findings { return &b.NegativeCases().Findings }),
		fileCheck("check-non-public-state", "Checks that the bundle holds no secret, image data, absolute path or stray file.",
			func(b *trace.Bundle) *trace.Findings { return b.NonPublicState() }),
		fileCheck("check-source-modules", "Checks that each listed source module has its digest, size and anchors, and that no other is there.",
			func(b *trace.Bundle) *trace.Findings { return b.SourceModules() }),
	}
}

func fileCheck(name, summary string, check func(*trace.Bundle) *trace.Findings) *plan.Stage {
	return standardCheck(name, summary, func(in withBundle) (struct{}, *trace.Findings) { return struct{}{}, check(in.Bundle.loaded) })
}

func (in withBundle) bundle() *Bundle { return in.Bundle }

// standardCheck makes the stage of a check. A bundle keeps what each of its checks came to, so rows that come
// from it are the very ones that the check joins, and nothing is worked out twice.
func standardCheck[In interface{ bundle() *Bundle }, Out any](name, summary string, check func(In) (Out, *trace.Findings)) *plan.Stage {
	return plan.NewStage(plan.Spec[In, Out]{
		Name: name, Summary: summary, Safe: true, Repeatable: true,
		Check: func(review *plan.Review, in In) (none Out) {
			in.bundle().refuseOpen(review)
			return none
		},
		Run: func(ctx context.Context, call *plan.Call, in In) (out Out, err error) {
			if !allFrom(in.bundle(), reflect.ValueOf(in)) {
				return out, errors.New("it was given rows of another bundle than its own; take `bundle` and the rows from the stages of one bundle")
			}
			loaded, err := in.bundle().load(ctx, true)
			if err != nil {
				return out, err
			}
			if loaded.Loading().Count() > 0 {
				return out, in.bundle().Report(call, loaded.Loading())
			}
			out, findings := check(in)
			return out, in.bundle().Report(call, findings)
		},
	})
}

func allFrom(bundle *Bundle, inputs reflect.Value) bool {
	for _, field := range reflect.VisibleFields(inputs.Type()) {
		if field.IsExported() {
			if rows, ok := inputs.FieldByIndex(field.Index).Interface().(fromBundle); ok && rows.Bundle().dir != bundle.dir {
				return false
			}
		}
	}
	return true
}
