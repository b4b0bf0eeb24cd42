package report

import (
	"cmp"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// replay is one episode of one attempt, or the account of a job or an attempt that has none.
type replay struct {
	replayLabel
	// Reason says why the job's attempt did not pass, or was not measured.
	Reason string `json:"reason"`
	// Stages has only ids, statuses and messages.
	Stages  []runlog.Result `json:"stages"`
	Episode *played         `json:"episode"`
}

// replayLabel is what the page knows of a replay before it loads it.
type replayLabel struct {
	// Attempt counts from 1, and is 0 for a job that never started. Stage is the episode's id.
	Attempt int    `json:"attempt"`
	Stage   string `json:"stage"`
	Earlier bool   `json:"earlier"`
	Running bool   `json:"running"`
	// Outcome is the episode's own. It differs from JobOutcome only where an attempt has Several episodes.
	Outcome    runs.Outcome `json:"outcome"`
	JobOutcome runs.Outcome `json:"job_outcome"`
	Several    bool         `json:"several"`

	attempt runs.Attempt
	episode runs.Stage
}

// labels lists the job's replays, and reads no file.
func (j *Job) labels() []replayLabel {
	if len(j.attempts) == 0 {
		return []replayLabel{{Outcome: j.Outcome, JobOutcome: j.Outcome}}
	}
	var labels []replayLabel
	for i, attempt := range j.attempts {
		episodes := attempt.Begun()
		label := replayLabel{
			Attempt: i + 1, Earlier: i < j.EarlierAttempts, Running: attempt.Status == runlog.Running,
			Outcome: attempt.Outcome, JobOutcome: attempt.Outcome, Several: len(episodes) > 1, attempt: attempt,
		}
		if len(episodes) == 0 {
			labels = append(labels, label)
		}
		for _, stage := range episodes {
			label.Stage, label.episode, label.Outcome = stage.ID, stage, attempt.OutcomeOf(stage)
			labels = append(labels, label)
		}
	}
	return labels
}

// hasJournal is false for a replay with no episode, and for an episode that has written nothing.
func (j *Job) hasJournal(label replayLabel) bool {
	return label.Stage != "" && j.shard.run.Has(label.episode.Dir, episode.JournalFile)
}

// replays reads the job's episodes.
func (j *Job) replays(link linker) ([]replay, error) {
	var replays []replay
	for _, label := range j.labels() {
		next := replay{replayLabel: label, Reason: label.attempt.Reason}
		if !label.Earlier {
			next.Reason = j.Reason
		}
		for _, stage := range label.attempt.Stages {
			message := j.shard.messageOf(stage)
			next.Stages = append(next.Stages, runlog.Result{ID: stage.ID, Status: stage.Status, Message: message})
		}
		if j.hasJournal(label) {
			var err error
			if next.Episode, err = j.shard.readEpisode(label.episode, label.attempt, link); err != nil {
				return nil, err
			}
		}
		replays = append(replays, next)
	}
	return replays, nil
}

// messageOf gives a stage's whole message, since the page is private. In format 1, that of a command which
// broke or was left out quotes the command with its params filled in, so it stays in the run's folder.
func (s *Shard) messageOf(stage runs.Stage) string {
	runsCommand := stage.Uses == builtin.CommandStage || stage.Uses == builtin.CheckerStage
	failedItsExpect := stage.Uses == builtin.CheckerStage && stage.Status == runlog.Failed
	if s.run.SchemaVersion == 1 && runsCommand && !failedItsExpect {
		return stage.Message
	}
	return cmp.Or(stage.Detail, stage.Message)
}
