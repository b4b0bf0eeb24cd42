package stats

import "gonum.org/v1/gonum/floats"

// Verdict is what the data show about two arms.
type Verdict string

// The verdicts. A difference that is real but within the margin is Equivalent.
const (
	Different    Verdict = "different"
	Equivalent   Verdict = "equivalent"
	Inconclusive Verdict = "inconclusive"
)

// Difference is one arm's mean result less a baseline's, task by task.
type Difference struct {
	// Tasks counts those measured on both arms. The three means are over them, and nil if there are none.
	Tasks        int      `json:"tasks_paired"`
	ArmMean      *float64 `json:"arm_on_paired"`
	BaselineMean *float64 `json:"baseline_on_paired"`
	Difference   *float64 `json:"difference"`
	Interval     Interval `json:"interval"`
	Confidence   float64  `json:"confidence"`
	// WithUnmeasured is Interval, widened to what it could be if no job were unknown.
	WithUnmeasured Interval `json:"interval_with_unmeasured"`
}

// Compare pairs the same tasks on two arms. It is one of so many comparisons, which share one chance of error.
func Compare(baseline, arm []Task, comparisons int) Difference {
	plannedBefore, planned := shared(baseline, arm, Repeats.isPlanned)
	worst := less(means(planned, Repeats.worst), means(plannedBefore, Repeats.best))
	best := less(means(planned, Repeats.best), means(plannedBefore, Repeats.worst))

	measuredBefore, measured := shared(baseline, arm, Repeats.isMeasured)
	before, after := means(measuredBefore, Repeats.mean), means(measured, Repeats.mean)
	paired := less(after, before)

	confidence := 1 - (1-Confidence)/float64(comparisons)
	scale := Interval{-1, 1}
	interval := scoreInterval(paired, scale, confidence)
	return Difference{
		Tasks: len(paired), ArmMean: meanOf(after), BaselineMean: meanOf(before), Difference: meanOf(paired),
		Interval: interval, Confidence: confidence,
		WithUnmeasured: Interval{
			Low:  min(interval.Low, scoreInterval(worst, scale, confidence).Low),
			High: max(interval.High, scoreInterval(best, scale, confidence).High),
		},
	}
}

// Verdict rests on WithUnmeasured, and so stands however the unknown jobs would have ended.
// Jobs are not lost at random: a long, failing episode is the likeliest to run out of budget.
func (d Difference) Verdict(margin float64) Verdict { return d.WithUnmeasured.Verdict(margin) }

// shared keeps the variants of which something holds on both arms.
func shared(baseline, arm []Task, holds func(Repeats) bool) (ofBaseline, ofArm []Task) {
	ofBaseline, ofArm = make([]Task, len(arm)), make([]Task, len(arm))
	for task := range arm {
		for i, variant := range arm[task] {
			if other := baseline[task][i]; holds(variant) && holds(other) {
				ofBaseline[task], ofArm[task] = append(ofBaseline[task], other), append(ofArm[task], variant)
			}
		}
	}
	return ofBaseline, ofArm
}

func less(these, those []float64) []float64 {
	return floats.SubTo(make([]float64, len(these)), these, those)
}

// Verdict reads an interval of a difference.
func (i Interval) Verdict(margin float64) Verdict {
	switch {
	case -margin < i.Low && i.High < margin:
		return Equivalent
	case i.Low > 0 || i.High < 0:
		return Different
	}
	return Inconclusive
}
