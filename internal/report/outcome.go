package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// The stages whose results a report reads.
const (
	episodeStage = "episode"
	checkerStage = "checker-hook"
)

// Outcome is how a report counts a job.
type Outcome string

// Only Passed and NotPassed are results.
const (
	Passed      Outcome = "passed"
	NotPassed   Outcome = "not_passed"
	NotMeasured Outcome = "not_measured"
)

// Measured says whether an attempt has a result, pass or not, and so must never be run again.
func Measured(attempt plan.Attempt) bool {
	outcome, _ := judge(attempt)
	return outcome != NotMeasured
}

// judge gives an attempt's outcome and, unless it passed, the reason.
func judge(attempt plan.Attempt) (Outcome, string) {
	if withoutEpisode(attempt) {
		return judgeStatuses(attempt.Stages)
	}
	return judgeEpisodes(attempt.Stages)
}

// withoutEpisode says that the attempt reached its end and that its plan has no episode.
func withoutEpisode(attempt plan.Attempt) bool {
	ended := attempt.Status == plan.Passed || attempt.Status == plan.Failed
	return ended && !slices.ContainsFunc(attempt.Stages, isEpisode)
}

func judgeStatuses(stages []plan.Result) (Outcome, string) {
	for _, stage := range stages {
		switch {
		case stage.Status == plan.Failed:
			return NotPassed, describe(stage)
		case stage.Status == plan.NotRun && !stage.Always:
			return NotMeasured, describe(stage)
		}
	}
	return Passed, ""
}

func isEpisode(stage plan.Result) bool { return stage.Uses == episodeStage }

// judgeEpisodes reads stages in the order in which they ran. One no settles it; a pass needs a yes from every checker.
func judgeEpisodes(stages []plan.Result) (Outcome, string) {
	var (
		played, checked bool   // an episode has ended; a checker has said yes since
		stopped, broken bool   // the plan has stopped; a later verdict cannot be trusted
		missing, cause  string // the first verdict that is missing; what stopped the plan
	)
	for _, stage := range stages {
		switch {
		case stage.Status == plan.Skipped && !stopped && !stage.CutOff && !stage.Unmet:
			// Its `if` was false, so it is no part of this job.
		case isEpisode(stage):
			if stopped {
				return NotMeasured, cause
			}
			counts := endingOf(stage).Counts()
			if counts == episode.NotMeasured {
				return NotMeasured, describe(stage)
			}
			// Failing its own `expect` is a result too, or it could be run again until it passed.
			if counts == episode.NotPassed || stage.Status == plan.Failed {
				return NotPassed, describe(stage)
			}
			played, checked = true, false
		case played && isChecker(stage):
			switch {
			case broken || !answered(stage):
				missing = cmp.Or(missing, cause, describe(stage))
			case !output[bool](stage, "passed"):
				return NotPassed, stage.ID + " said no"
			default:
				checked = true
			}
		default:
			broken = broken || stage.Status == plan.Error
		}
		if stage.Status.Stops() {
			stopped, cause = true, cmp.Or(cause, describe(stage))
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

// endingOf is empty for an episode that never began. One that a crash cut off has no outputs.
func endingOf(stage plan.Result) episode.Ending {
	ending := output[episode.Ending](stage, "ending")
	if ending == "" && stage.CutOff && stage.Status != plan.Skipped {
		return episode.Interrupted
	}
	return ending
}

// isChecker leaves out a control, which judges a desktop and no episode.
func isChecker(stage plan.Result) bool {
	return stage.Uses == checkerStage && !output[bool](stage, "control")
}

// answered says that a checker gave a verdict. One that failed did: its `expect` judged that verdict.
func answered(checker plan.Result) bool {
	_, has := checker.Outputs["passed"]
	return has && (checker.Status == plan.Passed || checker.Status == plan.Failed)
}

func describe(stage plan.Result) string {
	message := stage.Message
	if message == "" && stage.CutOff {
		message = "the run was cut off"
	}
	return strings.TrimSuffix(fmt.Sprintf("%s (%s): %s", stage.ID, stage.Status, message), ": ")
}

// output is a stage's output, or zero if it left none of that type.
func output[T any](stage plan.Result, name string) T {
	var value T
	_ = json.Unmarshal(stage.Outputs[name], &value) // a stage that did not run has no outputs
	return value
}
