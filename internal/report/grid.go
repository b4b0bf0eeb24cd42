package report

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/internal/stats"
)

// Group is one group of a plan, as a grid of tasks by arms.
type Group struct {
	ID string
	// By is the matrix key that names the arms, and is empty if all jobs are one arm.
	By string
	// TaskKey names the tasks. Any other key with several values is among VariantKeys.
	TaskKey         string
	VariantKeys     []string
	WithoutEpisodes bool
	Rows            []*Row
	Arms            []Arm
	Comparisons     []Comparison

	tasks [][]*Row
	jobs  []*Job
	byKey map[string]*Job
}

// Unmeasured counts the jobs that have no result.
func (g *Group) Unmeasured() int { return Cell(g.jobs).tally().NotMeasured }

// Row is the jobs that agree on every matrix key but the one compared: a task, or one variant of it.
type Row struct {
	Name string
	// Cells has an entry for each of the group's arms.
	Cells []Cell
	// Number names the row on the page. Instruction is its first episode's, and is set when the page is written.
	Number      int
	Instruction string

	baseline []*Job
}

// Cell is the repeats of one task on one arm.
type Cell []*Job

func (c Cell) tally() (tally stats.Tally) {
	for _, job := range c {
		switch job.Outcome {
		case runs.Passed:
			tally.Passed++
		case runs.NotPassed:
			tally.NotPassed++
		case runs.NotMeasured:
			tally.NotMeasured++
		}
	}
	return tally
}

func (r *Row) jobs() Cell { return slices.Concat(r.Cells...) }

// Disagree says that two arms have different rates in the row. An arm that was not measured disagrees with none.
func (r *Row) Disagree() bool {
	var rates []float64
	for _, cell := range r.Cells {
		if tally := cell.tally(); tally.Measured() > 0 {
			rates = append(rates, tally.Rate())
		}
	}
	return len(slices.Compact(rates)) > 1
}

// Unmeasured says that one of the row's jobs has no result.
func (r *Row) Unmeasured() bool { return r.jobs().tally().NotMeasured > 0 }

// ClaimedNotPassed says that it holds for one of the row's jobs.
func (r *Row) ClaimedNotPassed() bool { return slices.ContainsFunc(r.jobs(), (*Job).ClaimedNotPassed) }
