package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const trials = 1000

// world draws tasks. Their chances of passing average the arm's rate; correlation is that between a task's repeats.
type world struct {
	tasks       int
	repeats     [2]int // fewest and most
	correlation float64
	random      *rand.Rand
}

func worlds() (all []world) {
	for _, tasks := range []int{10, 50} {
		for _, w := range []world{
			{repeats: [2]int{1, 1}, correlation: 0.5},
			{repeats: [2]int{3, 3}, correlation: 0},
			{repeats: [2]int{3, 3}, correlation: 0.5},
			{repeats: [2]int{1, 8}, correlation: 0.5},
			{repeats: [2]int{5, 5}, correlation: 1},
		} {
			w.tasks, w.random = tasks, rand.New(rand.NewPCG(1, uint64(len(all))))
			all = append(all, w)
		}
	}
	return all
}

func (w world) String() string {
	return fmt.Sprintf("%d tasks, %d to %d repeats, correlation %v", w.tasks, w.repeats[0], w.repeats[1], w.correlation)
}

// play repeats a task whose difficulty, from 0 to 1, decides some repeats; luck decides the rest.
func (w world) play(difficulty, rate float64) (tally Tally) {
	for range w.repeats[0] + w.random.IntN(w.repeats[1]-w.repeats[0]+1) {
		draw := w.random.Float64()
		if w.random.Float64() < math.Sqrt(w.correlation) {
			draw = difficulty
		}
		if draw < rate {
			tally.Passed++
		} else {
			tally.NotPassed++
		}
	}
	return tally
}

// checkCoverage wants the truth covered, by intervals little wider than those of someone who knew the
// estimate's true spread, once tasks unseen are allowed for: up to z²/tasks on each side.
// Ten tasks have few possible results, so coverage moves in steps of several points; simulation adds one or two.
func checkCoverage(t *testing.T, w world, truth float64, draw func() (float64, Interval)) float64 {
	t.Helper()
	var covered, width float64
	var estimates []float64
	for range trials {
		estimate, interval := draw()
		if interval.Low <= truth && truth <= interval.High {
			covered++
		}
		width += (interval.High - interval.Low) / trials
		estimates = append(estimates, estimate)
	}
	ideal := 2 * 1.96 * stat.StdDev(estimates, nil)
	coverage := covered / trials
	t.Logf("%v, truth %.2f: covered %.3f, width %.3f, ideal %.3f", w, truth, coverage, width, ideal)
	if coverage < 0.9 || width > 1.1*math.Hypot(ideal, 2*1.96*1.96/float64(w.tasks)) {
		t.Errorf("%v, truth %.2f: covered %.3f with width %.3f, where the ideal is %.3f", w, truth, coverage, width, ideal)
	}
	return coverage
}

func checkTypical(t *testing.T, coverages []float64) {
	t.Helper()
	mean := stat.Mean(coverages, nil)
	t.Logf("coverage: least %.3f, mean %.3f, most %.3f", slices.Min(coverages), mean, slices.Max(coverages))
	if mean < 0.945 || mean > 0.985 {
		t.Errorf("mean coverage is %.3f", mean)
	}
}

func TestRateCoverage(t *testing.T) {
	var coverages []float64
	for _, w := range worlds() {
		for _, rate := range []float64{0.015, 0.05, 0.3, 0.5, 0.9, 0.98} {
			coverages = append(coverages, checkCoverage(t, w, rate, func() (float64, Interval) {
				tasks := make([]Tally, w.tasks)
				for i := range tasks {
					tasks[i] = w.play(w.random.Float64(), rate)
				}
				got := rateOf(tasks)
				return *got.PassRate, got.Interval
			}))
		}
	}
	checkTypical(t, coverages)
}

func TestDifferenceCoverage(t *testing.T) {
	var coverages []float64
	for _, w := range worlds() {
		for _, rates := range [][2]float64{{0.5, 0.5}, {0.4, 0.6}, {0.02, 0.1}, {0.98, 0.9}, {0.1, 0.9}} {
			coverages = append(coverages, checkCoverage(t, w, rates[1]-rates[0], func() (float64, Interval) {
				baseline, arm := make([]Tally, w.tasks), make([]Tally, w.tasks)
				for i := range arm {
					difficulty := w.random.Float64()
					baseline[i], arm[i] = w.play(difficulty, rates[0]), w.play(difficulty, rates[1])
				}
				got := compare(baseline, arm, 1)
				return *got.Difference, got.Interval
			}))
		}
	}
	checkTypical(t, coverages)
}

// With one repeat the coverage is a sum of binomial terms, so no rate can hide between the simulated ones.
func TestExactCoverageAtEveryRate(t *testing.T) {
	for _, tasks := range []int{10, 20, 47, 200} {
		intervals := make([]Interval, tasks+1)
		for passed := range intervals {
			intervals[passed] = rateOf(slices.Concat(times(passed, pass), times(tasks-passed, fail))).Interval
		}
		least := 1.0
		for rate := 0.0005; rate < 1; rate += 0.001 {
			coverage := 0.0
			for passed, interval := range intervals {
				if interval.Low <= rate && rate <= interval.High {
					coverage += distuv.Binomial{N: float64(tasks), P: rate}.Prob(float64(passed))
				}
			}
			least = min(least, coverage)
		}
		t.Logf("%d tasks: least coverage %.3f", tasks, least)
		if least < 0.915 {
			t.Errorf("%d tasks: coverage falls to %.3f", tasks, least)
		}
	}
}

// Two arms are the same, but one loses half of its failing episodes, as a budget would lose the long ones.
func TestLosingFailuresMakesNoDifference(t *testing.T) {
	w := world{tasks: 100, repeats: [2]int{1, 1}, random: rand.New(rand.NewPCG(2, 0))}
	var naive, guarded int
	for range trials {
		baseline, arm := make([]Tally, w.tasks), make([]Tally, w.tasks)
		for i := range arm {
			baseline[i], arm[i] = w.play(0, 0.5), w.play(0, 0.5)
			if arm[i] == fail && w.random.IntN(2) == 0 {
				arm[i] = missing
			}
		}
		got := compare(baseline, arm, 1)
		if got.Interval.Verdict(0.05) == Different {
			naive++
		}
		if got.Verdict(0.05) == Different {
			guarded++
		}
	}
	t.Logf("called different in %d of %d trials; the measured jobs alone would say so in %d", guarded, trials, naive)
	if guarded > trials/20 || naive < trials/3 {
		t.Fail()
	}
}

func TestWithUnmeasuredHoldsTheIntervalOfTheWholeRun(t *testing.T) {
	for _, w := range worlds() {
		for range 100 {
			var whole, known [2][]Tally
			for arm := range whole {
				rate := w.random.Float64()
				for range w.tasks {
					task := w.play(w.random.Float64(), rate)
					whole[arm] = append(whole[arm], task)
					if w.random.IntN(10) == 0 {
						passed, notPassed := w.random.IntN(task.Passed+1), w.random.IntN(task.NotPassed+1)
						task = Tally{passed, notPassed, task.Jobs() - passed - notPassed}
					}
					known[arm] = append(known[arm], task)
				}
			}
			got, want := compare(known[0], known[1], 1).WithUnmeasured, compare(whole[0], whole[1], 1).Interval
			if got.Low > want.Low+1e-8 || got.High < want.High-1e-8 {
				t.Fatalf("%v: %v does not hold %v", w, got, want)
			}
		}
	}
}
