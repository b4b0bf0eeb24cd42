package runner

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// checkPrograms refuses to resume with a checker that is no longer the one that gave the run's newest verdicts.
func (r *runner) checkPrograms() error {
	tracks := []*runlog.Track{r.log.Own()}
	for _, group := range r.log.Groups() {
		tracks = append(tracks, r.log.Tracks(group)...)
	}
	judgedLast := map[string]runlog.Result{}
	for _, track := range tracks {
		for _, result := range track.Results {
			judged := runs.JudgedEpisode(result)
			for name, digest := range result.Programs {
				if r.programs.recorded.Store(name, digest); judged {
					judgedLast[name] = result
				}
			}
		}
	}
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(judgedLast)), func(name string) bool {
		result := judgedLast[name]
		return r.programs.digests.Of(r.locate(result.ProgramPath(name))) == result.Programs[name]
	})
	if len(changed) == 0 || r.AcceptChanges {
		return nil
	}
	return fmt.Errorf("the checker %s has changed since it gave a verdict in %s, in %s; restore it, start a new run, "+
		"or go on with --accept-changes, and the report will say which jobs each version judged",
		judgedLast[changed[0]].ID, r.dirAsNamed, plain.Short(plain.List(changed), 300))
}

// noteProgram remembers a file's digest, and tells the user if the run has met another under that name.
func (r *runner) noteProgram(stage string, file programFile) {
	if earlier, known := r.programs.recorded.Swap(file.Name, file.digest); known && earlier != file.digest {
		r.events.Warn().Str("event", "program_changed").Str("stage", stage).Str("program", file.Name).Send()
		r.Observer.Progress("", stage, "runs with a changed "+file.Name+"; the record has both versions")
	}
}
