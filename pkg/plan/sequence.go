package plan

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"strconv"
	"time"

	"github.com/cuaplan/cuaplan/internal/record"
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
				result = s.ended(Skipped, "the run was interrupted")
				result.CutOff = true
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
		r.keep(r.ledger.add(r.ledger.journal.Note, entry{Attempt: in.dir, Ended: &result}))
	}
	if isNew {
		r.log.Info().Str("event", "stage_ended").Str("job", in.jobKey).Str("stage", result.ID).
			Str("status", string(result.Status)).Float64("seconds", result.Seconds).Msg(result.Message)
	}
	r.Observer.StageEnded(in.jobKey, result)
}

// step judges a step's `if` and inputs, and runs it if they allow.
func (r *runner) step(ctx context.Context, s *step, in *scope) Result {
	if s.condition != nil {
		test := reading{scope: in}
		holds, judged := test.judge(s.condition, nil)
		if result, stopped := s.hindered(&test); stopped {
			return result
		} else if judged && !holds {
			return s.ended(Skipped, "its `if` is false")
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
	err := r.failure()
	return s.ended(Error, "%v", err), err != nil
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

// start journals a stage, runs it and journals how it ended.
func (r *runner) start(ctx context.Context, s *step, in *scope, inputs *binding) Result {
	result := s.result()
	result.Dir, result.Handles = r.freshDir(s, in), r.storedInputs(s.stage, inputs)
	if !r.keep(r.ledger.add(r.ledger.journal.Append, entry{Attempt: in.dir, Started: &result})) && !s.resetsSlot() {
		result.Status, result.CutOff, result.Message = Error, true, "the run's journal cannot be written"
		return result
	}
	if in.jobKey == "" && !s.stage.repeatable {
		r.worked = true
	}
	call := &Call{
		ID: s.id, Dir: filepath.Join(r.Dir, result.Dir), PlanDir: r.plan.dir, RunDir: r.Dir, runner: r, scope: in,
		Log: r.log.With().Str("job", in.jobKey).Str("stage", s.id).Logger(),
	}
	began := time.Now()
	out, summary, err := invoke(ctx, s.stage, call, inputs)
	result.Seconds, result.SpentUSD, result.Notes = time.Since(began).Seconds(), call.spent, call.notes
	result.Status, result.Message = r.statusOf(err, summary)
	result.CutOff = result.Status == Error && ctx.Err() != nil

	made := &outcome{open: result.Status == NotRun}
	if !made.open && out.IsValid() && (result.Status != Error || !out.IsZero()) {
		made.values = valuesOf(s.stage, out, true)
	}
	in.outcomes[s.id] = made
	if result.Status == Passed {
		s.judgeExpects(in, made, &result)
	}
	if _, unwritten := errors.AsType[*record.WriteError](err); unwritten {
		// It stays unfinished in the journal, so that a resumption recovers it.
		r.keep(err)
		result.CutOff = true
	} else {
		if result.Outputs, err = r.encodeOutputs(s, made); err != nil {
			result.Status, result.Message = Error, err.Error()
		}
		r.keep(r.ledger.add(r.ledger.journal.Note, entry{Attempt: in.dir, Ended: &result}))
	}
	result.Took = inputs.handles
	return result
}

// freshDir names a folder that no earlier call of the stage has used.
func (r *runner) freshDir(s *step, in *scope) string {
	calls := 1
	for _, earlier := range r.ledger.track(in.dir).results {
		if earlier.ID == s.id && earlier.Dir != "" {
			calls++
		}
	}
	if calls == 1 {
		return path.Join(in.dir, s.id)
	}
	return path.Join(in.dir, s.id+"."+strconv.Itoa(calls))
}

// invoke turns a stage's panic into an error, so that resets still run and the record is still sealed.
func invoke(ctx context.Context, stage *Stage, call *Call, inputs *binding) (out reflect.Value, summary string, err error) {
	if inputs.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, inputs.timeout)
		defer cancel()
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the stage crashed, which is a bug in it: %v", cause)
		} else if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("passed its timeout of %s: %w", inputs.timeout, err)
		}
	}()
	return stage.run(ctx, call, inputs.value)
}

func (r *runner) statusOf(err error, summary string) (Status, string) {
	if err == nil {
		return Passed, summary
	}
	if end, ok := errors.AsType[ending](err); ok && (end.status != NotRun || r.Mode == DryRun) {
		return end.status, err.Error()
	}
	return Error, err.Error()
}

func (s *step) judgeExpects(in *scope, made *outcome, result *Result) {
	for _, expect := range s.expects {
		test := reading{scope: in, own: made}
		holds, judged := test.judge(expect, nil)
		text := Condition{condition: expect}.String()
		switch err := test.failure(); {
		case err != nil:
			result.Status, result.Message = Error, err.Error()
			return
		case !judged:
			result.Message = joinMessages(result.Message, "not judged: "+text)
		case !holds:
			result.Status, result.Message = Failed, joinMessages("expected "+text+test.seen(expect), result.Message)
			return
		}
	}
}

func joinMessages(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "; " + second
}
