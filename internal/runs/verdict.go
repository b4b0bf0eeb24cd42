package runs

import "github.com/cuaplan/cuaplan/internal/runlog"

// JudgedEpisode says that a result is a checker's verdict on an episode, and not a control's.
func JudgedEpisode(result runlog.Result) bool {
	stage, err := ReadStage(result)
	return err == nil && stage.GaveVerdict()
}
