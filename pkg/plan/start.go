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

// start journals a stage, runs it and journals how it ended.
func (r *runner) start(ctx context.Context, s *step, in *scope, inputs *binding) Result {
	result := s.result()
	result.Dir, result.Handles = r.freshDir(s, in), r.storedInputs(s.stage, inputs)
	if !r.keep(r.ledger.add(r.ledger.journal.Append, entry{Attempt: in.dir, Started: &result})) && !s.resetsSlot() {
		result.Status, result.CutOff, result.Message = Error, true, "the run's journal cannot be written"
		return result
	}
	call := &Call{
		ID: s.id, Dir: filepath.Join(r.Dir, result.Dir), PlanDir: r.plan.dir, RunDir: r.Dir, runner: r, scope: in,
		World: in.world, Log: r.log.With().Str("job", in.jobKey).Str("stage", s.id).Logger(),
	}
	began := time.Now()
	out, summary, err := invoke(ctx, s.stage, call, inputs)
	call.end()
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
		r.noteEnded(in, result)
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
