package plan

import (
	"fmt"
	"slices"
)

// mayRunAgain says whether running a stage a second time does no harm.
func (s *step) mayRunAgain() bool { return s.stage.repeatable || s.resetsSlot() }

// around splits the plan's own steps into those before s and those after it.
func (p *Plan) around(s *step) (before, after []*step) {
	i := slices.Index(p.steps, s)
	return p.steps[:i], p.steps[i+1:]
}

// finished says that a resumption would find nothing to do.
func (r *runner) finished() bool {
	return !slices.ContainsFunc(r.plan.steps, func(s *step) bool {
		last, _ := r.ledger.track("").last(s.id)
		if s.group != nil {
			return last.CutOff || r.hasWork(s)
		}
		return last.Status == Skipped && last.CutOff || last.Status.Stops() && s.mayRunAgain()
	})
}

// blocks says that a step stopped the plan, and that no resumption will try it again.
func (r *runner) blocks(s *step) bool {
	last, _ := r.ledger.track("").last(s.id)
	return s.stage != nil && last.Status.Stops() && !s.mayRunAgain()
}

// hasWork says that a step is a group which this run can reach, with a job to start or a slot to settle.
func (r *runner) hasWork(s *step) bool {
	if s.group == nil {
		return false
	}
	before, _ := r.plan.around(s)
	if last, _ := r.ledger.track("").last(s.id); last.Status == Skipped && last.Message == ifIsFalse || slices.ContainsFunc(before, r.blocks) {
		return false
	}
	l := s.group.planned
	waiting, _ := r.waitingJobs(s, l)
	return len(waiting) > 0 || slices.ContainsFunc(r.ledger.attempts[s.id], func(t *track) bool {
		return r.unsettled(t) && (l.slots == nil || findSlot(l.slots, t.Slot) != nil)
	})
}

// overtaken says that a job, or a stage that acts, has started before s in the plan since s last did.
func (r *runner) overtaken(s *step) bool {
	before, _ := r.plan.around(s)
	return slices.ContainsFunc(before, func(other *step) bool {
		return (other.group != nil || !other.stage.repeatable) && r.ledger.startedAt[other.id] > r.ledger.startedAt[s.id]
	})
}

// runsAgain says whether a resumption runs a stage outside the groups that has already run.
func (r *runner) runsAgain(s *step, last Result) bool {
	_, after := r.plan.around(s)
	switch {
	case last.Status.Stops():
		return s.mayRunAgain()
	case last.Status == Passed && s.givesLiveHandle():
		return true
	}
	return s.always && s.mayRunAgain() && r.overtaken(s) || s.resetsSlot() && slices.ContainsFunc(after, r.hasWork)
}

// reuseOwn decides what a resumption does with a stage outside the groups.
func (r *runner) reuseOwn(s *step, in *scope) (Result, bool) {
	last, ran := r.ledger.track("").last(s.id)
	switch {
	case s.group != nil:
		return Result{}, false
	case !ran || last.Status == Skipped:
		return r.refuseStale(s, in)
	case r.runsAgain(s, last):
		return Result{}, false
	}
	r.stale = r.stale || !s.stage.repeatable
	last.Message = joinMessages(last.Message, r.caveat(s, last))
	return r.reused(s, in, last), true
}

// refuseStale ends a stage that would act on a slot which may have been reset, or used by others, since the stages before it ran.
func (r *runner) refuseStale(s *step, in *scope) (Result, bool) {
	if !r.stale || s.mayRunAgain() || len(r.plan.addresses) == 0 || slices.ContainsFunc(in.results, stops) {
		return Result{}, false
	}
	refused := s.ended(Error, "a resumed run cannot know the state of %s, so it does not go on outside a group; start a new run", r.plan.addresses[0])
	r.noteEnded(in, refused)
	return refused, true
}

// caveat is what the user should know of a stage that is reused although its effect may be out of date, or "".
func (r *runner) caveat(s *step, last Result) string {
	if last.Status.Stops() {
		return "a resumed run does not try it again, so start a new run"
	} else if s.stage.repeatable || last.Status != Passed {
		return ""
	} else if r.overtaken(s) {
		return "stages or jobs before it have run since; only an `always` command runs again"
	}
	_, after := r.plan.around(s)
	tearDown := slices.IndexFunc(after, func(later *step) bool { return later.resetsSlot() && r.ledger.startedAt[later.id] > 0 })
	if tearDown >= 0 && slices.ContainsFunc(after[:tearDown], r.hasWork) {
		return fmt.Sprintf("%s has run since and may have undone it; only an `always` command runs again", after[tearDown].id)
	}
	return ""
}

func stops(result Result) bool { return result.Status.Stops() }

func (r *runner) reused(s *step, in *scope, last Result) Result {
	made, err := r.restore(s, last)
	in.outcomes[s.id] = made
	if last.Reused = true; err != nil && !last.Status.Stops() {
		last.Message = joinMessages(last.Message, "its outputs cannot be opened again: "+err.Error())
	}
	return last
}
