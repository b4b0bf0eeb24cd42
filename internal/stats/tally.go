package stats

import (
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Confidence is how often an interval is meant to hold the truth.
const Confidence = 0.95

// Tally counts jobs.
type Tally struct {
	Passed      int `json:"passed"`
	NotPassed   int `json:"not_passed"`
	NotMeasured int `json:"not_measured"`
}

// Measured is the number of jobs with a result.
func (t Tally) Measured() int { return t.Passed + t.NotPassed }

// Jobs is the number of all jobs.
func (t Tally) Jobs() int { return t.Measured() + t.NotMeasured }

// Rate is the share of the measured jobs that passed. There must be one.
func (t Tally) Rate() float64 { return float64(t.Passed) / float64(t.Measured()) }

func (t Tally) worst() float64 { return float64(t.Passed) / float64(t.Jobs()) }
func (t Tally) best() float64  { return float64(t.Passed+t.NotMeasured) / float64(t.Jobs()) }

// Task is one task on one arm: a tally of the repeats of each variant, such as each language that it is
// set in. Most tasks have one variant. Its score is the mean over them, since they are not independent.
type Task []Tally

func (t Task) worst() float64 { return t.mean(Tally.worst) }
func (t Task) best() float64  { return t.mean(Tally.best) }

func (t Task) mean(score func(Tally) float64) (sum float64) {
	for _, variant := range t {
		sum += score(variant)
	}
	return sum / float64(len(t))
}

// Rate is the pass rate of one arm.
type Rate struct {
	// Tasks counts those with a measured job. PassRate is the mean of their rates, and nil if there are none.
	Tasks    int      `json:"tasks_measured"`
	PassRate *float64 `json:"pass_rate"`
	Interval Interval `json:"interval"`
	// WorstCase and BestCase are the rate over all tasks, had no unmeasured job passed and had every one.
	WorstCase float64 `json:"worst_case"`
	BestCase  float64 `json:"best_case"`
}

// Estimate gives an arm's pass rate from its tasks. There must be a task, and each variant must have a job.
func Estimate(tasks []Task) Rate {
	var rates, worst, best []float64
	for _, task := range tasks {
		if measured := slices.DeleteFunc(slices.Clone(task), func(t Tally) bool { return t.Measured() == 0 }); len(measured) > 0 {
			rates = append(rates, measured.mean(Tally.Rate))
		}
		worst, best = append(worst, task.worst()), append(best, task.best())
	}
	return Rate{
		Tasks: len(rates), PassRate: meanOf(rates), Interval: rateInterval(rates, Confidence),
		WorstCase: stat.Mean(worst, nil), BestCase: stat.Mean(best, nil),
	}
}

func meanOf(scores []float64) *float64 {
	if len(scores) == 0 {
		return nil
	}
	return new(stat.Mean(scores, nil))
}
