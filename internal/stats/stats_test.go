package stats

import (
	"math"
	"slices"
	"testing"
)

// Tally is the repeats of a variant, as the tests write them.
type Tally struct{ Passed, NotPassed, NotMeasured int }

func (t Tally) Jobs() int { return t.Passed + t.NotPassed + t.NotMeasured }

func (t Tally) repeats() (r Repeats) {
	for i := range t.Jobs() {
		switch {
		case i < t.Passed:
			r.Add(1)
		case i < t.Passed+t.NotPassed:
			r.Add(0)
		default:
			r.AddUnmeasured()
		}
	}
	return r
}

var (
	pass    = Tally{Passed: 1}
	fail    = Tally{NotPassed: 1}
	missing = Tally{NotMeasured: 1}
)

func times(n int, task Tally) []Tally { return slices.Repeat([]Tally{task}, n) }

// table lays out tasks that passed on both arms, on the arm alone, on the baseline alone and on neither.
func table(both, armOnly, baselineOnly, neither int) (baseline, arm []Tally) {
	return slices.Concat(times(both, pass), times(armOnly, fail), times(baselineOnly, pass), times(neither, fail)),
		slices.Concat(times(both+armOnly, pass), times(baselineOnly+neither, fail))
}

func near(a, b Interval, digits int) bool {
	tolerance := 0.5 * math.Pow10(-digits)
	return math.Abs(a.Low-b.Low) <= tolerance && math.Abs(a.High-b.High) <= tolerance
}

// The published values here and below are those in the test suites of two R packages, ratesci
// (tests/testthat/test3.R) and contingencytables (tests/testthat/test-ch2.R, test-ch8.R), under the names that they give.
func TestRateMatchesPublishedWilsonIntervals(t *testing.T) {
	for source, c := range map[string]struct {
		passed, tasks int
		want          Interval
	}{
		"Newcombe, 15 of 148": {15, 148, Interval{0.0624, 0.1605}},
		"Newcombe, 0 of 20":   {0, 20, Interval{0, 0.1611}},
		// Wilson's lower limit is 0.0061; with one pass the exact limit, 1-0.95^(1/29), takes its place.
		"Newcombe, 1 of 29": {1, 29, Interval{1 - math.Pow(0.95, 1.0/29), 0.1718}},
		// Likewise Wilson's upper limit is 0.9341; at 0.9469, three failures or more in 16 have a chance of 5%.
		"Ligarden 2010": {13, 16, Interval{0.5699, 0.9469}},
	} {
		got := rateOf(slices.Concat(times(c.passed, pass), times(c.tasks-c.passed, fail)))
		if !near(got.Interval, c.want, 4) {
			t.Errorf("%s: got %.4f, want %.4f", source, got.Interval, c.want)
		}
	}
}

func TestDifferenceMatchesPublishedTangoIntervals(t *testing.T) {
	for source, c := range map[string]struct {
		cells  [4]int
		want   Interval
		digits int
	}{
		"Tango 1998, table VII": {[4]int{4, 9, 3, 16}, Interval{-0.027, 0.390}, 3},
		"Bentur 2009":           {[4]int{1, 1, 7, 12}, Interval{-0.517, -0.026}, 3},
		"Cavo 2012":             {[4]int{59, 6, 16, 80}, Interval{-0.1240, -0.0054}, 4},
		"three pairs, one way":  {[4]int{0, 3, 0, 0}, Interval{-0.1230, 1}, 4},
	} {
		baseline, arm := table(c.cells[0], c.cells[1], c.cells[2], c.cells[3])
		if got := compare(baseline, arm, 1); !near(got.Interval, c.want, c.digits) {
			t.Errorf("%s: got %.4f, want %.4f", source, got.Interval, c.want)
		}
	}
}

func TestRepeatsThatAgreeAddNothing(t *testing.T) {
	baseline, arm := table(5, 3, 1, 4)
	repeated := func(tasks []Tally) (out []Tally) {
		for i, task := range tasks {
			out = append(out, Tally{Passed: task.Passed * (i + 2), NotPassed: task.NotPassed * (i + 2)})
		}
		return out
	}
	if once, often := rateOf(arm).Interval, rateOf(repeated(arm)).Interval; once != often {
		t.Errorf("rate: %v once, %v repeated", once, often)
	}
	if once, often := compare(baseline, arm, 1), compare(repeated(baseline), repeated(arm), 1); once.Interval != often.Interval {
		t.Errorf("difference: %v once, %v repeated", once.Interval, often.Interval)
	}
}

func TestTasksThatAllAgreeLeaveRoomForOthers(t *testing.T) {
	for _, task := range []Tally{{Passed: 9}, {NotPassed: 9}, {Passed: 3, NotPassed: 6}} {
		tasks := times(10, task)
		for _, interval := range []Interval{rateOf(tasks).Interval, compare(tasks, tasks, 1).Interval} {
			if interval.High-interval.Low < 0.25 {
				t.Errorf("ten tasks of %+v give %.3f", task, interval)
			}
		}
	}
}

