package runs

import "cmp"

// Of is the attempt as it would be if the given episode were its only one: without the other episodes and
// their checkers, and without the stages before it.
func (a Attempt) Of(played Stage) Attempt {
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
	return own
}
