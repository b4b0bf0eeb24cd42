package runner

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// This file decides what an attempt's end means for its job, its slot and its group.

// maxRequeues is how often a job that was lost before the model answered goes back to the queue.
const maxRequeues = 3

// loss is why an attempt was not measured. The zero value is that of one that nothing broke.
type loss struct {
	// fault names the first stage that ended in error, with its message.
	fault string
	// trouble is empty for an error that nothing accounts for.
	trouble runlog.Trouble
	// late says that the model had answered.
	late bool
}

func (g *groupRun) lossOf(attempt runs.Attempt) loss {
	first := slices.IndexFunc(attempt.Stages, func(stage runs.Stage) bool { return stage.Status.Stops() })
	if attempt.Outcome != runs.NotMeasured || first < 0 || attempt.Stages[first].Status != runlog.Error {
		return loss{}
	}
	stage := attempt.Stages[first]
	l := loss{fault: faultIn(attempt.Dir, stage.Result), trouble: stage.Trouble}
	l.late = slices.ContainsFunc(attempt.Stages, func(s runs.Stage) bool {
		return s.IsEpisode() && s.Episode.ModelAnswered
	})
	// A stage that is repeatable, such as a preflight, does not act on the slot.
	acts := !stage.IsEpisode() && !g.stageOf(g.plan.StepIn(g.step.ID, stage.ID)).Repeatable
	servesEpisode := acts && slices.ContainsFunc(attempt.Stages, runs.Stage.IsEpisode)
	if started := stage.Dir != ""; l.trouble == "" && started && servesEpisode {
		l.trouble = runlog.StageTrouble
	}
	return l
}

func faultIn(dir string, result runlog.Result) string {
	return fmt.Sprintf("in %s, %s %s: %s", dir, result.ID, result.Status, result.Message)
}

func (l loss) mayBeTheSlots() bool {
	return l.trouble == runlog.SlotTrouble || l.trouble == runlog.StageTrouble
}

// settle is called under groupRun.mu for each attempt that has ended. It says why the job was requeued, or "".
func (g *groupRun) settle(on *slotRun, j *queuedJob, attempt runs.Attempt, dirt string) (requeued runlog.Trouble) {
	g.running--
	on.dirty = dirt != ""
	if attempt.Status == runlog.Interrupted {
		return ""
	}
	l := g.lossOf(attempt)
	if outageLimits[l.trouble] > 0 || l.trouble == runlog.AccessTrouble {
		g.refusals[l.trouble] = l.fault
	}
	wasProbe, wasAside := g.leaveOutage(j, l.trouble), on.isAside()
	if l.mayBeTheSlots() {
		g.strike(on, j, l.fault)
	} else if l.fault == "" || l.late {
		g.worked(on, j)
	}
	if on.dirty || l.mayBeTheSlots() && (wasAside || on.strikes >= maxStrikes) {
		g.setAside(on, cmp.Or(l.fault, dirt))
	}
	// A job that only tested a failing slot or endpoint uses up none of its maxRequeues.
	slotIsInDoubt := wasAside && (on.pool.wasWell || on.pool.hasJobs())
	wasTrial := wasProbe && outageLimits[l.trouble] > 0 || slotIsInDoubt && l.mayBeTheSlots()
	if g.getsAnotherAttempt(j, l, wasTrial) {
		g.requeue(on.pool, j, l)
		return cmp.Or(l.trouble, runlog.StageTrouble)
	}
	if g.countsAsError(attempt, l) {
		if g.errors++; g.errors > g.layout.MaxErrors {
			g.stop(runlog.TooManyErrors)
		}
	}
	return ""
}

func (g *groupRun) getsAnotherAttempt(j *queuedJob, l loss, wasTrial bool) bool {
	switch {
	case l.trouble == runlog.TaskLimit:
		return false
	case l.late:
		j.lostLate++
		return j.lostLate < g.layout.Attempts
	case l.trouble == "":
		return false
	case wasTrial || l.trouble == runlog.AccessTrouble || l.trouble == runlog.BudgetSpent:
		return true
	}
	j.lostEarly++
	return j.lostEarly <= maxRequeues
}

// requeue holds back a job that is lost again and again, so that a short fault cannot take all its attempts.
func (g *groupRun) requeue(p *pool, j *queuedJob, l loss) {
	g.enqueue(j, p)
	if losses := j.lostEarly + j.lostLate; losses > 1 && l.mayBeTheSlots() && p.wasWell {
		j.held = true
		g.after(time.Second<<min(losses, 6), func() { j.held = false })
	}
}

// countsAsError says whether a job's last attempt counts toward max_errors. A reset's error is its slot's.
func (g *groupRun) countsAsError(attempt runs.Attempt, l loss) bool {
	if l.trouble == runlog.TaskLimit || l.trouble != "" && !l.late {
		return false
	}
	return slices.ContainsFunc(attempt.Stages, func(stage runs.Stage) bool {
		isReset := g.layout.NeedsReset && g.plan.StepIn(g.step.ID, stage.ID).ResetsSlot()
		return stage.Status == runlog.Error && !isReset
	})
}
