package plan

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// dirt says why an attempt left its slot unfit for another job, or "".
func (g *group) dirt(t *track) string {
	if !g.planned.NeedsReset {
		return ""
	}
	why, passed := "", g.slots == nil
	for _, s := range g.steps {
		if !s.resetsSlot() {
			continue
		}
		result, ran := t.last(s.id)
		if !ran {
			return s.id + " has not run"
		}
		why = fmt.Sprintf("%s %s: %s", s.id, result.Status, result.Message)
		if result.CutOff || result.Status.Stops() || result.Unmet && s.readsSlot.Load() {
			return why
		}
		passed = passed || result.Status != Skipped
	}
	if passed {
		return ""
	}
	return why
}

// dirtOn says why a slot is unfit for a job, whichever group used it last, or "".
func (r *runner) dirtOn(slotName string) string {
	if t := r.ledger.lastOn(slotName); t != nil {
		return r.plan.step(t.group).group.dirt(t)
	}
	return ""
}

// unsettled says whether an attempt was the last on its slot, and left it dirty or was cut off before its `always` stages.
func (r *runner) unsettled(t *track) bool {
	if t == nil || t != r.ledger.lastOn(t.Slot) {
		return false
	}
	g := r.plan.step(t.group).group
	return g.dirt(t) != "" || slices.ContainsFunc(g.steps, func(s *step) bool {
		result, ran := t.last(s.id)
		return !ran || s.always && s.mayRunAgain() && result.CutOff
	})
}

// settleSlots finishes the attempts that an earlier run left unsettled on the slots that a group is about to use.
// It comes before the jobs are queued, since an attempt that it completes must not be run again.
func (r *runner) settleSlots(ctx context.Context, s *step, l layout, slots []*slot, in *scope) {
	waiting, _ := r.waitingJobs(s, l)
	layouts, outer := map[string]layout{s.id: l}, r.withRecorded(in)
	var workers sync.WaitGroup
	defer workers.Wait()
	for _, on := range slots {
		t := r.ledger.lastOn(on.name)
		if !r.unsettled(t) || t.group != s.id && len(waiting) == 0 {
			continue
		}
		owner := r.plan.step(t.group)
		if _, known := layouts[t.group]; !known {
			layouts[t.group], _ = layOut(owner, outer) // if it is wrong, it has no such job and the slot stays dirty
		}
		if j, as := layouts[t.group].find(t.began); j != nil && as != nil {
			inJob := j.enter(outer, as)
			inJob.dir, inJob.budget = t.dir, in.budget
			workers.Go(func() { r.settle(ctx, owner, inJob) })
		}
	}
}

// withRecorded adds to a scope the recorded outputs of the stages that this run has yet to reach, which a later group's resets may read.
func (r *runner) withRecorded(in *scope) *scope {
	all := in.child()
	for _, s := range r.plan.steps {
		if last, ran := r.ledger.track("").last(s.id); ran && in.outcomes[s.id] == nil {
			all.outcomes[s.id], _ = r.restore(s, last) // a reset that needs what is missing says so
		}
	}
	return all
}

// settle runs what is left of an attempt's `always` stages, and nothing else of it.
func (r *runner) settle(ctx context.Context, owner *step, in *scope) {
	t := r.ledger.track(in.dir)
	r.Observer.Progress("", owner.id, "runs what is left of the `always` stages of "+t.dir)
	var leave func()
	in.world, leave = r.World.EnterJob()
	defer leave()
	stopped, stop := context.WithCancel(ctx)
	stop() // so the sequence skips every stage that is not `always`
	r.sequence(stopped, owner.group.steps, in, func(s *step, in *scope) (Result, bool) {
		last, ran := t.last(s.id)
		switch {
		case s.always && s.mayRunAgain() && (!ran || last.CutOff || s.resetsSlot() && last.Status.Stops()):
			return Result{}, false
		case ran:
			return r.reused(s, in, last), true
		case !s.always:
			return Result{}, false
		}
		result := s.interrupted()
		r.noteEnded(in, result)
		return result, true
	})
}
