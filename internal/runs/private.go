package runs

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// quotingStages could, in format 1, quote a param's value or the model's text in a message.
var quotingStages = []string{builtin.CommandStage, builtin.CheckerStage, builtin.EpisodeStage}

// withPublicMessages makes each such message of an attempt its detail, as later formats have it.
func (f *Folder) withPublicMessages(recorded runlog.Attempt) runlog.Attempt {
	if f.SchemaVersion > 1 {
		return recorded
	}
	recorded.Stages = slices.Clone(recorded.Stages)
	for i, result := range recorded.Stages {
		mayQuote := result.Status != runlog.Skipped && slices.Contains(quotingStages, result.Uses)
		if mayQuote && result.Message != "" && result.Detail == "" {
			recorded.Stages[i].Message, recorded.Stages[i].Detail = "see its message in "+runlog.RunFile, result.Message
			if stage, err := ReadStage(result); err == nil && stage.Ending() != "" {
				recorded.Stages[i].Message = string(stage.Ending())
			}
		}
	}
	return recorded
}
