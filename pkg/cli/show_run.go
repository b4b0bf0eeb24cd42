package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// listedEpisode is a line of what show prints for a run's folder.
type listedEpisode struct {
	Dir string `json:"dir"`
	// Ending is empty while the episode is running.
	Ending  episode.Ending `json:"ending"`
	Steps   int            `json:"steps"`
	Outcome runs.Outcome   `json:"outcome"`
	// Earlier says that a later attempt took the place of this one.
	Earlier bool `json:"earlier"`
}

// enclosingRun finds the run that dir is, or lies in, and dir's path within it.
func enclosingRun(dir string) (runDir, within string, found bool) {
	for runDir, within = dir, "."; !runs.IsRun(runDir); runDir = filepath.Join(runDir, "..") {
		absolute, err := filepath.Abs(runDir)
		if err != nil || absolute == filepath.Dir(absolute) {
			return "", "", false
		}
		within = filepath.Join(filepath.Base(absolute), within)
	}
	return runDir, filepath.ToSlash(within), true
}

func isEpisode(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, episode.JournalFile))
	return err == nil && !runs.IsRun(dir) // a run has a journal too, of another kind
}

// showRun lists the episodes of a run, or of one of its groups, jobs or attempts.
func showRun(w io.Writer, dir string, asJSON bool) error {
	runDir, within, found := enclosingRun(dir)
	if !found {
		return usageError{fmt.Errorf("%s is not the folder of a run or an episode; "+
			"name one such as runs/first or runs/first/episode", dir)}
	}
	run, err := runs.Peek(runDir)
	if err != nil {
		return err
	}
	episodes, err := listEpisodes(run.Folder, within)
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(w, struct {
			Mock     bool            `json:"mock"`
			Episodes []listedEpisode `json:"episodes"`
		}{run.Mock, episodes})
	}
	return printEpisodeList(w, run.Mock, episodes)
}

func listEpisodes(run *runs.Folder, within string) ([]listedEpisode, error) {
	own, errOwn := run.Ungrouped()
	jobs, err := run.Jobs()
	if err = cmp.Or(errOwn, err); err != nil {
		return nil, err
	} else if own != nil {
		jobs = append([]runs.Job{*own}, jobs...)
	}
	var episodes []listedEpisode
	for _, job := range jobs {
		for i, attempt := range job.Attempts {
			for _, stage := range attempt.Begun() {
				if within != "." && !strings.HasPrefix(stage.Dir+"/", within+"/") {
					continue
				}
				steps, err := stepsOf(run, stage)
				if err != nil {
					return nil, err
				}
				episodes = append(episodes, listedEpisode{
					run.Path(stage.Dir), stage.Ending(), steps, attempt.OutcomeOf(stage), i < len(job.Attempts)-1,
				})
			}
		}
	}
	return episodes, nil
}

// stepsOf counts in the journal of an episode that has no outputs, because it is running or was cut off.
func stepsOf(run *runs.Folder, stage runs.Stage) (int, error) {
	if stage.Outputs != nil || !run.Has(stage.Dir, episode.JournalFile) {
		return stage.Episode.Steps, nil
	}
	history, err := episode.Skim(run.Path(stage.Dir))
	if err != nil {
		return 0, err
	}
	return len(history.Steps), nil
}

func printEpisodeList(w io.Writer, mock bool, episodes []listedEpisode) error {
	if mock {
		fmt.Fprintln(w, mockNotice)
	}
	if len(episodes) == 0 {
		_, err := fmt.Fprintln(w, "No episode has begun in this folder.")
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "episode\tsteps\tending\toutcome")
	for _, e := range episodes {
		outcome := strings.ReplaceAll(string(e.Outcome), "_", " ")
		if e.Earlier {
			outcome += ", an earlier attempt"
		}
		ending := cmp.Or(string(e.Ending), string(runlog.Running))
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\n", plain.Line(e.Dir), e.Steps, plain.Line(ending), outcome)
	}
	fmt.Fprintln(table, "\nGive cuaplan show one of these folders for its steps.")
	return table.Flush()
}
