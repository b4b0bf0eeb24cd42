package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// OSWorldNotesFile names the jobs that have no result or a second try's, and the tasks that the plan left out.
const OSWorldNotesFile = "no_result.txt"

// OSWorldExport is what ExportOSWorld wrote.
type OSWorldExport struct {
	// Model is the name of the model's folder, which starts with "mock-" if no real model took part.
	Model         string
	Results, Jobs int
	// Notes holds the lines of OSWorldNotesFile.
	Notes []string
}

// ExportOSWorld writes the reward of each measured job where OSWorld's show_result.py reads it.
func ExportOSWorld(
	ctx context.Context, runDirs []string, outDir string, stages lang.Signatures,
) (export OSWorldExport, err error) {
	if outDir == "" {
		return export, wrongCall("--out is empty; name a new or empty folder")
	} else if err := cmp.Or(record.RequireEmpty(outDir), record.RequireOutside(outDir, runDirs)); err != nil {
		return export, CallError{err}
	}
	shards, err := openShards(ctx, runDirs, stages)
	if err != nil {
		return export, err
	}
	jobs, errJobs := osworldJobs(shards)
	fields, err := shards[0].taskFields()
	if err = cmp.Or(errJobs, err); err != nil {
		return export, err
	}
	repeated := slices.ContainsFunc(jobs, func(job *Job) bool { return job.Repeat > 1 })
	rewards, firstTries := map[string]float64{}, 0.0
	for _, job := range jobs {
		if job.Outcome == runs.NotMeasured {
			export.Notes = append(export.Notes, plain.Line(job.Key+" has no result: "+job.Reason))
			continue
		}
		result, err := osworldResultOf(job, fields)
		if err != nil {
			return export, fmt.Errorf("the job %s: %w", plain.Line(job.Key), err)
		}
		name := path.Join("pyautogui/screenshot", result.model, result.domain, result.id, "result.txt")
		if repeated { // the layout has room for one result of a task
			name = path.Join(fmt.Sprint("repeat-", job.Repeat), name)
		}
		if _, taken := rewards[name]; taken {
			return export, wrongCall("two jobs would both be %s; export a run whose matrix has only tasks", name)
		}
		if rewards[name], export.Model = *job.Score, result.model; job.SecondTry {
			export.Notes = append(export.Notes, plain.Line(job.Key+" has the result of a second try"))
		} else {
			firstTries += *job.Score
		}
	}
	if len(rewards) == 0 {
		return export, fmt.Errorf("no job has a result, so nothing was written; %s", export.Notes[0])
	}
	if len(export.Notes) > 0 {
		export.Notes = append(export.Notes, fmt.Sprintf("The model may have caused these losses, so the mean of the "+
			"results can be too high. With 0 for each job above, the mean reward is %s.",
			thousandths(firstTries/float64(len(jobs)))))
	}
	leftOut, err := leftOutLines(shards[0].run)
	if err != nil {
		return export, err
	}
	export.Results, export.Jobs, export.Notes = len(rewards), len(jobs), append(export.Notes, leftOut...)
	return export, writeOSWorld(outDir, rewards, export.Notes)
}

func osworldJobs(shards []Shard) ([]*Job, error) {
	if err := arrange(shards); err != nil {
		return nil, err
	}
	groups, err := gather(shards)
	if err != nil {
		return nil, err
	} else if len(groups) != 1 {
		return nil, wrongCall("%s has %d groups of jobs, and a run of plans/osworld.yaml has one",
			shards[0].run.Dir, len(groups))
	}
	return groups[0].jobs, nil
}

type osworldResult struct{ model, domain, id string }

var errNotOSWorld = CallError{errors.New("it is not a job of plans/osworld.yaml, " +
	"which has a `task` with a `domain`, and one episode")}

// osworldResultOf names the folders of a measured job's result.
func osworldResultOf(job *Job, fields lang.MatrixFields) (result osworldResult, err error) {
	run, attempt := job.shard.run, job.attempts[len(job.attempts)-1]
	for _, label := range job.values {
		if label.Key == "task" {
			result.id, result.domain = label.Name, fields[job.Group][lang.Label(label)]["domain"]
		}
	}
	episodes := attempt.Episodes()
	if len(episodes) != 1 || result.domain == "" || result.id == "" || !run.Has(episodes[0].Dir, episode.RecordFile) {
		return result, errNotOSWorld
	}
	played, err := episode.Read(run.Path(episodes[0].Dir))
	if err != nil {
		return result, err
	}
	if result.model = played.Contract.Model; played.Mock {
		result.model = "mock-" + result.model
	}
	for _, name := range []string{result.model, result.domain, result.id} {
		if !filepath.IsLocal(name) || name == "." || name != filepath.Base(name) {
			return result, fmt.Errorf("%q cannot be a folder's name", name)
		}
	}
	return result, nil
}

func writeOSWorld(outDir string, rewards map[string]float64, notes []string) error {
	// The notes come first, so that no result is ever there without them.
	err := record.WriteFile(filepath.Join(outDir, OSWorldNotesFile), []byte(strings.Join(notes, "\n")+"\n"))
	if err != nil {
		return err
	}
	for name, reward := range rewards {
		text := strconv.FormatFloat(reward, 'f', -1, 64) + "\n"
		if err := record.WriteFile(filepath.Join(outDir, name), []byte(text)); err != nil {
			return err
		}
	}
	return nil
}
