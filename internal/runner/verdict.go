package runner

import (
	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// kindOf tells an episode and a checker from other steps before they have run.
func kindOf(s *lang.Step) runs.Stage {
	stage, _ := runs.ReadStage(outlineOf(s)) // an outline has no output that could be wrong
	return stage
}

// stepsToVerdict counts the steps after an episode up to its last checker. They outlive the first Ctrl-C: the episode
// is paid for, and whoever could stop its verdict could choose which jobs are run again.
func stepsToVerdict(after []*lang.Step) (count int) {
	for i, s := range after {
		if s.Group != nil || kindOf(s).IsEpisode() {
			break
		} else if kindOf(s).IsChecker() {
			count = i + 1
		}
	}
	return count
}
