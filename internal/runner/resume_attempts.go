package runner

import (
	"context"
	"slices"
	"sync"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// needsCleanUp says whether an attempt was the last on its slot, and left it dirty or did not get to its end.
func (r *runner) needsCleanUp(t *runlog.Track) bool {
	if t == nil || t != r.log.LastOn(t.Slot) {
		return false
	}
	group := r.plan.Step(t.Group).Group
	return dirtOf(group, t) != "" || slices.ContainsFunc(group.Steps, func(s *lang.Step) bool {
		result, reached := t.Last(s.ID)
		return !reached || s.Always && r.mayRunAgain(s) && result.CutOff
	})
}

// cleanUpSlots cleans up after the attempts that were left on the slots which a group is about to use.
// It comes before the jobs are queued, since an attempt that it completes must not be run again.
func (g *groupRun) cleanUpSlots(ctx context.Context) {
	waiting, _ := g.waitingJobs(g.step, g.layout)
	var workers sync.WaitGroup
	defer workers.Wait()
	for _, on := range g.slots {
		if t := g.log.LastOn(on.Name); g.needsCleanUp(t) && (t.Group == g.step.ID || len(waiting) > 0) {
			workers.Go(func() { g.cleanUpSlot(ctx, on) })
		}
	}
}

// cleanUpSlot runs what is left of the `always` stages of a slot's last attempt, and nothing else of it.
// It says whether there was any.
func (g *groupRun) cleanUpSlot(ctx context.Context, on *slotRun) (ran bool) {
	t, layout, outer := g.log.LastOn(on.Name), g.layout, g.withRecordedOutputs(g.outer.scope)
	owner, before := g.plan.Step(t.Group), len(t.Results)
	if owner != g.step {
		layout, _ = owner.LayOut(outer) // if it is wrong, it has no such job and the slot stays dirty
	}
	job, slot := layout.Find(t.Job, t.Slot)
	if job == nil || slot == nil {
		return false
	}
	g.Observer.Progress("", owner.ID, "runs what is left of the `always` stages of "+t.Dir)
	attempt := &sequence{
		outer: g.outer, scope: job.Enter(outer, slot), budget: g.outer.budget, jobKey: job.Key, dir: t.Dir, slot: on,
	}
	stopped, stop := context.WithCancel(ctx)
	stop() // so that only an `always` stage can start
	g.runAttempt(stopped, owner.Group.Steps, attempt, g.resumeLeftover)
	return len(t.Results) > before
}

// withRecordedOutputs adds to a scope the outputs of the stages that this run has yet to reach.
// A later group's resets may read them.
func (r *runner) withRecordedOutputs(in *lang.Scope) *lang.Scope {
	all := in.Child()
	for _, s := range r.plan.Steps {
		if last, reached := r.log.Own().Last(s.ID); reached && !in.Has(s) {
			made, _ := r.recordedOutputs(s, last) // a reset that needs what is missing says so
			all.Set(s, made)
		}
	}
	return all
}

// resumeLeftover applies leftoverRules to a stage.
func (r *runner) resumeLeftover(s *lang.Step, in *sequence) (runlog.Result, bool) {
	last, reached := r.log.Track(in.dir).Last(s.ID)
	rule := decide(leftoverRules, leftoverFacts{
		reached: reached, cutOff: last.CutOff, stopped: last.Status.Stops(),
		always: s.Always, resets: s.ResetsSlot(), mayRunAgain: r.mayRunAgain(s),
	})
	r.logDecision(s, in, rule.action, rule.reason)
	switch {
	case rule.action == keep:
		return r.keepResult(s, in, last), true
	case rule.action == skip && s.Always: // the stopped sequence skips the others itself, and says what stopped it
		result := interrupted(s)
		r.noteEnded(in, result)
		return result, true
	}
	return runlog.Result{}, false
}
