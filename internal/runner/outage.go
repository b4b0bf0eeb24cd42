package runner

import (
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

// outage lasts from a call that the endpoint refused to the next that it answered. Meanwhile only a probe starts.
type outage struct {
	backoff
	// refused has every task that met the outage, by Job.Share, and trying the jobs that did and are still running.
	refused map[int]bool
	trying  map[*queuedJob]bool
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
			g.outage = &outage{refused: map[int]bool{}, trying: map[*queuedJob]bool{}}
			g.outage.since = time.Now()
			g.noteOutage()
		}
		g.outage.refused[j.Share], g.outage.trying[j] = true, true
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
	delete(o.trying, j)
	if wasProbe = o.probe == j; wasProbe {
		o.probe = nil
	}
	if len(o.trying) > 0 || o.probe != nil || o.timed {
		return wasProbe
	}
	// An endpoint that refuses one task may serve the others.
	hasOtherTask := func(p *pool) bool { return p.hasOtherTask(j) }
	refusesAll := len(o.refused) > 1 || !slices.ContainsFunc(g.pools, hasOtherTask)
	if limit := outageLimits[trouble]; limit > 0 && o.lasted() >= limit && refusesAll {
		g.stop(trouble)
	} else {
		o.timed = true
		g.after(o.next(time.Minute), func() { o.due = true })
	}
	return wasProbe
}
