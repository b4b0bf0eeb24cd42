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
func (r *runner) cleanUpSlots(ctx context.Context, s *lang.Step, layout lang.Layout, slots []*lang.Slot, in *sequence) {
	waiting, _ := r.waitingJobs(s, layout)
	layouts, outer := map[string]lang.Layout{s.ID: layout}, r.withRecordedOutputs(in.scope)
	var workers sync.WaitGroup
	defer workers.Wait()
	for _, on := range slots {
		t := r.log.LastOn(on.Name)
		if !r.needsCleanUp(t) || t.Group != s.ID && len(waiting) == 0 {
			continue
		}
		owner := r.plan.Step(t.Group)
		if _, known := layouts[t.Group]; !known {
			layouts[t.Group], _ = owner.LayOut(outer) // if it is wrong, it has no such job and the slot stays dirty
		}
		if job, slot := layouts[t.Group].Find(t.Job, t.Slot); job != nil && slot != nil {
			scope := job.Enter(outer, slot)
			attempt := &sequence{outer: in, scope: scope, budget: in.budget, jobKey: job.Key, dir: t.Dir}
			workers.Go(func() { r.cleanUp(ctx, owner, attempt) })
		}
	}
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

// cleanUp runs what is left of an attempt's `always` stages, and nothing else of it.
func (r *runner) cleanUp(ctx context.Context, group *lang.Step, attempt *sequence) {
	r.Observer.Progress("", group.ID, "runs what is left of the `always` stages of "+attempt.dir)
	stopped, stop := context.WithCancel(ctx)
	stop() // so that only an `always` stage can start
	r.runAttempt(stopped, group, attempt, r.resumeLeftover)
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
