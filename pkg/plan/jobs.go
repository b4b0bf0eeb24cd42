package plan

import (
	"context"
	"fmt"
	"path"
	"strconv"
	"sync"
	"time"
)

// groupRun hands a group's jobs to its slots.
type groupRun struct {
	*runner
	step   *step
	layout layout
	outer  *scope
	budget *budget

	mu sync.Mutex
	// queues holds the waiting jobs by the kind of slot that they need.
	queues map[string][]*job
	// tries counts each job's attempts so far.
	tries  map[string]int
	tally  Tally
	errors int
}

func (r *runner) runGroup(ctx context.Context, s *step, in *scope) Result {
	began := time.Now()
	l, b := layOut(s, in)
	slots, err := l.shareOfSlots(r.Shard)
	if err == nil {
		err = b.failure()
	}
	if err == nil {
		err = r.claim(addressesOf(slots)...)
	}
	if err != nil {
		return s.ended(Error, "%s", err)
	}
	r.settleSlots(ctx, s, l, slots, in)
	g := r.newGroupRun(s, l, in)
	g.tally.Slots = len(slots)
	r.Observer.GroupStarted(g.tally)
	var workers sync.WaitGroup
	for _, on := range slots {
		workers.Go(func() { g.serve(ctx, on) })
	}
	workers.Wait()
	result := g.conclude(ctx, slots)
	result.Seconds = time.Since(began).Seconds()
	return result
}

func (r *runner) newGroupRun(s *step, l layout, in *scope) *groupRun {
	g := &groupRun{runner: r, step: s, layout: l, outer: in, queues: map[string][]*job{}, tries: map[string]int{}}
	var waiting []*job
	waiting, g.tally = r.waitingJobs(s, l)
	for _, j := range waiting {
		g.queues[j.kind] = append(g.queues[j.kind], j)
	}
	for _, t := range r.ledger.attempts[s.id] {
		g.tries[t.Job]++
		for _, result := range t.results {
			g.tally.SpentUSD += result.SpentUSD
		}
	}
	g.budget = newBudget(l.groupSettings, r.Options, g.tally.SpentUSD)
	return g
}

// lastAttempts gives each job's newest attempt, by key.
func (r *runner) lastAttempts(s *step) map[string]*track {
	last := map[string]*track{}
	for _, t := range r.ledger.attempts[s.id] {
		last[t.Job] = t
	}
	return last
}

// waitingJobs returns the jobs that this run is to start, and the tally of the others.
func (r *runner) waitingJobs(s *step, l layout) ([]*job, Tally) {
	var waiting []*job
	tally, last := Tally{Group: s.id}, r.lastAttempts(s)
	for _, j := range l.jobs {
		if !r.selects(j) {
			continue
		}
		tally.Total++
		t := last[j.Key]
		if measured := t != nil && r.Measured(r.ledger.attempt(t)); measured {
			tally.Done++
		} else if t == nil || r.RerunUnmeasured {
			waiting = append(waiting, j)
		} else {
			tally.Done, tally.Unmeasured = tally.Done+1, tally.Unmeasured+1
		}
	}
	return waiting, tally
}

// serve runs jobs on one slot until none is left or the slot is dirty.
func (g *groupRun) serve(ctx context.Context, on *slot) {
	for g.dirtOn(on.name) == "" {
		j, dir := g.next(ctx, on)
		if j == nil || !g.keep(g.ledger.add(g.ledger.journal.Note, entry{Group: g.step.id, Attempt: dir, Began: &began{j.Key, on.name}})) {
			return
		}
		in := j.enter(g.outer, on)
		in.dir, in.budget = dir, g.budget
		var leave func()
		in.world, leave = g.World.EnterJob()
		g.sequence(ctx, g.step.group.steps, in, func(*step, *scope) (Result, bool) { return Result{}, false })
		leave()
		g.count(j, g.ledger.attempt(g.ledger.track(dir)))
	}
}

// next takes the slot's next job and names its attempt's folder, unless no more may start.
func (g *groupRun) next(ctx context.Context, on *slot) (*job, string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	queue := g.queues[on.kind]
	if len(queue) == 0 || ctx.Err() != nil || g.closedBecause() != "" {
		return nil, ""
	}
	j := queue[0]
	g.queues[on.kind] = queue[1:]
	return j, path.Join(g.step.id, j.Key, strconv.Itoa(g.tries[j.Key]+1))
}

func (g *groupRun) closedBecause() string {
	if _, exhausted := g.budget.state(); exhausted {
		return "the budget is spent; raise max_cost_usd"
	} else if g.errors > g.layout.MaxErrors {
		return fmt.Sprintf("more than max_errors (%d) ended in error; fix the cause or raise it", g.layout.MaxErrors)
	}
	return ""
}

func (g *groupRun) count(j *job, attempt Attempt) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.tally.Done++
	if !g.Measured(attempt) {
		g.tally.Unmeasured++
	}
	if attempt.Status == Error {
		g.errors++
	}
	g.tally.SpentUSD, _ = g.budget.state()
	g.log.Info().Str("event", "job_ended").Str("job", j.Key).Str("dir", attempt.Dir).Str("status", string(attempt.Status)).Send()
	g.Observer.JobEnded(j.Key, attempt, g.tally)
}
