package stats

import "math"

// Confidence is how often an interval is meant to hold the truth.
const Confidence = 0.95

// Rate is the mean result of one arm: its pass rate, or its mean score.
type Rate struct {
	// Tasks counts those with a measured job. PassRate is the mean of their results, and nil if there are none.
	Tasks    int      `json:"tasks_measured"`
	PassRate *float64 `json:"pass_rate"`
	Interval Interval `json:"interval"`
	// WorstCase and BestCase are the mean over all tasks, had every unknown job given 0 and had every one given 1.
	WorstCase float64 `json:"worst_case"`
	BestCase  float64 `json:"best_case"`
}

// Estimate gives an arm's mean result from its tasks.
func Estimate(tasks []Task) Rate {
	results := means(only(tasks, Repeats.isMeasured), Repeats.mean)
	rate := Rate{
		Tasks: len(results), PassRate: meanOf(results), Interval: rateInterval(results, Confidence), BestCase: 1,
	}
	planned := only(tasks, Repeats.isPlanned)
	if worst := meanOf(means(planned, Repeats.worst)); worst != nil {
		rate.WorstCase, rate.BestCase = *worst, *meanOf(means(planned, Repeats.best))
	}
	return rate
}

// Steadiness says how many tasks passed in every repeat, and in any.
type Steadiness struct {
	// Tasks counts those with every repeat measured: fewer repeats would pass always more often.
	// The shares are of these, and nil if there are none.
	Tasks       int      `json:"tasks_fully_measured"`
	Always      *float64 `json:"passed_always"`
	AtLeastOnce *float64 `json:"passed_at_least_once"`
}

// SteadinessOf takes tasks whose results are passes.
func SteadinessOf(tasks []Task) Steadiness {
	whole := only(tasks, func(r Repeats) bool { return r.isPlanned() && r.measured.count == r.jobs })
	always := means(whole, func(r Repeats) float64 { return math.Floor(r.mean()) })
	once := means(whole, func(r Repeats) float64 { return math.Ceil(r.mean()) })
	return Steadiness{Tasks: len(always), Always: meanOf(always), AtLeastOnce: meanOf(once)}
}
