package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/stats"
)

const defaultKey = "arm"

// Group is one group of a plan, as a grid of tasks by arms.
type Group struct {
	ID string
	// By is the matrix key that names the arms, and is empty if all jobs are one arm. TaskKeys are the others.
	By              string
	TaskKeys        []string
	WithoutEpisodes bool
	Tasks           []*Task
	Arms            []Arm
	Comparisons     []Comparison

	jobs  []*Job
	byKey map[string]*Job
}

// Task is the jobs that agree on every matrix key but the one compared.
type Task struct {
	Name string
	// Cells has an entry for each of the group's arms.
	Cells []Cell
	// Number names the task on the page, and Instruction is its first episode's. Both are set when the page is written.
	Number      int
	Instruction string
}

// Cell is the repeats of one task on one arm.
type Cell []*Job

func (c Cell) tally() (tally stats.Tally) {
	for _, job := range c {
		switch job.Outcome {
		case Passed:
			tally.Passed++
		case NotPassed:
			tally.NotPassed++
		case NotMeasured:
			tally.NotMeasured++
		}
	}
	return tally
}

func (t *Task) jobs() Cell { return slices.Concat(t.Cells...) }

// Disagree says that two arms have different rates on the task. An arm that was not measured disagrees with none.
func (t *Task) Disagree() bool {
	var rates []float64
	for _, cell := range t.Cells {
		if tally := cell.tally(); tally.Measured() > 0 {
			rates = append(rates, tally.Rate())
		}
	}
	return len(slices.Compact(rates)) > 1
}

// Unmeasured says that one of the task's jobs has no result.
func (t *Task) Unmeasured() bool { return t.jobs().tally().NotMeasured > 0 }

// ClaimedNotPassed says that it holds for one of the task's jobs.
func (t *Task) ClaimedNotPassed() bool { return slices.ContainsFunc(t.jobs(), (*Job).ClaimedNotPassed) }

func (g *Group) keys() []string {
	var keys []string
	for _, value := range g.jobs[0].values {
		keys = append(keys, value.Key)
	}
	return keys
}

// checkKey refuses a --by that no group's matrix has.
func checkKey(groups []*Group, by string) error {
	var keys []string
	for _, group := range groups {
		keys = append(keys, group.keys()...)
	}
	slices.Sort(keys)
	switch {
	case by == "" || slices.Contains(keys, by):
		return nil
	case len(keys) == 0:
		return wrongCall("--by %s: this run has no matrix, so it has nothing to compare; leave --by out", plain.Line(by))
	}
	return wrongCall("--by %s: no matrix of this run has that key; use one of: %s", plain.Line(by), plain.Line(strings.Join(slices.Compact(keys), ", ")))
}

// layOut sorts the jobs into tasks and arms, both in the matrix's order.
func (g *Group) layOut(by string) {
	for _, key := range g.keys() {
		if key == cmp.Or(by, defaultKey) {
			g.By = key
		} else {
			g.TaskKeys = append(g.TaskKeys, key)
		}
	}
	columns := map[string]int{}
	for _, job := range g.jobs {
		job.Arm, _ = g.place(job)
		if _, seen := columns[job.Arm]; !seen {
			columns[job.Arm] = len(g.Arms)
			g.Arms = append(g.Arms, Arm{Group: g.ID, Name: job.Arm})
		}
	}
	rows := map[string]*Task{}
	for _, job := range g.jobs {
		_, names := g.place(job)
		identity := fmt.Sprintf("%q", names) // a name may hold the separator
		task := rows[identity]
		if task == nil {
			task = &Task{Name: cmp.Or(strings.Join(names, " / "), g.ID), Cells: make([]Cell, len(g.Arms))}
			rows[identity], g.Tasks = task, append(g.Tasks, task)
		}
		job.Task = task.Name
		task.Cells[columns[job.Arm]] = append(task.Cells[columns[job.Arm]], job)
	}
}

// place gives a job's arm and the values that make up its task.
func (g *Group) place(job *Job) (arm string, task []string) {
	arm = g.ID
	for _, value := range job.values {
		if value.Key == g.By {
			arm = value.Name
		} else {
			task = append(task, value.Name)
		}
	}
	return arm, task
}
