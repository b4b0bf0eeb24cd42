package runlog

import (
	"cmp"
	"slices"
)

// Trouble is the code of what kept a job from being measured, or from starting.
type Trouble string

// A stage that ends in error may name one of these.
const (
	EndpointTrouble    Trouble = "endpoint"    // it is throttled or down, which can pass
	CredentialsTrouble Trouble = "credentials" // they have expired, and may be renewed
	AccessTrouble      Trouble = "access"      // the endpoint refuses every job until someone acts
	SlotTrouble        Trouble = "slot"
	TaskLimit          Trouble = "task_limit" // no attempt at this task would get further, but other tasks can
	BudgetSpent        Trouble = "budget"
)

// Only a group names these.
const (
	StageTrouble  Trouble = "stage" // a set-up or a checker broke, through the task or the slot
	TooManyErrors Trouble = "max_errors"
	Interruption  Trouble = "interrupted"
)

// Reset is a run of a group's resets alone, before a slot's first job. It is no attempt at that job,
// which only lends its matrix values.
type Reset struct {
	Job string `json:"job"`
	Attempt
}

func (l *Log) resetsOf(group string) (resets []Reset) {
	for _, t := range l.resets[group] {
		resets = append(resets, Reset{t.Job, l.Attempt(t)})
	}
	// Slots begin side by side, so the journal may have them in another order than the runner's own log.
	slices.SortFunc(resets, func(a, b Reset) int {
		return cmp.Or(cmp.Compare(len(a.Dir), len(b.Dir)), cmp.Compare(a.Dir, b.Dir))
	})
	return resets
}

// Resets lists the tracks of a group that hold only its resets.
func (l *Log) Resets(group string) []*Track {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.resets[group]
}
