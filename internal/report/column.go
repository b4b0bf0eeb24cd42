package report

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/internal/stats"
)

// column is one arm's jobs, by task and then by variant. A cell that the plan excluded is empty.
type column [][]Cell

func columnOf(tasks [][]*Row, cellOf func(*Row) Cell) column {
	c := make(column, len(tasks))
	for i, rows := range tasks {
		for _, row := range rows {
			c[i] = append(c[i], cellOf(row))
		}
	}
	return c
}

// onArm picks the cells of the arm at an index.
func onArm(index int) func(*Row) Cell { return func(row *Row) Cell { return row.Cells[index] } }

func (c column) jobs() Cell { return slices.Concat(slices.Concat(c...)...) }

// measure gives the result, from 0 to 1, of a job that was measured.
type measure func(*Job) float64

func passes(job *Job) float64 { return builtin.ScoreOf(job.Outcome == runs.Passed) }
func scores(job *Job) float64 { return *job.Score }

// passesWithoutLimits supposes the best of every job that a limit of ours ended.
func passesWithoutLimits(job *Job) float64 { return max(passes(job), builtin.ScoreOf(job.Limited())) }

func (c column) tasks(result measure) []stats.Task {
	tasks := make([]stats.Task, len(c))
	for i, cells := range c {
		tasks[i] = make(stats.Task, len(cells))
		for variant, cell := range cells {
			repeats := &tasks[i][variant]
			for _, job := range cell {
				switch {
				case job.Outcome == runs.NotMeasured:
					repeats.AddUnmeasured()
				case job.SecondTry:
					repeats.AddSecondTry(result(job))
				default:
					repeats.Add(result(job))
				}
			}
		}
	}
	return tasks
}
