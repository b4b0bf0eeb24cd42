package stats

// Verdict is what the data show about two arms.
type Verdict string

// The verdicts. A difference that is real but within the margin is Equivalent.
const (
	Different    Verdict = "different"
	Equivalent   Verdict = "equivalent"
	Inconclusive Verdict = "inconclusive"
)

// Difference is one arm's pass rate less a baseline's, task by task.
type Difference struct {
	// Tasks counts those measured on both arms. Difference is their mean, and nil if there are none.
	Tasks      int      `json:"tasks_paired"`
	Difference *float64 `json:"difference"`
	Interval   Interval `json:"interval"`
	Confidence float64  `json:"confidence"`
	// WithUnmeasured is Interval, widened to what it could be if every job had been measured.
	WithUnmeasured Interval `json:"interval_with_unmeasured"`
	Verdict        Verdict  `json:"verdict"`
}

// Compare pairs the same tasks on two arms. It is one of so many comparisons, which share one chance of error.
//
// Jobs are not lost at random: a long, failing episode is the likeliest to run out of budget. So
// the verdict rests on WithUnmeasured, and stands however the unmeasured jobs would have ended.
func Compare(baseline, arm []Task, margin float64, comparisons int) Difference {
	var paired, worst, best []float64
	for i, task := range arm {
		if difference := task.less(baseline[i]); difference != nil {
			paired = append(paired, *difference)
		}
		worst = append(worst, task.worst()-baseline[i].best())
		best = append(best, task.best()-baseline[i].worst())
	}
	confidence := 1 - (1-Confidence)/float64(comparisons)
	scale := Interval{-1, 1}
	interval := scoreInterval(paired, scale, confidence)
	widened := Interval{
		Low:  min(interval.Low, scoreInterval(worst, scale, confidence).Low),
		High: max(interval.High, scoreInterval(best, scale, confidence).High),
	}
	return Difference{
		Tasks: len(paired), Difference: meanOf(paired), Interval: interval, Confidence: confidence,
		WithUnmeasured: widened, Verdict: widened.Verdict(margin),
	}
}

// less is the mean difference over the variants that were measured on both arms, or nil if there are none.
func (t Task) less(baseline Task) *float64 {
	var differences []float64
	for i, variant := range t {
		if variant.Measured() > 0 && baseline[i].Measured() > 0 {
			differences = append(differences, variant.Rate()-baseline[i].Rate())
		}
	}
	return meanOf(differences)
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
