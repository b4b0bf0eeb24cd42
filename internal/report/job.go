package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// Job is one repeat of one task on one arm. Its result is that of its last attempt, and its usage that of all.
type Job struct {
	Group   string            `json:"group"`
	Key     string            `json:"key"`
	Task    string            `json:"task"`
	Arm     string            `json:"arm"`
	Matrix  map[string]string `json:"matrix"`
	Repeat  int               `json:"repeat"`
	Slot    string            `json:"slot,omitempty"`
	Outcome runs.Outcome      `json:"outcome"`
	Score   *float64          `json:"score"`
	// Ending is an episode's, or else one of those below.
	Ending episode.Ending `json:"ending"`
	Why
	Reason          string `json:"reason,omitempty"`
	EarlierAttempts int    `json:"earlier_attempts"`
	// SecondTry says that the job has a result, and that an earlier attempt was lost after the model had answered.
	SecondTry bool   `json:"second_try"`
	Protocol  string `json:"protocol,omitempty"`
	Model     string `json:"model,omitempty"`
	Usage
	// StartedAt and EndedAt span the job's episodes.
	StartedAt time.Time `json:"started_at,omitzero"`
	EndedAt   time.Time `json:"ended_at,omitzero"`

	values       []runlog.Label
	attempts     []runs.Attempt
	shard        *Shard // the one that ran it
	instructions []string
	// ranUnder has the contract of each episode.
	ranUnder []*contract.Contract
	// changed says that the result of its task and arm is not the baseline's.
	changed bool
	// inBaseline says that the job is of the run that this one is compared with.
	inBaseline bool
}

// What stands for the ending of a job that has none.
const (
	notStarted   episode.Ending = "not_started"
	noEpisode    episode.Ending = "no_episode"
	shardMissing episode.Ending = "shard_missing"
	running      episode.Ending = "running"
)

// ClaimedNotPassed says that the model stopped by itself, done or giving up, and that the job did not pass.
func (j *Job) ClaimedNotPassed() bool {
	return j.Ending == episode.DoneClaimed && j.Outcome == runs.NotPassed
}

func (j *Job) hasPartialScore() bool { return j.Score != nil && *j.Score != 0 && *j.Score != 1 }

func (j *Job) last() runs.Attempt { return j.attempts[len(j.attempts)-1] }

// record takes a job's result from its attempts.
func (j *Job) record(attempts []runs.Attempt, shard *Shard) {
	j.attempts, j.shard, j.EarlierAttempts = attempts, shard, len(attempts)-1
	last := j.last()
	j.Outcome, j.Score, j.Reason, j.Slot = last.Outcome, last.Score(), last.Reason, last.Slot
	j.Ending, j.Why = noEpisode, whyOf(last)
	for _, stage := range last.Episodes() {
		if j.Ending = stage.Ending(); stage.ID == j.Stage {
			break
		}
	}
	if last.Status == runlog.Running && j.Outcome == runs.NotMeasured {
		j.Ending, j.Why, j.Reason = running, Why{Cause: causeRunning}, "the job is running"
	} else if last.Requeued != "" && shard.run.Status == runlog.Running {
		j.Why, j.Reason = Why{Cause: causeWaiting}, "the job is waiting for another attempt"
	}
}

// read adds up the job's attempts. An episode's record is asked first: a crash leaves it no outputs.
func (j *Job) read() error {
	for i, attempt := range j.attempts {
		j.Seconds += attempt.Seconds
		for _, stage := range attempt.Stages {
			figures := builtin.EpisodeOutputs{BillOutputs: stage.Bill} // a preflight inside a job has a bill too
			if stage.IsEpisode() {
				figures = *stage.Episode
			}
			if stage.Ending() != "" && j.shard.run.Has(stage.Dir, episode.RecordFile) {
				saved, err := episode.Read(j.shard.run.Path(stage.Dir))
				if err != nil {
					return err
				}
				figures = builtin.EpisodeOutputsOf(saved)
				j.addEpisode(saved)
			}
			j.add(usageOf(figures, stage.SpentUSD))
			if figures.ModelAnswered && i < j.EarlierAttempts && j.Outcome != runs.NotMeasured {
				j.SecondTry = true
			}
		}
	}
	return nil
}

func (j *Job) addEpisode(saved episode.Record) {
	j.StartedAt, j.EndedAt = cmp.Or(j.StartedAt, saved.StartedAt), saved.EndedAt
	j.Slot = cmp.Or(j.Slot, saved.Slot)
	j.ranUnder = append(j.ranUnder, j.shard.contracts.keep(saved.Hash, saved.Contract))
	j.Protocol, j.Model = settingOf(j.ranUnder)
	if instruction := j.shard.hideAccounts(saved.Instruction); !slices.Contains(j.instructions, instruction) {
		j.instructions = append(j.instructions, instruction)
	}
}
