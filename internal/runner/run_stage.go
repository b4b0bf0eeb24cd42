package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"strconv"
	"time"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// runStage binds a stage's inputs and starts it, unless something stands in the way.
func (r *runner) runStage(ctx context.Context, s *lang.Step, in *sequence) EndedStep {
	inputs, err := s.Bind(in.scope.WithStageDir(filepath.Join(r.Dir, r.freshDir(s, in))))
	if err != nil {
		return EndedStep{Result: notEvaluated(s, err)}
	}
	if would := r.leftOut(s, inputs); would != "" {
		in.scope.Set(s, lang.OutputsLeftOut())
		return EndedStep{Result: resultOf(s, runlog.NotRun, would), Handles: inputs.Handles()}
	}
	if err := r.lockStageSlots(in, inputs.Addresses()); err != nil {
		return EndedStep{Result: resultOf(s, runlog.Error, err.Error())}
	}
	in.show(s.ID, "")
	if r.awaitCommands(ctx, in.slot, inputs.Addresses()...); ctx.Err() != nil {
		return EndedStep{Result: interrupted(s)}
	}
	result, err := r.startStage(ctx, s, in, inputs)
	return EndedStep{Result: result, Err: err, Handles: inputs.Handles(), HandlesKnown: true}
}

// leftOut says why a dry run leaves a stage out, or "".
func (r *runner) leftOut(s *lang.Step, inputs *lang.Binding) string {
	if r.Mode != runlog.DryRun {
		return ""
	} else if would := r.stageOf(s).Unsafe(inputs.Value); would != "" {
		return would
	} else if input := inputs.Lacking(); input != "" {
		return fmt.Sprintf("would run %s with the `%s` of a stage that was left out", s.Stage.Name, input)
	}
	return ""
}

// startStage journals a stage, runs it and journals how it ended. The error is the stage's own.
func (r *runner) startStage(
	ctx context.Context, s *lang.Step, in *sequence, inputs *lang.Binding,
) (runlog.Result, error) {
	result := outlineOf(s)
	result.Dir, result.Handles = r.freshDir(s, in), inputs.StoredPaths(r.Dir)
	result.Command = string(s.Command())
	// Only a reset may act unrecorded: it is worse to leave a slot dirty.
	if r.haltIfFailed(r.recordStart(in, result, inputs)) && !s.ResetsSlot() {
		result.Status, result.CutOff, result.Message = runlog.Error, true, "the run's journal cannot be written"
		return result, nil
	}
	call, began := r.newCall(s, in, result.Dir), time.Now()
	in.firstStarted = cmp.Or(in.firstStarted, began)
	files := r.findPrograms(inputs.HostCommand())
	out, summary, err := invoke(ctx, r.stageOf(s), call, inputs)
	r.recordPrograms(&result, files, in.firstStarted)
	call.end()
	result.Shares = call.shares
	result.Seconds, result.SpentUSD, result.Notes = time.Since(began).Seconds(), call.spent, call.notes
	result.Status, result.Message = r.statusOf(err, summary)
	result.CutOff = result.Status == runlog.Error && ctx.Err() != nil
	if result.Status == runlog.Error {
		result.Trouble = call.Blamed()
	}

	made := outputsOf(s, result.Status, out)
	in.scope.Set(s, made)
	if result.Status == runlog.Passed {
		expectation, err := s.Expect(in.scope, made)
		applyExpectation(&result, expectation, err)
	}
	keepPrivate(&result)
	if _, unwritten := errors.AsType[*record.WriteError](err); unwritten {
		// It stays unfinished in the journal, so that a resumption recovers it.
		r.haltIfFailed(err)
		result.CutOff = true
		return result, err
	}
	var unrecordable error
	if result.Outputs, unrecordable = s.Encode(made, r.Dir); unrecordable != nil {
		result.Status, result.Message = runlog.Error, unrecordable.Error()
	}
	r.noteEnded(in, result)
	return result, err
}

// freshDir names a folder that no earlier call of the stage has used.
func (r *runner) freshDir(s *lang.Step, in *sequence) string {
	calls := 1
	for _, earlier := range r.log.Track(in.dir).Results {
		if earlier.ID == s.ID && earlier.Dir != "" {
			calls++
		}
	}
	if calls == 1 {
		return path.Join(in.dir, s.ID)
	}
	return path.Join(in.dir, s.ID+"."+strconv.Itoa(calls))
}

// invoke turns a stage's panic into an error, so that resets still run and the record is still sealed.
func invoke(
	ctx context.Context, stage *Stage, call *Call, inputs *lang.Binding,
) (out reflect.Value, summary string, err error) {
	if inputs.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, inputs.Timeout)
		defer cancel()
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the stage crashed, which is a bug in it: %v", cause)
		} else if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("passed its timeout of %s: %w", inputs.Timeout, err)
		}
	}()
	return stage.Run(ctx, call, inputs.Value)
}

func (r *runner) statusOf(err error, summary string) (runlog.Status, string) {
	if err == nil {
		return runlog.Passed, summary
	} else if _, failed := errors.AsType[Failure](err); failed {
		return runlog.Failed, err.Error()
	} else if _, leftOut := errors.AsType[lang.LeftOut](err); leftOut && r.Mode == runlog.DryRun {
		return runlog.NotRun, err.Error()
	}
	return runlog.Error, err.Error()
}

// outputsOf gives what later stages can read. A stage that crashed, or gave only an error, made no outputs.
func outputsOf(s *lang.Step, status runlog.Status, out reflect.Value) *lang.Outputs {
	switch {
	case status == runlog.NotRun:
		return lang.OutputsLeftOut()
	case !out.IsValid() || status == runlog.Error && out.IsZero():
		return &lang.Outputs{}
	}
	return s.OutputsOf(out)
}

func applyExpectation(result *runlog.Result, expectation lang.Expectation, err error) {
	for _, condition := range expectation.NotJudged {
		result.Message = joinMessages(result.Message, "not judged: "+condition)
	}
	if err != nil {
		result.Status, result.Message = runlog.Error, err.Error()
	} else if expectation.False != "" {
		result.Status, result.Message = runlog.Failed, joinMessages("expected "+expectation.False, result.Message)
	}
}

func joinMessages(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "; " + second
}
