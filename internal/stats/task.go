package stats

import (
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Repeats sums up the jobs of one variant of a task on one arm. A job's result is from 0 to 1: a pass, or a score.
type Repeats struct {
	jobs int
	// measured has every result. firstTries leaves out those of jobs that got a second try.
	measured, firstTries sum
}

type sum struct {
	count int
	total float64
}

func (s sum) plus(result float64) sum { return sum{s.count + 1, s.total + result} }

// Add counts a job with a result.
func (r *Repeats) Add(result float64) {
	r.AddSecondTry(result)
	r.firstTries = r.firstTries.plus(result)
}

// AddSecondTry counts a job whose result came after an attempt that the model had begun was lost.
// What the model did may be why it was lost, so the worst and best cases take the job as unknown.
func (r *Repeats) AddSecondTry(result float64) {
	r.jobs++
	r.measured = r.measured.plus(result)
}

// AddUnmeasured counts a job with no result.
func (r *Repeats) AddUnmeasured() { r.jobs++ }

func (r Repeats) isPlanned() bool  { return r.jobs > 0 }
func (r Repeats) isMeasured() bool { return r.measured.count > 0 }

func (r Repeats) mean() float64  { return r.measured.total / float64(r.measured.count) }
func (r Repeats) worst() float64 { return r.firstTries.total / float64(r.jobs) }
func (r Repeats) best() float64 {
	return (r.firstTries.total + float64(r.jobs-r.firstTries.count)) / float64(r.jobs)
}

// Task is one task on one arm: the repeats of each variant, such as each language that it is set in.
// Most tasks have one variant. Its result is the mean over them, since they are not independent.
// A variant with no job, which the plan excluded, counts for nothing.
type Task []Repeats

func (t Task) only(keep func(Repeats) bool) Task {
	return slices.DeleteFunc(slices.Clone(t), func(variant Repeats) bool { return !keep(variant) })
}

// means gives the mean over its variants of each task that has any.
func means(tasks []Task, of func(Repeats) float64) (results []float64) {
	for _, task := range tasks {
		total := 0.0
		for _, variant := range task {
			total += of(variant)
		}
		if len(task) > 0 {
			results = append(results, total/float64(len(task)))
		}
	}
	return results
}

// only keeps some variants of each task.
func only(tasks []Task, keep func(Repeats) bool) (kept []Task) {
	for _, task := range tasks {
		kept = append(kept, task.only(keep))
	}
	return kept
}

func meanOf(results []float64) *float64 {
	if len(results) == 0 {
		return nil
	}
	return new(stat.Mean(results, nil))
}
