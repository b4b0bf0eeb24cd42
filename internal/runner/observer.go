package runner

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// Observer follows a run. Jobs call it side by side, and wait for it. Outside a group, job is empty.
type Observer interface {
	Progress(job, stage, text string)
	StageEnded(job string, result runlog.Result)
	GroupStarted(tally Tally)
	// JobEnded is called for each attempt. If that is Requeued, the job is not yet done.
	JobEnded(job string, attempt runlog.Attempt, tally Tally)
}

// Tally counts the jobs of a group that this run is to do, those done before a resumption included.
type Tally struct {
	Group                   string
	Total, Done, Unmeasured int
	Slots                   int
	SpentUSD                float64
	// Arms has one for each value of the matrix key `arm`, or else one without a name.
	Arms []ArmTally
	// Now gives the group's state at any later moment.
	Now func() GroupState
}

// ArmTally counts an arm's results.
type ArmTally struct {
	Name             string
	Passed, Measured int
}

// GroupState is what a group is doing.
type GroupState struct {
	Tally
	// InOutage says that jobs wait for the endpoint.
	InOutage bool
	States   []SlotState
}

// SlotState is what a slot is doing. Job is empty between jobs.
type SlotState struct{ Name, Job, Stage, Step string }

// arm gives the tally of a job's arm.
func (t *Tally) arm(j *lang.Job) *ArmTally {
	name := ""
	if i := slices.IndexFunc(j.Values, func(label lang.Label) bool { return label.Key == "arm" }); i >= 0 {
		name = j.Values[i].Name
	}
	i := slices.IndexFunc(t.Arms, func(arm ArmTally) bool { return arm.Name == name })
	if i < 0 {
		i, t.Arms = len(t.Arms), append(t.Arms, ArmTally{Name: name})
	}
	return &t.Arms[i]
}

func (t *Tally) count(j *lang.Job, outcome runs.Outcome) {
	t.Done++
	switch arm := t.arm(j); outcome {
	case runs.Passed:
		arm.Passed, arm.Measured = arm.Passed+1, arm.Measured+1
	case runs.NotPassed:
		arm.Measured++
	default:
		t.Unmeasured++
	}
}

func (t *Tally) clone() Tally {
	clone := *t
	clone.Arms = slices.Clone(t.Arms)
	return clone
}

func (g *groupRun) now() GroupState {
	g.mu.Lock()
	defer g.mu.Unlock()
	state := GroupState{Tally: g.tally.clone(), InOutage: g.outage != nil}
	state.SpentUSD, _ = g.budget.state()
	for _, on := range g.slots {
		shown := SlotState{Step: "idle"}
		switch doing := on.doing.Load(); {
		case doing != nil:
			shown = *doing
		case on.resting:
			shown.Step = "set aside: " + on.firstFault
		case g.outage != nil && on.pool.hasJobs():
			shown.Step = "waits for the endpoint"
		case g.firstFor(on) != nil && !g.over:
			shown.Step = "waits, so that the budget can finish the jobs that have begun"
		}
		shown.Name = on.Name
		state.States = append(state.States, shown)
	}
	return state
}

// notice tells the user of a turn in the group's fortunes. It is called under groupRun.mu.
func (g *groupRun) notice(text string) {
	g.events.Info().Str("event", "notice").Str("stage", g.step.ID).Msg(text)
	g.tell = append(g.tell, func() { g.Observer.Progress("", g.step.ID, text) })
}

type unobserved struct{}

func (unobserved) Progress(_, _, _ string)                {}
func (unobserved) StageEnded(string, runlog.Result)       {}
func (unobserved) GroupStarted(Tally)                     {}
func (unobserved) JobEnded(string, runlog.Attempt, Tally) {}
