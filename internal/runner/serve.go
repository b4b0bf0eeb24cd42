package runner

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// resetsFolder is in a group's folder, and has a name that no job can have.
const resetsFolder = "@resets"

// serve carries out a slot's orders until the group ends.
func (g *groupRun) serve(ctx context.Context, on *slotRun) {
	for {
		on.doing.Store(&SlotState{Step: "waits for a command to end"})
		g.awaitCommands(g.open, on, on.Address)
		on.doing.Store(nil)
		g.change(func() { on.idle = true })
		if next, more := <-on.orders; !more {
			return
		} else if next.claim == nil {
			g.reset(ctx, on, next.job)
		} else {
			g.attempt(ctx, on, next)
		}
	}
}

func (g *groupRun) attempt(ctx context.Context, on *slotRun, next order) {
	j := next.job
	dir := path.Join(g.step.ID, j.Key, strconv.Itoa(j.attempts))
	in := g.begin(on, dir, j.Job, false)
	if in == nil {
		return
	}
	in.job, in.claim = j, next.claim
	g.runAttempt(ctx, g.step.Group.Steps, in, nothingOnRecord)
	attempt, dirt := outcomeOf(g.log.Attempt(g.log.Track(dir))), g.dirtOn(on.Name)
	g.change(func() {
		g.budget.release(next.claim, attempt.Outcome != runs.NotMeasured)
		if attempt.Requeued = g.settle(on, j, attempt, dirt); attempt.Requeued != "" {
			g.haltIfFailed(g.log.Note(runlog.Entry{Attempt: dir, Requeued: &attempt.Requeued}))
		} else {
			g.tally.count(j.Job, attempt.Outcome)
		}
		g.events.Info().Str("event", "job_ended").Str("job", j.Key).Str("dir", dir).
			Str("status", string(attempt.Status)).Str("requeued", string(attempt.Requeued)).Send()
		g.tally.SpentUSD, _ = g.budget.state()
		tally := g.tally.clone()
		g.tell = append(g.tell, func() { g.Observer.JobEnded(j.Key, attempt.Attempt, tally) })
	})
}

// begin journals the start of an attempt or a reset. It gives nil if that has halted the run.
func (g *groupRun) begin(on *slotRun, dir string, j *lang.Job, resetOnly bool) *sequence {
	start := &runlog.AttemptStart{Job: j.Key, Slot: on.Name, ResetOnly: resetOnly}
	if g.haltIfFailed(g.log.Note(runlog.Entry{Group: g.step.ID, Attempt: dir, Began: start})) {
		return nil
	}
	return &sequence{
		outer: g.outer, scope: j.Enter(g.outer.scope, on.Slot), budget: g.budget, jobKey: j.Key, dir: dir,
		group: g, slot: on,
	}
}

// runAttempt runs steps of a group in the World of one job.
func (r *runner) runAttempt(ctx context.Context, steps []*lang.Step, attempt *sequence, recorded fromRecord) {
	var release func()
	attempt.world, release = r.World.EnterJob()
	defer release()
	r.runSteps(ctx, steps, attempt, recorded)
	r.locks.drop(attempt.locked)
}

// reset makes a slot fit for a job, or sets it aside. A dirty slot gets the resets of the attempt that left it so,
// which have that job's outputs. Any other gets the group's resets alone, with the matrix values of a waiting job,
// the lender.
func (g *groupRun) reset(ctx context.Context, on *slotRun, lender *queuedJob) {
	if g.dirtOn(on.Name) != "" {
		triedAgain := g.cleanUpSlot(ctx, on)
		dirt := g.dirtOn(on.Name)
		g.change(func() {
			if on.dirty = dirt != ""; on.dirty && triedAgain {
				g.setAside(on, dirt)
			} else if on.dirty {
				on.retire()
			}
		})
		return
	}
	dir := path.Join(g.step.ID, resetsFolder, strconv.FormatInt(g.resets.Add(1), 10))
	in := g.begin(on, dir, lender.Job, true)
	if in == nil {
		return
	}
	resets := slices.DeleteFunc(slices.Clone(g.step.Group.Steps), func(s *lang.Step) bool { return !s.ResetsSlot() })
	g.runAttempt(ctx, resets, in, nothingOnRecord)
	fault := ""
	for _, step := range in.ended {
		if step.Status.Stops() || step.CutOff {
			fault = cmp.Or(fault, faultIn(dir, step.Result))
		}
	}
	g.change(func() {
		if on.wasReset = fault == ""; !on.wasReset {
			g.setAside(on, fault)
		}
	})
}
