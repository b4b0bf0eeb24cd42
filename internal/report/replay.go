package report

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// The folders beside the page. They hold copies, so that a report can be moved or sent without its run.
const (
	tasksDir       = "tasks"
	screenshotsDir = "screenshots"
)

const ownerOnly = 0o600

// taskFile is what the page loads when a task is opened.
type taskFile struct {
	record.Header
	Number  int      `json:"number"`
	Name    string   `json:"name"`
	Replays []replay `json:"replays"`
}

// replay is one episode of one attempt, or the account of a job or an attempt that has none.
type replay struct {
	Arm     string       `json:"arm"`
	Column  int          `json:"column"`
	Repeat  int          `json:"repeat"`
	Attempt int          `json:"attempt"`
	Earlier bool         `json:"earlier"`
	Outcome runs.Outcome `json:"outcome"`
	Reason  string       `json:"reason"`
	// Stages has only ids, statuses and messages.
	Stages  []runlog.Result `json:"stages"`
	Episode *played         `json:"episode"`
}

// writeTask saves a row's episodes as a script, the one kind of file that a page opened from disk may load.
func writeTask(row *Row, header record.Header, outDir string) error {
	file := taskFile{Header: header, Number: row.Number, Name: row.Name}
	for column, cell := range row.Cells {
		for _, job := range cell {
			replays, err := replaysOf(job, column, outDir)
			if err != nil {
				return err
			}
			file.Replays = append(file.Replays, replays...)
		}
	}
	for _, replay := range file.Replays {
		if replay.Episode != nil {
			row.Instruction = cmp.Or(row.Instruction, plain.Short(replay.Episode.Instruction, 200))
		}
	}
	data, err := json.Marshal(file, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
	if err != nil {
		return err
	}
	name := filepath.Join(outDir, tasksDir, fmt.Sprintf("%d.js", row.Number))
	return os.WriteFile(name, fmt.Appendf(nil, "taskLoaded(%s);\n", data), ownerOnly)
}

func replaysOf(job *Job, column int, outDir string) ([]replay, error) {
	base := replay{Arm: job.Arm, Column: column, Repeat: job.Repeat, Outcome: job.Outcome, Reason: job.Reason}
	if len(job.attempts) == 0 {
		return []replay{base}, nil
	}
	var replays []replay
	for i, attempt := range job.attempts {
		next := base
		next.Attempt, next.Earlier = i+1, i < job.EarlierAttempts
		next.Outcome, next.Reason = attempt.Outcome, attempt.Reason
		for _, stage := range attempt.Stages {
			next.Stages = append(next.Stages,
				runlog.Result{ID: stage.ID, Status: stage.Status, Message: stage.Message, Seconds: stage.Seconds})
		}
		before := len(replays)
		for _, stage := range attempt.Episodes() {
			if !job.shard.run.Has(stage.Dir, episode.RecordFile) {
				continue // it was cut off before it wrote anything
			}
			var err error
			if next.Episode, err = job.shard.readEpisode(stage, attempt, outDir); err != nil {
				return nil, err
			}
			replays = append(replays, next)
		}
		if len(replays) == before {
			replays = append(replays, next)
		}
	}
	return replays, nil
}
