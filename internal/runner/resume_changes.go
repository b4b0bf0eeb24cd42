package runner

import (
	"fmt"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// maxChangesShown keeps a folder of changed tasks from filling the screen.
const maxChangesShown = 10

// refuseChanged is the error for a run whose fingerprint is not the plan's.
func (r *runner) refuseChanged(earlier *runs.Folder) error {
	changes := r.changesSince(earlier)
	if len(changes) == 0 {
		changes = []string{"a param or a loaded file (that run did not keep enough to tell which)"}
	} else if more := len(changes) - maxChangesShown; more > 0 {
		changes = append(changes[:maxChangesShown], "and "+plain.Count(more, "other"))
	}
	return fmt.Errorf("the run in %s had other stages, params or loaded files (its plan is in %s there)\n"+
		"Changed since it began: %s; only %s may change",
		r.dirAsNamed, runlog.CopyFile, strings.Join(changes, ", "), strings.Join(lang.LooseKeys, ", "))
}

func (r *runner) changesSince(earlier *runs.Folder) []string {
	text, err := record.ReadLimited(earlier.Path(runlog.CopyFile), lang.MaxPlanBytes)
	if err != nil {
		return nil
	}
	if earlier.SchemaVersion == 1 { // it kept only the plan's text
		return r.plan.ChangesSinceText(text, r.stages.Signatures())
	}
	recording, err := lang.ReadRecording(earlier.Path(runlog.RecordingFile(1)), text)
	if err != nil {
		return nil
	}
	began, err := lang.Replay(recording, r.stages.Signatures())
	if err != nil {
		return nil
	}
	return r.plan.ChangesSince(began)
}
