package stages

import (
	"context"
	"errors"
	"reflect"

	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// checkStages gives a stage for each standard check. What each one does, and their order, are in package trace.
func checkStages() (stages plan.Registry) {
	for _, check := range trace.Checks() {
		stages = append(stages, stageOfCheck[check.Name](check))
	}
	return stages
}

// stageOfCheck has each check's summary, the handles that it takes and the one that it gives.
var stageOfCheck = map[string]func(trace.Check) *plan.Stage{
	"check-actions": standardCheck[actionsIn](
		"Checks that each action has its own step and uses an affordance that an earlier observation showed.",
		func(b *Bundle) withActions { return withActions{rowsOf(b, b.loaded.Actions())} }),
	"check-authority-verdicts": standardCheck[verdictsIn](
		"Checks that each action has exactly one verdict, given before it under the bundle's policy.",
		func(b *Bundle) withVerdicts { return withVerdicts{rowsOf(b, b.loaded.Verdicts())} }),
	"check-cold-replay": standardCheck[replaysIn](
		"Checks that each episode has one replay, of exactly its actions and under the right label.",
		func(b *Bundle) withReplays { return withReplays{rowsOf(b, b.loaded.Replays())} }),
	"check-episodes": standardCheck[withBundle](
		"Checks that there is an episode, and that each is synthetic and names its authority ceiling.",
		func(b *Bundle) withEpisodes { return withEpisodes{rowsOf(b, b.loaded.Episodes())} }),
	"check-interaction-policy": standardCheck[withBundle](
		"Checks that the policy has an id and its action kinds, and authorises nothing forbidden.",
		func(b *Bundle) withPolicy { return withPolicy{&Policy{b}} }),
	"check-negative-cases": fileCheck(
		"Checks that a bundle with negative cases has all eight, each rejected with its own code."),
	"check-non-public-state": fileCheck(
		"Checks that the bundle holds no secret, image data, absolute path or stray file."),
	"check-observations": standardCheck[observationsIn](
		"Checks that each episode has an observation, and that each has a digest, a state hash and affordances.",
		func(b *Bundle) withObservations { return withObservations{rowsOf(b, b.loaded.Observations())} }),
	"check-outcomes": standardCheck[outcomesIn](
		"Checks that a passed task has a checker's evidence and an ending that is not a failure.",
		func(b *Bundle) withOutcomes { return withOutcomes{rowsOf(b, b.loaded.Outcomes())} }),
	"check-projection-protocol": fileCheck(
		"Checks that every denial flag of the projection protocol is present and false."),
	"check-recovery-receipts": standardCheck[recoveriesIn](
		"Checks that each action which was not allowed has its own receipt.",
		func(b *Bundle) withRecoveries { return withRecoveries{rowsOf(b, b.loaded.Recoveries())} }),
	"check-source-modules": fileCheck(
		"Checks that each listed source module has its digest, size and anchors, and that no other is there."),
	"check-state-transitions": standardCheck[transitionsIn](
		"Checks that each action has exactly one transition, which agrees with its verdict and has a diff.",
		func(b *Bundle) withTransitions { return withTransitions{rowsOf(b, b.loaded.Transitions())} }),
}

func rowsOf[R trace.Row](bundle *Bundle, table *trace.Table[R]) *Rows[R] {
	return &Rows[R]{bundle, table}
}

// fileCheck makes the stage of a check that gives no rows.
func fileCheck(summary string) func(trace.Check) *plan.Stage {
	return standardCheck[withBundle](summary, func(*Bundle) struct{} { return struct{}{} })
}

func (in withBundle) bundle() *Bundle { return in.Bundle }

type checkIn interface{ bundle() *Bundle }

// standardCheck makes the stage of a check. A bundle keeps what each of its checks came to, so rows that come
// from it are the very ones that the check joins, and nothing is worked out twice.
func standardCheck[In checkIn, Out any](summary string, gives func(*Bundle) Out) func(trace.Check) *plan.Stage {
	return func(check trace.Check) *plan.Stage {
		return plan.NewStage(plan.Spec[In, Out]{
			Name: check.Name, Summary: summary, Safe: true, Repeatable: true,
			Check: func(review *plan.Review, in In) (none Out) {
				in.bundle().refuseOpen(review)
				return none
			},
			Run: func(ctx context.Context, call *plan.Call, in In) (none Out, err error) {
				bundle := in.bundle()
				if !allFrom(bundle, reflect.ValueOf(in)) {
					return none, errOtherBundle
				}
				loaded, err := bundle.load(ctx, true)
				if err != nil {
					return none, err
				}
				if loaded.Loading().Count() > 0 {
					return none, bundle.Report(call, loaded.Loading())
				}
				return gives(bundle), bundle.Report(call, check.Findings(loaded))
			},
		})
	}
}

var errOtherBundle = errors.New("it was given rows of another bundle than its own; " +
	"take `bundle` and the rows from the stages of one bundle")

func allFrom(bundle *Bundle, inputs reflect.Value) bool {
	for _, field := range reflect.VisibleFields(inputs.Type()) {
		if field.IsExported() {
			rows, ok := inputs.FieldByIndex(field.Index).Interface().(fromBundle)
			if ok && rows.Bundle().dir != bundle.dir {
				return false
			}
		}
	}
	return true
}
