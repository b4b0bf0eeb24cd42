package runs

import (
	"cmp"
	"slices"

	"github.com/cuaplan/cuaplan/internal/runlog"
)

// Begun lists the episodes that have ended or are running.
func (a Attempt) Begun() []Stage {
	return slices.DeleteFunc(slices.Clone(a.Stages), func(stage Stage) bool {
		return !stage.IsEpisode() || stage.Ending() == "" && stage.Status != runlog.Running
	})
}

// OutcomeOf is how the attempt would count if the given episode were its only one.
func (a Attempt) OutcomeOf(played Stage) Outcome {
	if len(a.Begun()) == 1 {
		return a.Outcome
	}
	own, latest, reached := Attempt{Attempt: a.Attempt}, "", false
	for _, stage := range a.Stages {
		if stage.IsEpisode() {
			latest = stage.Dir
		}
		reached = reached || stage.Dir == played.Dir
		// A checker that never ran names no episode, and would have judged the latest.
		isAnothers := (stage.IsEpisode() || stage.IsChecker()) && cmp.Or(stage.Handles["episode"], latest) != played.Dir
		if reached && !isAnothers {
			own.Stages = append(own.Stages, stage)
		}
	}
	own.decide()
	return own.Outcome
}