func TestEstimateWeighsTasksAlikeAndBoundsTheUnmeasured(t *testing.T) {
	got := rateOf([]Tally{{Passed: 4}, {NotPassed: 1, NotMeasured: 3}, {NotMeasured: 4}, {Passed: 1, NotPassed: 3}})
	if got.Tasks != 3 || *got.PassRate != 1.25/3 || got.WorstCase != 5.0/16 || got.BestCase != 12.0/16 {
		t.Errorf("got %+v with rate %v", got, *got.PassRate)
	}
	if none := rateOf(times(5, missing)); none != (Rate{Interval: Interval{0, 1}, BestCase: 1}) {
		t.Errorf("with nothing measured: %+v", none)
	}
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		cells       [4]int
		lost        int // more tasks, which passed on the baseline and were not measured on the arm
		comparisons int
		want        Verdict
	}{
		"nothing measured":                     {[4]int{}, 500, 1, Inconclusive},
		"72 tasks agree":                       {[4]int{40, 0, 0, 32}, 0, 1, Inconclusive},
		"73 tasks agree":                       {[4]int{40, 0, 0, 33}, 0, 1, Equivalent},
		"300 agree and one is lost":            {[4]int{200, 0, 0, 100}, 1, 1, Equivalent},
		"300 agree and 20 are lost":            {[4]int{200, 0, 0, 100}, 20, 1, Inconclusive},
		"a clear gap":                          {[4]int{10, 15, 1, 10}, 0, 1, Different},
		"a gap that two lost cannot close":     {[4]int{10, 15, 1, 10}, 2, 1, Different},
		"a gap that ten lost could close":      {[4]int{10, 15, 1, 10}, 10, 1, Inconclusive},
		"a real gap within the margin":         {[4]int{900, 20, 2, 900}, 0, 1, Equivalent},
		"a narrow gap":                         {[4]int{59, 6, 16, 80}, 0, 1, Different},
		"a narrow gap among three comparisons": {[4]int{59, 6, 16, 80}, 0, 3, Inconclusive},
	} {
		baseline, arm := table(c.cells[0], c.cells[1], c.cells[2], c.cells[3])
		baseline, arm = append(baseline, times(c.lost, pass)...), append(arm, times(c.lost, missing)...)
		if got := compare(baseline, arm, c.comparisons); got.Verdict(0.05) != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

// rateOf and compare take tasks of one variant.
func rateOf(tasks []Tally) Rate { return Estimate(varied(tasks, 1)) }

func compare(baseline, arm []Tally, comparisons int) Difference {
	return Compare(varied(baseline, 1), varied(arm, 1), comparisons)
}

func varied(tallies []Tally, variants int) (tasks []Task) {
	for _, tally := range tallies {
		tasks = append(tasks, slices.Repeat(Task{tally.repeats()}, variants))
	}
	return tasks
}

func TestVariantsThatAgreeNarrowNothing(t *testing.T) {
	baseline, arm := []Tally{pass, pass, fail, pass}, []Tally{fail, pass, fail, fail}
	if once, often := rateOf(arm), Estimate(varied(arm, 9)); once.Interval != often.Interval || often.Tasks != 4 {
		t.Errorf("%+v became %+v", once, often)
	}
	if once, often := compare(baseline, arm, 1), Compare(varied(baseline, 9), varied(arm, 9), 1); once.Interval != often.Interval {
		t.Errorf("%+v became %+v", once, often)
	}
}

// The arms are the same, and the second variant is the hard one. Losing it on one arm must not favour that arm.
func TestArmsArePairedByVariant(t *testing.T) {
	got := Compare([]Task{{pass.repeats(), fail.repeats()}}, []Task{{pass.repeats(), missing.repeats()}}, 1)
	if got.Tasks != 1 || *got.Difference != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestWhatThePlanExcludedIsNotUnknown(t *testing.T) {
	baseline, arm := []Tally{pass, fail, pass}, []Tally{pass, pass, {}}
	if got := rateOf(arm); got.Tasks != 2 || got.WorstCase != 1 {
		t.Errorf("got %+v", got)
	}
	got := compare(baseline, arm, 1)
	if got.Tasks != 2 || *got.BaselineMean != 0.5 || *got.ArmMean != 1 || got.WithUnmeasured != got.Interval {
		t.Errorf("got %+v", got)
	}
}

func TestSteadinessCountsOnlyTasksWithEveryRepeat(t *testing.T) {
	got := SteadinessOf(varied([]Tally{{3, 0, 0}, {1, 2, 0}, {2, 1, 0}, {0, 3, 0}, {1, 0, 2}}, 1))
	if got.Tasks != 4 || *got.Always != 0.25 || *got.AtLeastOnce != 0.75 {
		t.Errorf("got %+v", got)
	}
}
