package runner

import (
	"errors"
	"slices"
	"time"

	"github.com/cuaplan/cuaplan/internal/runlog"
)

// outageLimits says which troubles can pass by themselves, and how long a group waits for each.
// Credentials that can be renewed are so within seconds.
var outageLimits = map[runlog.Trouble]time.Duration{
	runlog.EndpointTrouble:    15 * time.Minute,
	runlog.CredentialsTrouble: 15 * time.Second,
}

var errGaveUp = errors.New("the group gave up on the endpoint")

// outage lasts from a call that the endpoint refused to the next that it answered. Meanwhile only a probe starts.
type outage struct {
	backoff
	// refused has every task that met the outage, by Job.Share.
	refused map[int]bool
	// trying has the running jobs that met it, and how long it has lasted by the waits of each.
	trying map[*queuedJob]time.Duration
	// probe is the job that was started to try the endpoint, until it ends.
	probe *queuedJob
	// timed says that the wait for the next probe has begun, and due that it is over.
	timed, due bool
}

// blamed takes note of what a running job has met.
func (g *groupRun) blamed(j *queuedJob, trouble runlog.Trouble) {
	g.change(func() {
		if trouble == runlog.AccessTrouble {
			g.stop(trouble)
		}
		if outageLimits[trouble] == 0 {
			return
		}
		if g.outage == nil {
			g.outage = &outage{refused: map[int]bool{}, trying: map[*queuedJob]time.Duration{}}
			g.outage.since = time.Now()
			g.noteOutage()
		}
		o := g.outage
		if _, met := o.trying[j]; !met {
			o.refused[j.Share], o.trying[j] = true, o.waited
		}
	})
}

// noteOutage tells the user at most once a minute, since a busy endpoint refuses a call now and then all night.
func (g *groupRun) noteOutage() {
	if time.Since(g.outageNoted) > time.Minute {
		g.outageNoted = time.Now()
		g.notice("the endpoint refused a call, so no job starts until it answers one")
	}
}

func (g *groupRun) answered() { g.change(func() { g.outage = nil }) }

// leaveOutage is called for each attempt that ends. Once no job is left to try the endpoint, it times the next
// probe or gives up.
func (g *groupRun) leaveOutage(j *queuedJob, trouble runlog.Trouble) (wasProbe bool) {
	o := g.outage
	if o == nil {
		return false
	}
	o.waited = max(o.waited, o.trying[j])
	delete(o.trying, j)
	if wasProbe = o.probe == j; wasProbe {
		o.probe = nil
	}
	if len(o.trying) > 0 || o.probe != nil || o.timed {
		return wasProbe
	}
	if g.outageIsTooLong(j, trouble) {
		g.stop(trouble)
	} else {
		o.timed = true
		g.after(o.next(time.Minute), func() { o.due = true })
	}
	return wasProbe
}

func (g *groupRun) outageIsTooLong(j *queuedJob, trouble runlog.Trouble) bool {
	// An endpoint that refuses one task may serve the others.
	hasOtherTask := func(p *pool) bool { return p.hasOtherTask(j) }
	refusesAll := len(g.outage.refused) > 1 || !slices.ContainsFunc(g.pools, hasOtherTask)
	limit := outageLimits[trouble]
	return limit > 0 && g.outage.lasted() >= limit && refusesAll
}

// beginWait is called when a job is about to wait before it sends a refused call again. A probe may do so only for
// as long as the group would wait. Any other job has its own patience, since it may have steps to lose.
func (g *groupRun) beginWait(j *queuedJob, trouble runlog.Trouble, wait time.Duration) (err error) {
	g.change(func() {
		o := g.outage
		if o == nil {
			return
		}
		if waited, met := o.trying[j]; met {
			o.waited, o.trying[j] = max(o.waited, waited), waited+wait
		}
		if o.probe == j && g.outageIsTooLong(j, trouble) {
			err = errGaveUp
		}
	})
	return err
}
