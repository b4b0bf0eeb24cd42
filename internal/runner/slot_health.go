package runner

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/plain"
)

const (
	// maxStrikes is how many jobs in a row a slot may lose before it is set aside.
	maxStrikes = 3
	// maxSlotTries, with waits that double, outlasts a night.
	maxSlotTries = 16
	// A group that has no slot left waits this long for one. Slots that never worked are most likely not started.
	longestSlotWait, longestNewSlotWait = 15 * time.Minute, 15 * time.Second
)

// slotRun is a slot while its group runs. groupRun.mu guards it.
type slotRun struct {
	*lang.Slot
	pool   *pool
	orders chan order
	// doing is what the slot shows of itself. It needs no lock.
	doing atomic.Pointer[SlotState]

	idle bool
	// wasReset says that a reset has passed in this group and this run, and dirty that its last job's did not.
	wasReset, dirty bool
	// resting says that the slot is set aside, until a wait is over or for good.
	resting bool
	health
}

// health is what a slot has failed at since it last did a job.
type health struct {
	strikes int
	// firstFault is where its trouble began.
	firstFault string
	backoff    backoff
	// failingFor is the time from when it was first set aside to its latest failure.
	failingFor time.Duration
}

// order is a slot's next work: an attempt at the job or, without a claim on the budget, a reset.
type order struct {
	job   *queuedJob
	claim *claim
}

func (s *slotRun) give(o order) {
	s.idle = false
	s.orders <- o
}

func (s *slotRun) isFree() bool  { return s.idle && !s.resting }
func (s *slotRun) isClean() bool { return s.wasReset && !s.dirty }

// isAside holds from when a slot is set aside until it has done a job again.
func (s *slotRun) isAside() bool { return s.backoff.tries > 0 }

// doubts counts the reasons not to give the slot that job.
func (s *slotRun) doubts(j *queuedJob) int {
	doubts := s.strikes + s.backoff.tries
	for _, other := range j.lostOn {
		if other == s {
			doubts++
		}
	}
	return doubts
}

// isHopeless says that every slot has been failing for too long to wait for.
func (p *pool) isHopeless() bool {
	limit := longestNewSlotWait
	if p.wasWell {
		limit = longestSlotWait
	}
	return !slices.ContainsFunc(p.slots, func(s *slotRun) bool { return s.failingFor < limit })
}

func (g *groupRun) setAside(on *slotRun, fault string) {
	wasAside := on.isAside()
	on.resting, on.firstFault, on.failingFor = true, cmp.Or(on.firstFault, fault), on.backoff.lasted()
	if on.backoff.tries == maxSlotTries {
		on.retire()
		return
	}
	wait := on.backoff.next(24 * time.Hour)
	if goesOn := g.running > 0 || on.pool.hasJobs(); goesOn && !wasAside {
		g.notice(fmt.Sprintf("%s is set aside, and is tried again in %s: %s",
			describeSlot(on.Name), plain.Duration(wait.Seconds()), on.firstFault))
	}
	// A slot that has lost jobs is reset again, although each job's own reset passed.
	on.wasReset = on.wasReset && (on.dirty || !g.step.Group.ResetsSlots())
	g.after(wait, func() { on.resting = false })
}

// retire sets the slot aside for the rest of the run.
func (s *slotRun) retire() { s.resting, s.failingFor = true, longestSlotWait }

// worked takes note that a slot and a task have shown that they are sound.
func (g *groupRun) worked(on *slotRun, j *queuedJob) {
	if on.isAside() {
		g.notice(describeSlot(on.Name) + " is well again")
	}
	on.health, on.pool.wasWell, g.taskWorks[j.Share] = health{}, true, true
}

// strike counts a lost job against its slot, unless the task is the likelier cause: it has been lost before, and
// has worked nowhere.
func (g *groupRun) strike(on *slotRun, j *queuedJob, fault string) {
	j.lostOn = append(j.lostOn, on)
	works, known := g.taskWorks[j.Share]
	g.taskWorks[j.Share] = works
	slotCanBeTested := on.pool.wasWell || on.pool.hasOtherTask(j)
	if blamesTask := known && !works && slotCanBeTested; !blamesTask {
		on.strikes, on.firstFault = on.strikes+1, cmp.Or(on.firstFault, fault)
	}
}

func describeSlot(name string) string {
	if name == "" {
		return "the group's one slot"
	}
	return "the slot " + name
}
