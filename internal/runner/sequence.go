package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/world"
)

// sequence is one pass through a list of steps: the plan's own, or a group's for one attempt.
type sequence struct {
	// outer is the plan's sequence, for that of an attempt.
	outer  *sequence
	scope  *lang.Scope
	budget *budget
	world  world.World
	// jobKey and dir are empty outside groups. dir is the attempt's folder, relative to the run's.
	jobKey, dir string
	ended       []EndedStep
	// group and slot are nil outside groups. job and claim are set only for a job's attempt.
	group *groupRun
	slot  *slotRun
	job   *queuedJob
	claim *claim
	// firstStarted is when the first of its stages started.
	firstStarted time.Time
	// locked has the path of each lock that its stages took.
	locked []string
}

// EndedStep is a stage or a group that has ended, as the stages after it see it.
type EndedStep struct {
	runlog.Result
	// Err is what the stage's Run returned in this process.
	Err error
	// Handles are those among the stage's inputs.
	Handles []lang.Handle
	// HandlesKnown is false for a group, and for a stage that did not start in this process.
	HandlesKnown bool
}

// earlier lists the steps that have ended: the plan's, then the attempt's.
func (in *sequence) earlier() []EndedStep {
	if in == nil {
		return nil
	}
	return slices.Concat(in.outer.earlier(), in.ended)
}

// show says what the sequence's slot is doing.
func (in *sequence) show(stage, step string) {
	if in.slot == nil {
		return
	}
	state := &SlotState{Stage: stage, Step: step}
	if in.job != nil {
		state.Job = in.jobKey
	}
	in.slot.doing.Store(state)
}

// fromRecord may give a step's result in place of running it. A resumption uses it.
type fromRecord func(*lang.Step, *sequence) (result runlog.Result, given bool)

func nothingOnRecord(*lang.Step, *sequence) (runlog.Result, bool) { return runlog.Result{}, false }

// runSteps runs steps in order. After the first that stops them, only those marked `always` run.
func (r *runner) runSteps(ctx context.Context, steps []*lang.Step, in *sequence, recorded fromRecord) {
	untilAbandoned, release := r.untilAbandoned(ctx)
	defer release()
	stopper, verdictAt := "", -1
	for i, s := range steps {
		result, given := recorded(s, in)
		step := EndedStep{Result: result}
		if !given {
			stepCtx := ctx
			if s.Always || i <= verdictAt {
				stepCtx = untilAbandoned
			}
			var unclean error
			if stopper == "" && in.outer == nil {
				unclean = r.resetFirst(ctx, s, in)
			}
			if unclean == nil {
				step = r.runOrSkip(stepCtx, s, in, stopper)
			} else {
				step.Result = resultOf(s, runlog.Error, unclean.Error())
			}
			r.recordEnd(in, step.Result)
			if step.Status == runlog.Passed && kindOf(s).IsEpisode() {
				verdictAt = i + stepsToVerdict(steps[i+1:])
			}
		}
		in.ended = append(in.ended, step)
		r.Observer.StageEnded(in.jobKey, step.Result)
		if stopper == "" && step.Status.Stops() {
			stopper = s.ID
		}
	}
}

// untilAbandoned gives a context that outlives the first Ctrl-C, and not the second.
func (r *runner) untilAbandoned(ctx context.Context) (_ context.Context, release func()) {
	ctx, abandon := context.WithCancel(context.WithoutCancel(ctx))
	unwatch := context.AfterFunc(r.Abandon, abandon)
	return ctx, func() {
		unwatch()
		abandon()
	}
}

// runOrSkip runs a step, unless the one named by stopper has stopped the sequence or the run was interrupted.
func (r *runner) runOrSkip(ctx context.Context, s *lang.Step, in *sequence, stopper string) EndedStep {
	switch {
	case stopper != "" && !s.Always:
		return EndedStep{Result: resultOf(s, runlog.Skipped, stopper+" did not pass")}
	case ctx.Err() != nil || r.Abandon.Err() != nil:
		return EndedStep{Result: interrupted(s)}
	}
	switch holds, err := s.If(in.scope); {
	case err != nil:
		return EndedStep{Result: notEvaluated(s, err)}
	case !holds:
		result := resultOf(s, runlog.Skipped, "its `if` is false")
		result.IfFalse = true
		return EndedStep{Result: result}
	case s.Group != nil:
		return EndedStep{Result: r.runGroup(ctx, s, in)}
	}
	return r.runStage(ctx, s, in)
}

// recordEnd logs how a step ended, and journals it unless it is a stage that started, which has journalled its own end.
func (r *runner) recordEnd(in *sequence, result runlog.Result) {
	if result.Dir == "" {
		r.noteEnded(in, result)
	}
	r.events.Info().Str("event", "stage_ended").Str("job", in.jobKey).Str("stage", result.ID).
		Str("status", string(result.Status)).Float64("seconds", result.Seconds).Msg(result.Message)
}

func (r *runner) noteEnded(in *sequence, result runlog.Result) {
	r.haltIfFailed(r.recorder.CatchUp())
	r.haltIfFailed(r.log.Note(runlog.Entry{Attempt: in.dir, Ended: &result}))
}

// outlineOf gives the parts of a step's result that the plan alone decides.
func outlineOf(s *lang.Step) runlog.Result {
	result := runlog.Result{ID: s.ID, Always: s.Always}
	if s.Stage != nil {
		result.Uses = s.Stage.Name
	}
	return result
}

func resultOf(s *lang.Step, status runlog.Status, message string) runlog.Result {
	result := outlineOf(s)
	result.Status, result.Message = status, message
	keepPrivate(&result)
	return result
}

func interrupted(s *lang.Step) runlog.Result {
	result := resultOf(s, runlog.Skipped, "the run was interrupted")
	result.CutOff = true
	return result
}

// notEvaluated is the result of a step whose expressions gave an error.
func notEvaluated(s *lang.Step, err error) runlog.Result {
	result := resultOf(s, runlog.Error, err.Error())
	if _, unmet := errors.AsType[lang.Unmet](err); unmet {
		result.Status, result.Unmet = runlog.Skipped, true
	}
	return result
}
