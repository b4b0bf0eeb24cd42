package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// scoring turns a draw from 0 to 1 into a score.
type scoring struct {
	name  string
	mean  float64
	score func(draw float64) float64
}

// mostly scores usual, and odd with some chance. Rare scores far from the rest are what a t interval misses.
func mostly(name string, usual, odd, chance float64) scoring {
	return scoring{name, usual + chance*(odd-usual), func(draw float64) float64 {
		if draw < chance {
			return odd
		}
		return usual
	}}
}

var scorings = []scoring{
	{"even", 0.5, func(draw float64) float64 { return draw }},
	{"near 0", 1.0 / 9, func(draw float64) float64 { return math.Pow(draw, 8) }},
	{"near 1", 8.0 / 9, func(draw float64) float64 { return 1 - math.Pow(draw, 8) }},
	{"quarters", 0.5, func(draw float64) float64 { return math.Floor(draw*5) / 4 }},
	{"0, 1 and some between", 0.5, func(draw float64) float64 { return min(max(draw*5-2, 0), 1) }},
	mostly("0.9, seldom 0", 0.9, 0, 0.05),
	mostly("0.1, seldom 1", 0.1, 1, 0.02),
	mostly("0, seldom 0.95", 0, 0.95, 0.017),
	mostly("0.02 or 0.98", 0.02, 0.98, 0.3),
}

func TestMeanScoreCoverage(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	var ofMeans, ofDifferences []float64
	for i, scored := range scorings {
		other := scorings[(i+1)%len(scorings)]
		for _, size := range []int{4, 10, 50, 200} {
			var means, differences float64
			for range trials {
				baseline, arm := make([]Task, size), make([]Task, size)
				for task := range arm {
					baseline[task], arm[task] = make(Task, 1), make(Task, 1)
					draw := random.Float64()
					arm[task][0].Add(scored.score(draw))
					if task%2 == 0 { // the arms agree on how hard the other tasks are
						draw = random.Float64()
					}
					baseline[task][0].Add(other.score(draw))
				}
				means += covers(Estimate(arm).Interval, scored.mean) / trials
				differences += covers(Compare(baseline, arm, 1).Interval, scored.mean-other.mean) / trials
			}
			if min(means, differences) < 0.92 {
				t.Errorf("%s, %d tasks: covered %.3f of means, %.3f of differences", scored.name, size, means, differences)
			}
			ofMeans, ofDifferences = append(ofMeans, means), append(ofDifferences, differences)
		}
	}
	for name, coverages := range map[string][]float64{"mean scores": ofMeans, "differences": ofDifferences} {
		mean := stat.Mean(coverages, nil)
		t.Logf("%s, %d settings: least coverage %.3f, mean %.3f", name, len(coverages), slices.Min(coverages), mean)
		if mean < 0.95 || mean > 0.995 {
			t.Errorf("%s: mean coverage is %.3f", name, mean)
		}
	}
}

func covers(interval Interval, truth float64) float64 {
	if interval.Low <= truth && truth <= interval.High {
		return 1
	}
	return 0
}
