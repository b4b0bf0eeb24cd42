package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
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
	Arm     string  `json:"arm"`
	Column  int     `json:"column"`
	Repeat  int     `json:"repeat"`
	Attempt int     `json:"attempt"`
	Earlier bool    `json:"earlier"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
	// Stages has only ids, statuses and messages.
	Stages  []plan.Result `json:"stages"`
	Episode *played       `json:"episode"`
}

// played leaves out the account, the endpoint and the slot, which a reader of the page does not need.
type played struct {
	Dir         string          `json:"dir"`
	Instruction string          `json:"instruction"`
	Ending      episode.Ending  `json:"ending"`
	FinalText   string          `json:"final_text"`
	Screen      contract.Screen `json:"screen"`
	episode.Bill
	Seconds float64        `json:"seconds"`
	Steps   []episode.Step `json:"steps"`
	Answers []answer       `json:"answers"`
}

type answer struct {
	Checker  string  `json:"checker"`
	Passed   bool    `json:"passed"`
	Score    float64 `json:"score"`
	Evidence string  `json:"evidence"`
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
		next.Outcome, next.Reason = judge(attempt)
		for _, stage := range attempt.Stages {
			next.Stages = append(next.Stages, plan.Result{ID: stage.ID, Status: stage.Status, Message: stage.Message, Seconds: stage.Seconds})
		}
		before := len(replays)
		for _, stage := range episodesOf(attempt) {
			if !job.shard.holds(stage.Dir, episode.RecordFile) {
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

// holds says that a file is under the seal. Nothing else is read, wherever a record may point.
func (s *Shard) holds(dir, name string) bool { return s.sums[path.Join(dir, name)] != "" }

func (s *Shard) readEpisode(stage plan.Result, attempt plan.Attempt, outDir string) (*played, error) {
	dir := filepath.Join(s.dir, stage.Dir)
	saved, err := episode.Read(dir)
	if err != nil {
		return nil, err
	}
	steps, err := episode.Steps(dir)
	if err != nil {
		return nil, err
	}
	for i := range steps {
		for _, name := range []*string{&steps[i].Seen, &steps[i].After} {
			if *name, err = s.copyScreenshot(path.Join(stage.Dir, *name), outDir); err != nil {
				return nil, fmt.Errorf("copying a screenshot into the report: %w", err)
			}
		}
	}
	answers, err := s.readAnswers(attempt, saved.ID)
	return &played{
		Dir: stage.Dir, Instruction: saved.Instruction, Ending: saved.Ending, FinalText: saved.FinalText, Screen: saved.Contract.Screen,
		Bill: saved.Bill, Seconds: stage.Seconds, Steps: steps, Answers: answers,
	}, err
}

func (s *Shard) readAnswers(attempt plan.Attempt, episodeID string) ([]answer, error) {
	var answers []answer
	for _, stage := range attempt.Stages {
		if !isChecker(stage) || !answered(stage) || !s.holds(stage.Dir, episode.VerdictFile) {
			continue
		}
		verdict, err := episode.ReadVerdict(filepath.Join(s.dir, stage.Dir))
		if err != nil {
			return nil, err
		}
		if verdict.EpisodeID == episodeID {
			answers = append(answers, answer{stage.ID, verdict.Passed, verdict.Score, verdict.Evidence})
		}
	}
	return answers, nil
}

// copyScreenshot gives the copy's path from the page. It is named by its digest, so equal pictures are stored once.
func (s *Shard) copyScreenshot(name, outDir string) (string, error) {
	digest := s.sums[name]
	if digest == "" {
		return "", nil
	}
	copied := path.Join(screenshotsDir, digest+".png")
	to, err := os.OpenFile(filepath.Join(outDir, copied), os.O_WRONLY|os.O_CREATE|os.O_EXCL, ownerOnly)
	if errors.Is(err, fs.ErrExist) {
		return copied, nil
	} else if err != nil {
		return "", err
	}
	from, err := os.Open(filepath.Join(s.dir, name))
	if err == nil {
		defer from.Close()
		_, err = io.Copy(to, from)
	}
	return copied, errors.Join(err, to.Close())
}
