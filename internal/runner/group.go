package runner

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strconv"
	"sync"
	"time"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// groupRun hands a group's jobs to its slots.
type groupRun struct {
	*runner
	step   *lang.Step
	layout lang.Layout
	outer  *sequence
	budget *budget

	mu sync.Mutex
	// queues holds the waiting jobs by the kind of slot that they need.
	queues map[string][]*lang.Job
	// tries counts each job's attempts so far.
	tries  map[string]int
	tally  Tally
	errors int
}

func (r *runner) runGroup(ctx context.Context, s *lang.Step, in *sequence) runlog.Result {
	began := time.Now()
	l, errLayout := s.LayOut(in.scope)
	slots, err := shareOfSlots(l, r.Shard)
	if err = cmp.Or(err, errLayout); err == nil {
		err = r.lockSlots(addressesOf(slots)...)
	}
	if err != nil {
		return resultOf(s, runlog.Error, err.Error())
	}
	r.cleanUpSlots(ctx, s, l, slots, in)
	g := r.newGroupRun(s, l, in)
	g.tally.Slots = len(slots)
	r.Observer.GroupStarted(g.tally)
	var workers sync.WaitGroup
	for _, on := range slots {
		workers.Go(func() { g.serve(ctx, on) })
	}
	workers.Wait()
	result := g.result(ctx, slots)
	result.Seconds = time.Since(began).Seconds()
	return result
}

func (r *runner) newGroupRun(s *lang.Step, l lang.Layout, in *sequence) *groupRun {
	g := &groupRun{runner: r, step: s, layout: l, outer: in}
	g.queues, g.tries = map[string][]*lang.Job{}, map[string]int{}
	var waiting []*lang.Job
	waiting, g.tally = r.waitingJobs(s, l)
	for _, j := range waiting {
		g.queues[j.Kind] = append(g.queues[j.Kind], j)
	}
	for _, t := range r.log.Tracks(s.ID) {
		g.tries[t.Job]++
		for _, result := range t.Results {
			g.tally.SpentUSD += result.SpentUSD
		}
	}
	g.budget = newBudget(l.GroupSettings, r.Options, g.tally.SpentUSD)
	return g
}

// lastAttempts gives each job's newest attempt, by key.
func (r *runner) lastAttempts(s *lang.Step) map[string]*runlog.Track {
	last := map[string]*runlog.Track{}
	for _, t := range r.log.Tracks(s.ID) {
		last[t.Job] = t
	}
	return last
}

// waitingJobs returns the jobs that this run is to start, and the tally of the others.
func (r *runner) waitingJobs(s *lang.Step, l lang.Layout) ([]*lang.Job, Tally) {
	var waiting []*lang.Job
	tally, last := Tally{Group: s.ID}, r.lastAttempts(s)
	for _, j := range l.Jobs {
		if !r.selects(j) {
			continue
		}
		tally.Total++
		facts := jobFacts{rerunAsked: r.RerunUnmeasured}
		if t := last[j.Key]; t != nil {
			facts.began, facts.measured = true, runs.Measured(r.log.Attempt(t))
		}
		if decide(jobRules, facts).action == run {
			waiting = append(waiting, j)
		} else if tally.Done++; !facts.measured {
			tally.Unmeasured++
		}
	}
	return waiting, tally
}

// serve runs jobs on one slot until none is left or the slot is dirty.
func (g *groupRun) serve(ctx context.Context, on *lang.Slot) {
	for g.dirtOn(on.Name) == "" {
		j, dir := g.next(ctx, on)
		if j == nil {
			return
		}
		began := runlog.Entry{Group: g.step.ID, Attempt: dir, Began: &runlog.AttemptStart{Job: j.Key, Slot: on.Name}}
		if g.haltIfFailed(g.log.Note(began)) {
			return
		}
		scope := j.Enter(g.outer.scope, on)
		attempt := &sequence{outer: g.outer, scope: scope, budget: g.budget, jobKey: j.Key, dir: dir}
		g.runAttempt(ctx, g.step, attempt, nothingOnRecord)
		g.countEnded(j, g.log.Attempt(g.log.Track(dir)))
	}
}

// runAttempt runs a group's steps in the World of one job.
func (r *runner) runAttempt(ctx context.Context, group *lang.Step, attempt *sequence, recorded fromRecord) {
	var release func()
	attempt.world, release = r.World.EnterJob()
	defer release()
	r.runSteps(ctx, group.Group.Steps, attempt, recorded)
}

// next takes the slot's next job and names its attempt's folder, unless no more may start.
func (g *groupRun) next(ctx context.Context, on *lang.Slot) (*lang.Job, string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	queue := g.queues[on.Kind]
	if len(queue) == 0 || ctx.Err() != nil || g.closedBecause() != "" {
		return nil, ""
	}
	j := queue[0]
	g.queues[on.Kind] = queue[1:]
	return j, path.Join(g.step.ID, j.Key, strconv.Itoa(g.tries[j.Key]+1))
}

func (g *groupRun) closedBecause() string {
	if _, exhausted := g.budget.state(); exhausted {
		return "the budget is spent; raise max_cost_usd"
	} else if g.errors > g.layout.MaxErrors {
		return fmt.Sprintf("more than max_errors (%d) ended in error; fix the cause or raise it", g.layout.MaxErrors)
	}
	return ""
}

func (g *groupRun) countEnded(j *lang.Job, attempt runlog.Attempt) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.tally.Done++
	if !runs.Measured(attempt) {
		g.tally.Unmeasured++
	}
	if attempt.Status == runlog.Error {
		g.errors++
	}
	g.tally.SpentUSD, _ = g.budget.state()
	g.events.Info().Str("event", "job_ended").Str("job", j.Key).Str("dir", attempt.Dir).
		Str("status", string(attempt.Status)).Send()
	g.Observer.JobEnded(j.Key, attempt, g.tally)
}
