package runs

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// Outputs decodes a result's outputs into one of the structs of package builtin.
// An output that is absent stays zero: the stage did not get that far, or gained the output in a later release.
func Outputs[T any](result runlog.Result) (outputs T, err error) {
	for name, field := range builtin.Fields(&outputs) {
		if encoded, given := result.Outputs[name]; given && json.Unmarshal(encoded, field) != nil {
			return outputs, fmt.Errorf("the output %s of %s has a value of the wrong kind", name, result.ID)
		}
	}
	return outputs, nil
}

// Stage is a stage's result, with the outputs that bear on a job's outcome or cost.
type Stage struct {
	runlog.Result
	// Episode and Checker are nil for other stages.
	Episode *builtin.EpisodeOutputs
	Checker *builtin.CheckerOutputs
	// Bill is zero unless the stage called the model.
	Bill builtin.BillOutputs

	hasVerdict bool
}

// ReadStage decodes a result.
func ReadStage(result runlog.Result) (Stage, error) {
	stage := Stage{Result: result}
	switch {
	case result.Uses == builtin.EpisodeStage:
		outputs, err := Outputs[builtin.EpisodeOutputs](result)
		stage.Episode, stage.Bill = &outputs, outputs.BillOutputs
		return stage, err
	case result.Uses == builtin.CheckerStage:
		outputs, err := Outputs[builtin.CheckerOutputs](result)
		stage.Checker = &outputs
		_, stage.hasVerdict = result.Outputs["passed"]
		return stage, err
	case result.Uses == builtin.PreflightStage:
		outputs, err := Outputs[builtin.PreflightOutputs](result)
		stage.Bill = outputs.BillOutputs
		return stage, err
	case result.SpentUSD > 0:
		// A team's own stage may give a cost_usd, in any shape. One that is no number is an unknown cost.
		if bill, err := Outputs[builtin.BillOutputs](result); err == nil {
			stage.Bill = bill
		}
	}
	return stage, nil
}

// IsEpisode says whether the stage is an episode, whether or not it began.
func (s Stage) IsEpisode() bool { return s.Episode != nil }

// IsChecker says whether the stage judges an episode. A control judges only a desktop.
func (s Stage) IsChecker() bool { return s.Checker != nil && !s.Checker.Control }

// GaveVerdict says that a checker answered. One that failed did: its `expect` judged that verdict.
func (s Stage) GaveVerdict() bool {
	return s.IsChecker() && s.hasVerdict && (s.Status == runlog.Passed || s.Status == runlog.Failed)
}

// Ending is an episode's. It is empty for one that never began or is still going, and for other stages.
func (s Stage) Ending() episode.Ending {
	switch {
	case !s.IsEpisode():
		return ""
	case s.Episode.Ending == "" && s.CutOff && s.Status != runlog.Skipped:
		return episode.Interrupted // a crash left it no outputs
	}
	return episode.Ending(s.Episode.Ending)
}

// Describe gives the stage's id, status and message.
func (s Stage) Describe() string {
	message := s.Message
	if message == "" && s.CutOff {
		message = "the run was cut off"
	}
	return strings.TrimSuffix(fmt.Sprintf("%s (%s): %s", s.ID, s.Status, message), ": ")
}
