package runs

import (
	"cmp"
	"slices"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// Outcome is how an attempt counts.
type Outcome string

// Only Passed and NotPassed are results.
const (
	Passed      Outcome = "passed"
	NotPassed   Outcome = "not_passed"
	NotMeasured Outcome = "not_measured"
)

// Measured says whether an attempt has a result, pass or not, and so must never be run again.
// One whose outputs cannot be decoded has none; ReadAttempt says what is wrong with it.
func Measured(recorded runlog.Attempt) bool {
	attempt, err := ReadAttempt(recorded)
	return err == nil && attempt.Outcome != NotMeasured
}

// judge gives an attempt's outcome and, unless it passed, the reason.
func (a Attempt) judge() (Outcome, string) {
	if a.WithoutEpisode() {
		return judgeStatuses(a.Stages)
	}
	return judgeEpisodes(a.Stages)
}

// WithoutEpisode says that the attempt reached its end and that its plan has no episode.
func (a Attempt) WithoutEpisode() bool {
	ended := a.Status == runlog.Passed || a.Status == runlog.Failed
	return ended && !slices.ContainsFunc(a.Stages, Stage.IsEpisode)
}

func judgeStatuses(stages []Stage) (Outcome, string) {
	for _, stage := range stages {
		switch {
		case stage.Status == runlog.Failed:
			return NotPassed, stage.Describe()
		case stage.Status == runlog.NotRun && !stage.Always:
			return NotMeasured, stage.Describe()
		}
	}
	return Passed, ""
}

// judgeEpisodes reads stages in the order in which they ran. One no decides it; a pass needs a yes from every checker.
func judgeEpisodes(stages []Stage) (Outcome, string) {
	var (
		played, checked bool   // an episode has ended; a checker has said yes since
		stopped, broken bool   // the plan has stopped; a later verdict cannot be trusted
		missing, cause  string // the first verdict that is missing; what stopped the plan
	)
	for _, stage := range stages {
		switch {
		case stage.Status == runlog.Skipped && !stopped && !stage.CutOff && !stage.Unmet:
			// Its `if` was false, so it is no part of this job.
		case stage.IsEpisode():
			if stopped {
				return NotMeasured, cause
			}
			counts := stage.Ending().Counts()
			if counts == episode.NotMeasured {
				return NotMeasured, stage.Describe()
			}
			// Failing its own `expect` is a result too, or it could be run again until it passed.
			if counts == episode.NotPassed || stage.Status == runlog.Failed {
				return NotPassed, stage.Describe()
			}
			played, checked = true, false
		case played && stage.IsChecker():
			switch {
			case broken || !stage.GaveVerdict():
				missing = cmp.Or(missing, cause, stage.Describe())
			case !stage.Checker.Passed:
				return NotPassed, stage.ID + " said no"
			default:
				checked = true
			}
		default:
			broken = broken || stage.Status == runlog.Error
		}
		if stage.Status.Stops() {
			stopped, cause = true, cmp.Or(cause, stage.Describe())
		}
	}
	switch {
	case !played:
		return NotMeasured, cmp.Or(cause, "no episode ran")
	case missing != "" || !checked:
		return NotMeasured, cmp.Or(missing, cause, "no checker judged the episode")
	}
	return Passed, ""
}
