package runner

import (
	"fmt"
	"slices"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// resumeStep applies stageRules to one of the plan's own steps. A group always runs, and applies jobRules.
func (r *runner) resumeStep(s *lang.Step, in *sequence) (runlog.Result, bool) {
	if !r.Resume || s.Group != nil {
		return runlog.Result{}, false
	}
	last, _ := r.log.Own().Last(s.ID)
	facts := r.factsOf(s, last, in)
	rule := decide(stageRules, facts)
	r.logDecision(s, in, rule.action, rule.reason)
	switch rule.action {
	case refuse:
		refused := resultOf(s, runlog.Error, fmt.Sprintf("a resumed run cannot know the state of %s, "+
			"so it does not go on outside a group; start a new run", r.plan.Addresses[0]))
		r.noteEnded(in, refused)
		return refused, true
	case keep:
		r.keptAnAction = r.keptAnAction || !facts.repeatable
		last.Message = joinMessages(last.Message, caveat(rule.reason, facts))
		return r.keepResult(s, in, last), true
	}
	return runlog.Result{}, false
}

func (r *runner) factsOf(s *lang.Step, last runlog.Result, in *sequence) stageFacts {
	_, after := r.around(s)
	planStopped := slices.ContainsFunc(in.ended, func(step EndedStep) bool { return step.Status.Stops() })
	return stageFacts{
		hasRun: last.Status != "" && last.Status != runlog.Skipped,
		passed: last.Status == runlog.Passed, stopped: last.Status.Stops(),
		always:     s.Always,
		repeatable: r.stageOf(s).Repeatable, mayRunAgain: r.mayRunAgain(s), givesLiveHandle: s.GivesLiveHandle(),
		slotUnknown:         r.keptAnAction && len(r.plan.Addresses) > 0 && !planStopped,
		earlierStepRanSince: r.earlierStepRanSince(s),
		laterJobsWait:       s.ResetsSlot() && slices.ContainsFunc(after, r.hasWork),
		undoneBy:            r.undoneBy(after),
	}
}

// mayRunAgain says whether running a stage a second time does no harm.
func (r *runner) mayRunAgain(s *lang.Step) bool {
	return r.stageOf(s).Repeatable || s.IsAlwaysCommand()
}

// around splits the plan's own steps into those before s and those after it.
func (r *runner) around(s *lang.Step) (before, after []*lang.Step) {
	i := slices.Index(r.plan.Steps, s)
	return r.plan.Steps[:i], r.plan.Steps[i+1:]
}

func (r *runner) earlierStepRanSince(s *lang.Step) bool {
	before, _ := r.around(s)
	return slices.ContainsFunc(before, func(other *lang.Step) bool {
		ranSince := r.log.LastStart(other.ID) > r.log.LastStart(s.ID)
		return ranSince && (other.Group != nil || !r.stageOf(other).Repeatable)
	})
}

func (r *runner) undoneBy(after []*lang.Step) string {
	reset := slices.IndexFunc(after, func(s *lang.Step) bool { return s.ResetsSlot() && r.log.LastStart(s.ID) > 0 })
	if reset >= 0 && slices.ContainsFunc(after[:reset], r.hasWork) {
		return after[reset].ID
	}
	return ""
}

// nothingLeft says that a resumption would find nothing to do.
func (r *runner) nothingLeft() bool {
	return !slices.ContainsFunc(r.plan.Steps, func(s *lang.Step) bool {
		last, _ := r.log.Own().Last(s.ID)
		if s.Group != nil {
			return last.CutOff || r.hasWork(s)
		}
		neverReached := last.Status == runlog.Skipped && last.CutOff
		return neverReached || last.Status.Stops() && r.mayRunAgain(s)
	})
}

// blocks says that a step stopped the plan, and that no resumption will try it again.
func (r *runner) blocks(s *lang.Step) bool {
	last, _ := r.log.Own().Last(s.ID)
	return s.Stage != nil && last.Status.Stops() && !r.mayRunAgain(s)
}

// hasWork says that a step is a group which this run can reach, with a job to start or an attempt to clean up after.
func (r *runner) hasWork(s *lang.Step) bool {
	if s.Group == nil {
		return false
	}
	before, _ := r.around(s)
	if last, _ := r.log.Own().Last(s.ID); last.SkippedByIf() || slices.ContainsFunc(before, r.blocks) {
		return false
	}
	layout := s.Group.Planned
	waiting, _ := r.waitingJobs(s, layout)
	return len(waiting) > 0 || slices.ContainsFunc(r.log.Tracks(s.ID), func(t *runlog.Track) bool {
		return r.needsCleanUp(t) && (layout.Slots == nil || lang.FindSlot(layout.Slots, t.Slot) != nil)
	})
}

// keepResult lets later stages read the outputs of a result on record.
func (r *runner) keepResult(s *lang.Step, in *sequence, last runlog.Result) runlog.Result {
	made, err := r.recordedOutputs(s, last)
	in.scope.Set(s, made)
	if last.Reused = true; err != nil && !last.Status.Stops() {
		last.Message = joinMessages(last.Message, "its outputs cannot be opened again: "+err.Error())
	}
	return last
}

func (r *runner) recordedOutputs(s *lang.Step, result runlog.Result) (*lang.Outputs, error) {
	leftOut := result.Status == runlog.NotRun
	return s.Decode(lang.Recorded{Outputs: result.Outputs, Dir: result.Dir, LeftOut: leftOut}, r.Dir)
}

func (r *runner) logDecision(s *lang.Step, in *sequence, what action, why reason) {
	r.events.Info().Str("event", "stage_resumed").Str("job", in.jobKey).Str("stage", s.ID).
		Str("action", string(what)).Str("reason", string(why)).Send()
}
