package runner

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// groupRun hands a group's jobs to its slots (queue.go), which carry them out (serve.go). What becomes of a job
// that was lost is in losses.go, of a slot that fails in slot_health.go, and of an endpoint that does in outage.go.
type groupRun struct {
	*runner
	step   *lang.Step
	layout lang.Layout
	outer  *sequence
	budget *budget
	// open is done once no more work will be handed out, which close brings about.
	open    context.Context
	close   context.CancelFunc
	workers sync.WaitGroup
	// resets numbers the folders of the resets that stand alone.
	resets atomic.Int64

	// mu guards the rest. Alter that only through change.
	mu    sync.Mutex
	slots []*slotRun
	pools []*pool
	// places counts the jobs that have joined a queue, and running the attempts under way.
	places, running int
	// taskWorks has the tasks that have been tried, by Job.Share, and says whether one's set-up has ever worked.
	taskWorks   map[int]bool
	outage      *outage
	outageNoted time.Time
	tally       Tally
	errors      int
	// refusals has the endpoint's latest words for each kind of trouble.
	refusals  map[runlog.Trouble]string
	stoppedBy runlog.Trouble
	over      bool
	// tell holds the calls to the Observer that wait for mu to be free.
	tell []func()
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
	g := &groupRun{runner: r, step: s, layout: l, outer: in}
	g.taskWorks, g.refusals = map[int]bool{}, map[runlog.Trouble]string{}
	g.open, g.close = context.WithCancel(ctx)
	defer g.close()
	for _, slot := range slots {
		g.slots = append(g.slots, &slotRun{Slot: slot, orders: make(chan order, 1), wasReset: !s.Group.ResetsSlots()})
	}
	g.cleanUpSlots(ctx)
	g.fillQueues()
	g.recallSpend()
	r.Observer.GroupStarted(g.tally.clone())
	g.change(func() {
		for _, on := range g.slots {
			if dirt := g.dirtOn(on.Name); dirt != "" && on.pool.hasJobs() {
				on.dirty = true
				g.setAside(on, dirt)
			}
			g.workers.Go(func() { g.serve(ctx, on) })
		}
	})
	<-g.open.Done()
	g.change(func() {}) // so that slots which wait for work learn of an interruption
	g.workers.Wait()
	result := g.result(ctx)
	result.Seconds = time.Since(began).Seconds()
	return result
}

func (g *groupRun) fillQueues() {
	pools, attempts := map[string]*pool{}, map[string]int{}
	for _, on := range g.slots {
		if pools[on.Kind] == nil {
			pools[on.Kind] = &pool{}
			g.pools = append(g.pools, pools[on.Kind])
		}
		on.pool = pools[on.Kind]
		on.pool.slots = append(on.pool.slots, on)
	}
	for _, t := range g.log.Tracks(g.step.ID) {
		attempts[t.Job]++
	}
	var waiting []*lang.Job
	waiting, g.tally = g.waitingJobs(g.step, g.layout)
	g.tally.Slots, g.tally.Now = len(g.slots), g.now
	for _, j := range waiting {
		g.enqueue(&queuedJob{Job: j, attempts: attempts[j.Key]}, pools[j.Kind])
	}
	g.resets.Store(int64(len(g.log.Resets(g.step.ID))))
}

// recallSpend opens the group's budget with what its attempts on record have cost.
func (g *groupRun) recallSpend() {
	g.budget = newBudget(g.layout.GroupSettings, g.Options)
	g.budget.ceiling = g.step.Group.MostForJobUSD
	for _, t := range g.log.Tracks(g.step.ID) {
		spent := 0.0
		for _, result := range t.Results {
			spent += result.SpentUSD
		}
		g.budget.spent += spent
		g.budget.learn(spent, runs.Measured(g.log.Attempt(t)))
	}
	g.tally.SpentUSD = g.budget.spent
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
		tally.arm(j) // so that the arms stand in the matrix's order
		facts, outcome := jobFacts{rerunAsked: r.RerunUnmeasured}, runs.NotMeasured
		if t := last[j.Key]; t != nil {
			outcome = outcomeOf(r.log.Attempt(t)).Outcome
			facts.began, facts.measured, facts.requeued = true, outcome != runs.NotMeasured, t.Requeued != ""
		}
		if decide(jobRules, facts).action == run {
			waiting = append(waiting, j)
		} else {
			tally.count(j, outcome)
		}
	}
	return waiting, tally
}

// outcomeOf judges an attempt. One whose outputs cannot be read is not measured.
func outcomeOf(recorded runlog.Attempt) runs.Attempt {
	attempt, err := runs.ReadAttempt(recorded)
	if err != nil {
		return runs.Attempt{Attempt: recorded, Outcome: runs.NotMeasured}
	}
	return attempt
}
