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

// judgement is an attempt's outcome and, unless it passed, the reason and the stage that it lies in, if any.
type judgement struct {
	outcome Outcome
	reason  string
	stage   *Stage
}

func because(outcome Outcome, stage *Stage) judgement {
	return judgement{outcome, stage.Describe(), stage}
}

func (a *Attempt) decide() {
	judge := judgeEpisodes
	if a.WithoutEpisode() {
		judge = judgeStatuses
	}
	found := judge(a.Stages)
	a.Outcome, a.Reason, a.Decider = found.outcome, found.reason, found.stage
}

// WithoutEpisode says that the attempt reached its end and that its plan has no episode.
func (a Attempt) WithoutEpisode() bool {
	ended := a.Status == runlog.Passed || a.Status == runlog.Failed
	return ended && !slices.ContainsFunc(a.Stages, Stage.IsEpisode)
}

func judgeStatuses(stages []Stage) judgement {
	for i, stage := range stages {
		switch {
		case stage.Status == runlog.Failed:
			return because(NotPassed, &stages[i])
		case stage.Status == runlog.NotRun && !stage.Always:
			return because(NotMeasured, &stages[i])
		}
	}
	return judgement{outcome: Passed}
}

// judgeEpisodes reads stages in the order in which they ran. One no decides it; a pass needs a yes from every checker.
func judgeEpisodes(stages []Stage) judgement {
	var (
		played, checked  bool   // an episode has ended; a checker has said yes since
		broken           bool   // a later verdict cannot be trusted
		missing, stopper *Stage // why the first missing verdict is missing; what stopped the plan
	)
	for i := range stages {
		stage := &stages[i]
		switch {
		case stage.Status == runlog.Skipped && stopper == nil && !stage.CutOff && !stage.Unmet:
			// Its `if` was false, so it is no part of this job.
		case stage.IsEpisode():
			if stopper != nil {
				return because(NotMeasured, stopper)
			}
			counts := stage.Ending().Counts()
			if counts == episode.NotMeasured {
				return because(NotMeasured, stage)
			}
			// Failing its own `expect` is a result too, or it could be run again until it passed.
			if counts == episode.NotPassed || stage.Status == runlog.Failed {
				return because(NotPassed, stage)
			}
			played, checked = true, false
		case played && stage.IsChecker():
			switch {
			case broken || !stage.GaveVerdict():
				missing = cmp.Or(missing, stopper, stage)
			case !stage.Checker.Passed:
				return judgement{NotPassed, stage.ID + " said no", stage}
			default:
				checked = true
			}
		default:
			broken = broken || stage.Status == runlog.Error
		}
		if stage.Status.Stops() {
			stopper = cmp.Or(stopper, stage)
		}
	}
	switch cause := cmp.Or(missing, stopper); {
	case played && checked && missing == nil:
		return judgement{outcome: Passed}
	case cause != nil:
		return because(NotMeasured, cause)
	case !played:
		return judgement{outcome: NotMeasured, reason: "no episode ran"}
	}
	return judgement{outcome: NotMeasured, reason: "no checker judged the episode"}
}

// Score is the lowest that a checker gave, as a pass needs every checker's yes. It is nil if there is no result,
// and 0 if no checker could have changed the result.
func (a Attempt) Score() *float64 {
	switch {
	case a.Outcome == NotMeasured:
		return nil
	case a.Outcome == NotPassed && !a.Decider.IsChecker():
		return new(0.0)
	}
	score, played := 1.0, false
	for _, stage := range a.Stages {
		if stage.Status == runlog.Error && !stage.IsChecker() {
			break // it voids the verdicts after it
		}
		if played = played || stage.Ending() != ""; played && stage.GaveVerdict() {
			score = min(score, stage.Checker.Score)
		}
	}
	return &score
}
