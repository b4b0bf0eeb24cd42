package plan

import (
	"context"
	"fmt"
	"reflect"
)

// result starts the step's Result.
func (s *step) result() Result {
	result := Result{ID: s.id, Always: s.always}
	if s.stage != nil {
		result.Uses = s.stage.Name
	}
	return result
}

func (s *step) ended(status Status, format string, args ...any) Result {
	result := s.result()
	result.Status, result.Message = status, fmt.Sprintf(format, args...)
	return result
}

func (s *step) interrupted() Result {
	result := s.ended(Skipped, "the run was interrupted")
	result.CutOff = true
	return result
}

const ifIsFalse = "its `if` is false"

// sequence runs steps in order. After the first that stops it, only those marked `always` run.
// reuse may supply a step's result in place of running it.
func (r *runner) sequence(ctx context.Context, steps []*step, in *scope, reuse func(*step, *scope) (Result, bool)) {
	lasting, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(r.Abandon, abandon)()
	stopper := ""
	for _, s := range steps {
		result, reused := reuse(s, in)
		if !reused {
			own := ctx
			if s.always {
				own = lasting
			}
			switch {
			case stopper != "" && !s.always:
				result = s.ended(Skipped, "%s did not pass", stopper)
			case own.Err() != nil || r.Abandon.Err() != nil:
				result = s.interrupted()
			default:
				result = r.step(own, s, in)
			}
		}
		r.conclude(in, result, !reused)
		if stopper == "" && result.Status.Stops() {
			stopper = s.id
		}
	}
}

// conclude passes a result on to later stages and the observer. A stage that started has journalled its own.
func (r *runner) conclude(in *scope, result Result, isNew bool) {
	in.results = append(in.results, result)
	if isNew && result.Dir == "" {
		r.noteEnded(in, result)
	}
	if isNew {
		r.log.Info().Str("event", "stage_ended").Str("job", in.jobKey).Str("stage", result.ID).
			Str("status", string(result.Status)).Float64("seconds", result.Seconds).Msg(result.Message)
	}
	r.Observer.StageEnded(in.jobKey, result)
}

func (r *runner) noteEnded(in *scope, result Result) {
	r.keep(r.ledger.add(r.ledger.journal.Note, entry{Attempt: in.dir, Ended: &result}))
}

// step judges a step's `if` and inputs, and runs it if they allow.
func (r *runner) step(ctx context.Context, s *step, in *scope) Result {
	if s.condition != nil {
		test := reading{scope: in}
		holds, judged := test.judge(s.condition, nil)
		if result, stopped := s.hindered(&test); stopped {
			return result
		} else if judged && !holds {
			return s.ended(Skipped, ifIsFalse)
		}
	}
	if s.group != nil {
		return r.runGroup(ctx, s, in)
	}
	inputs := bindInputs(s, in)
	if inputs.failure() == nil {
		s.stage.check(&Review{inputs: inputs}, inputs.value)
	}
	if result, stopped := s.hindered(&inputs.reading); stopped {
		return result
	}
	if would := r.leftOut(s, inputs); would != "" {
		in.outcomes[s.id] = &outcome{open: true}
		return s.ended(NotRun, "%s", would)
	}
	for _, used := range inputs.addresses {
		if err := r.claim(used.Address); err != nil {
			return s.ended(Error, "%s", err)
		}
	}
	return r.start(ctx, s, in, inputs)
}

// hindered gives the result of a step whose expressions could not be evaluated.
func (s *step) hindered(r *reading) (Result, bool) {
	if r.absent != nil && s.always {
		result := s.ended(Skipped, "%s", r.absent.Message)
		result.Unmet = true
		return result, true
	}
	if err := r.failure(); err != nil {
		return s.ended(Error, "%s", err), true
	}
	return Result{}, false
}

// leftOut says why a dry run leaves a stage out, or "".
func (r *runner) leftOut(s *step, inputs *binding) string {
	if r.Mode != DryRun {
		return ""
	}
	if would := s.stage.unsafe(inputs.value); would != "" {
		return would
	}
	for _, field := range s.stage.Inputs {
		// A dry run swaps every address, and text may be empty; anything else cannot be made up.
		kind := field.bare().Kind()
		if inputs.unknown[field.Name] && (field.IsHandle() || field.bare() == pathType || kind != reflect.String && kind != reflect.Slice && field.typ != valueType) {
			return fmt.Sprintf("would run %s with the `%s` of a stage that was left out", s.stage.Name, field.Name)
		}
	}
	return ""
}
