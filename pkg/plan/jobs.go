package plan

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cuaplan/cuaplan/internal/plain"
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
	dirty  []string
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
	g := r.newGroupRun(s, l, in)
	g.tally.Slots = len(slots)
	r.Observer.GroupStarted(g.tally)
	unsettled := r.unsettled(s, l)
	r.worked = r.worked || len(g.queues) > 0 || len(unsettled) > 0
	var workers sync.WaitGroup
	for _, on := range slots {
		workers.Go(func() { g.serve(ctx, on, unsettled[on.name]) })
	}
	workers.Wait()
	result := g.conclude(ctx)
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

// serve runs jobs on one slot until none is left or the slot is dirty. First it settles the slot's last attempt of an earlier run.
func (g *groupRun) serve(ctx context.Context, on *slot, last *track) {
	if last != nil {
		if i := slices.IndexFunc(g.layout.jobs, func(j *job) bool { return j.Key == last.Job }); i >= 0 {
			g.inJob(ctx, g.layout.jobs[i], on, last.dir, func(ctx context.Context, in *scope) { g.settle(ctx, g.step.group, in) })
		}
	}
	for last == nil || !g.step.group.leftDirty(g.layout, last) {
		j, dir := g.next(ctx, on)
		if j == nil || !g.keep(g.ledger.add(g.ledger.journal.Note, entry{Group: g.step.id, Attempt: dir, Began: &began{j.Key, on.name}})) {
			return
		}
		g.inJob(ctx, j, on, dir, func(ctx context.Context, in *scope) {
			g.sequence(ctx, g.step.group.steps, in, func(*step, *scope) (Result, bool) { return Result{}, false })
		})
		last = g.ledger.track(dir)
		g.count(j, g.ledger.attempt(last))
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.dirty = append(g.dirty, on.name)
}

func (g *groupRun) inJob(ctx context.Context, j *job, on *slot, dir string, work func(context.Context, *scope)) {
	ctx, leave := g.EnterJob(ctx)
	defer leave()
	in := j.enter(g.outer, on)
	in.dir, in.budget = dir, g.budget
	work(ctx, in)
}

// leftDirty says whether an attempt's resets did not all pass.
func (g *group) leftDirty(l layout, t *track) bool {
	resets, done := 0, 0
	for _, s := range g.steps {
		if !s.resetsSlot() || !l.NeedsReset {
			continue
		}
		result, ran := t.last(s.id)
		if !ran || result.CutOff || result.Status.Stops() || result.Unmet && s.readsSlot.Load() {
			return true
		}
		if resets++; result.Status != Skipped {
			done++
		}
	}
	return resets > 0 && done == 0 && g.slots != nil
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

// conclude gives the group's result: it passes only if every job did.
func (g *groupRun) conclude(ctx context.Context) Result {
	counts, last := map[Status]int{}, g.lastAttempts(g.step)
	var left []string
	for _, j := range g.layout.jobs {
		if t := last[j.Key]; t != nil && g.selects(j) {
			counts[g.ledger.attempt(t).Status]++
		}
	}
	for _, queue := range g.queues {
		for _, j := range queue {
			left = append(left, j.Key)
		}
	}
	parts := []string{fmt.Sprintf("%d of %s passed", counts[Passed], plain.Count(g.tally.Total, "job"))}
	for _, status := range []Status{Failed, Error, Interrupted} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], strings.Replace(string(status), "error", "in error", 1)))
		}
	}
	result := g.step.ended(Passed, "%s", strings.Join(parts, ", "))
	if counts[Error]+counts[Interrupted]+len(left) > 0 {
		result.Status, result.CutOff = Error, ctx.Err() != nil
	} else if counts[Failed] > 0 {
		result.Status = Failed
	}
	if slices.Sort(g.dirty); len(g.dirty) > 0 {
		result.Message += strings.TrimSuffix("; dirty, since a reset did not pass: "+plain.List(g.dirty), ": ")
	}
	if slices.Sort(left); len(left) > 0 {
		result.Message += fmt.Sprintf("; %d left: %s", len(left), plain.List(left))
		result.Message = joinMessages(result.Message, g.closedBecause())
	}
	return result
}
