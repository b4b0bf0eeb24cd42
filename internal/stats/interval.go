// Package stats estimates pass rates, mean scores and their paired differences, with the task as the unit:
// however often a task is repeated or varied, it gives one score. Start at task.go.
package stats

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Interval is a closed range.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// scoreInterval bounds the mean of scores that can lie anywhere in scale. It holds each mean that a
// score test accepts, taking the variance from the likeliest distribution on scale that has that mean.
//
// For scores of 0 and 1 this is Wilson's interval, and for scores of -1, 0 and 1 it is Tango's. A t
// interval or a bootstrap would shrink to a point when all scores agree; this allows for tasks unseen.
func scoreInterval(scores []float64, scale Interval, confidence float64) Interval {
	if len(scores) == 0 {
		return scale
	}
	z := distuv.UnitNormal.Quantile((1 + confidence) / 2)
	return Interval{Low: scoreLimit(scores, scale.Low, z), High: scoreLimit(scores, scale.High, z)}
}

// scoreLimit finds the last mean that the test accepts on the way from the scores' own to edge.
func scoreLimit(scores []float64, edge, z float64) float64 {
	mean := stat.Mean(scores, nil)
	inside, outside := mean, edge
	for range 32 {
		if middle := (inside + outside) / 2; rejects(scores, mean, middle, edge, z) {
			outside = middle
		} else {
			inside = middle
		}
	}
	return outside
}

// rejects is the score test of a candidate between mean and edge.
//
// The likeliest distribution with the candidate as its mean weighs each score x by 1/(1+t(x-candidate)),
// and gives any weight left over to edge. Its variance is (mean-candidate)/t, so the test's statistic is
// n·t·(mean-candidate). That passes z² when the likeliest tilt t lies beyond the critical one: when the
// critical tilt is a possible one, and the likelihood still rises there.
func rejects(scores []float64, mean, candidate, edge, z float64) bool {
	if candidate == mean {
		return false
	}
	critical := z * z / (float64(len(scores)) * (mean - candidate))
	if 1+critical*(edge-candidate) <= 0 {
		return false
	}
	slope := 0.0
	for _, score := range scores {
		slope += (score - candidate) / (1 + critical*(score-candidate))
	}
	return slope*critical > 0
}

// fewTasks is the most passes, or failures, for which a score interval is too short on one side.
const fewTasks = 3

// rateInterval is scoreInterval for pass rates. Alone, that covers a rate of 1.7% over ten tasks only
// 84% of the time, so with few passes or few failures the exact one-sided binomial limit widens it.
func rateInterval(rates []float64, confidence float64) Interval {
	interval := scoreInterval(rates, Interval{0, 1}, confidence)
	tasks, passes := float64(len(rates)), floats.Sum(rates)
	exact := func(count float64) float64 {
		return distuv.Beta{Alpha: count, Beta: tasks - count + 1}.Quantile(1 - confidence)
	}
	if passes > 0 && passes <= fewTasks {
		interval.Low = min(interval.Low, exact(passes))
	}
	if failures := tasks - passes; failures > 0 && failures <= fewTasks {
		interval.High = max(interval.High, 1-exact(failures))
	}
	return interval
}
