package report

import (
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/runs"
)

// Group is one group of a plan, as a grid of tasks by arms.
type Group struct {
	ID string
	// By is the matrix key that names the arms, and is empty if all jobs are one arm.
	By string
	// TaskKey names the tasks. Any other key with several values is among VariantKeys.
	TaskKey     string
	VariantKeys []string
	Repeats     int
	// Scored says that some score is neither 0 nor 1.
	Scored          bool
	WithoutEpisodes bool

	Rows        []*Row
	Arms        []Arm
	Comparisons []Comparison
	Causes      []Cause
	Slices      []Slice
	// Against is nil unless the group is compared with a baseline run.
	Against *Against

	armNames []string
	tasks    [][]*Row
	jobs     []*Job
	byKey    map[string]*Job
}

// Row is the jobs that agree on every matrix key but the one compared: a task, or one variant of it.
type Row struct {
	Name string
	// Cells has an entry for each of the group's arms.
	Cells []Cell
	// Instruction is the start of its first episode's.
	Instruction string
	// Slice is the task's value of the field that the group is split by.
	Slice string

	// fields are the task's, as text.
	fields   map[string]string
	baseline []*Job
}

func (r *Row) jobs() Cell { return slices.Concat(r.Cells...) }

// Disagree says that two arms have different rates in the row. An arm that was not measured disagrees with none.
func (r *Row) Disagree() bool {
	var rates []float64
	for _, cell := range r.Cells {
		if rate := cell.mean(passes); rate != nil {
			rates = append(rates, *rate)
		}
	}
	return len(slices.Compact(rates)) > 1
}

// Title is the name of a task that has both an id and a name.
func (r *Row) Title() string {
	if r.fields["id"] == "" {
		return ""
	}
	return r.fields["name"]
}

// instructions lists what the row's episodes were told or, if it has none, what the task says.
func (r *Row) instructions() (all []string) {
	for _, job := range r.jobs() {
		all = append(all, job.instructions...)
	}
	return append(all, r.fields["instruction"])
}

// Words is what a search looks through: each word of the row's names and instructions, once.
func (r *Row) Words() string {
	words := strings.Fields(strings.Join(append(r.instructions(), r.Name, r.Title(), r.Slice), " "))
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
}

// Cell is the repeats of one task on one arm.
type Cell []*Job

// Tally counts jobs.
type Tally struct {
	Passed      int `json:"passed"`
	NotPassed   int `json:"not_passed"`
	NotMeasured int `json:"not_measured"`
}

func (c Cell) tally() Tally {
	with := func(outcome runs.Outcome) int { return c.count(func(job *Job) bool { return job.Outcome == outcome }) }
	return Tally{with(runs.Passed), with(runs.NotPassed), with(runs.NotMeasured)}
}

func (c Cell) count(holds func(*Job) bool) (n int) {
	for _, job := range c {
		if holds(job) {
			n++
		}
	}
	return n
}

func (c Cell) measured() Cell {
	return slices.DeleteFunc(slices.Clone(c), func(job *Job) bool { return job.Outcome == runs.NotMeasured })
}

// mean is nil if no job was measured.
func (c Cell) mean(result measure) *float64 {
	measured, total := c.measured(), 0.0
	if len(measured) == 0 {
		return nil
	}
	for _, job := range measured {
		total += result(job)
	}
	return new(total / float64(len(measured)))
}
