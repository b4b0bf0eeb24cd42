package runner

import (
	"slices"
	"time"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// This file decides which job starts when, and where. All of it runs under groupRun.mu.

// queuedJob is a job that this run is to do.
type queuedJob struct {
	*lang.Job
	// place orders the jobs of all pools.
	place int
	// attempts counts those on record, of earlier runs too.
	attempts int
	// lostEarly and lostLate count this run's attempts that were lost before and after the model first answered.
	lostEarly, lostLate int
	// lostOn has a slot for each attempt that the slot may have lost.
	lostOn []*slotRun
	// held says that the job waits before its next attempt.
	held bool
}

// pool is the slots of one kind, and the jobs that wait for them.
type pool struct {
	slots []*slotRun
	queue []*queuedJob
	// wasWell says that one of the slots has done a job in this run.
	wasWell bool
}

func (p *pool) hasJobs() bool { return len(p.queue) > 0 }

func (p *pool) hasOtherTask(j *queuedJob) bool {
	return slices.ContainsFunc(p.queue, func(other *queuedJob) bool { return other.Share != j.Share })
}

func (g *groupRun) enqueue(j *queuedJob, p *pool) {
	g.places++
	j.place, p.queue = g.places, append(p.queue, j)
}

// change alters the group's state, and hands out the work that this makes possible.
func (g *groupRun) change(alter func()) {
	g.mu.Lock()
	if alter(); !g.over {
		g.handOut()
	}
	tell := g.tell
	g.tell = nil
	g.mu.Unlock()
	for _, call := range tell {
		call()
	}
}

func (g *groupRun) handOut() {
	if _, exhausted := g.budget.state(); exhausted {
		g.stop(runlog.BudgetSpent)
	}
	if g.open.Err() != nil {
		g.stop(runlog.Interruption)
	}
	hasHope := func(p *pool) bool { return p.hasJobs() && !p.isHopeless() }
	if g.stoppedBy != "" || g.running == 0 && !slices.ContainsFunc(g.pools, hasHope) {
		g.end()
		return
	}
	g.orderResets()
	for g.startNext() {
	}
}

// stop lets no more jobs start. The first cause stands.
func (g *groupRun) stop(cause runlog.Trouble) {
	if g.stoppedBy == "" {
		g.stoppedBy = cause
	}
}

// end has each slot finish what it is doing.
func (g *groupRun) end() {
	g.over = true
	g.close()
	for _, on := range g.slots {
		close(on.orders)
	}
}

// after makes a change once a wait is over, unless the group has ended.
func (g *groupRun) after(wait time.Duration, alter func()) {
	g.workers.Go(func() {
		if g.World.Sleep(g.open, wait) == nil {
			g.change(alter)
		}
	})
}

func (g *groupRun) orderResets() {
	for _, on := range g.slots {
		queue := on.pool.queue
		if !on.isFree() || on.isClean() || !on.dirty && len(queue) == 0 {
			continue
		}
		var lender *queuedJob
		if len(queue) > 0 {
			lender = queue[on.backoff.tries%len(queue)] // one job's values may be what breaks the reset
		}
		on.give(order{job: lender})
	}
}

// startNext starts the job that has waited longest among those that a slot can take. Going by that order keeps the
// arms level when the budget has room for only a few jobs at a time.
func (g *groupRun) startNext() (started bool) {
	if g.outage != nil && !g.outage.due {
		return false
	}
	var on *slotRun
	var j *queuedJob
	for _, free := range g.slots {
		if first := g.firstFor(free); first != nil && (j == nil || first.place < j.place) {
			on, j = free, first
		}
	}
	if j == nil {
		return false
	}
	claim := g.budget.admit()
	if claim == nil {
		return false
	}
	if i := slices.Index(on.pool.queue, j); i == 0 {
		on.pool.queue = on.pool.queue[1:]
	} else {
		on.pool.queue = slices.Delete(on.pool.queue, i, i+1)
	}
	if o := g.outage; o != nil {
		o.probe, o.timed, o.due = j, false, false
	}
	g.running++
	j.attempts++
	on.give(order{job: j, claim: claim})
	return true
}

// firstFor gives the job that a slot would take now, or nil. A job that was lost, and a probe, wait for the slot
// that is most likely to work.
func (g *groupRun) firstFor(on *slotRun) *queuedJob {
	if !on.isFree() || !on.isClean() {
		return nil
	}
	for _, j := range on.pool.queue {
		isBetter := func(other *slotRun) bool { return !other.resting && other.doubts(j) < on.doubts(j) }
		anyWillDo := len(j.lostOn) == 0 && g.outage == nil
		if !j.held && (anyWillDo || !slices.ContainsFunc(on.pool.slots, isBetter)) {
			return j
		}
	}
	return nil
}
