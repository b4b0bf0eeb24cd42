package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// Job is one repeat of one task on one arm. Its outcome and ending are those of its last attempt.
type Job struct {
	Group   string       `json:"group"`
	Key     string       `json:"key"`
	Task    string       `json:"task"`
	Arm     string       `json:"arm"`
	Repeat  int          `json:"repeat"`
	Outcome runs.Outcome `json:"outcome"`
	Reason  string       `json:"reason,omitempty"`
	// Ending is an episode's, or else one of those below.
	Ending          episode.Ending `json:"ending"`
	EarlierAttempts int            `json:"earlier_attempts"`

	values   []runlog.Label
	attempts []runs.Attempt
	shard    *Shard // the one that ran it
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

// gather joins the shards' jobs, in the plan's order. Episodes outside any group make a group of their own.
func gather(shards []Shard) ([]*Group, error) {
	var groups []*Group
	named := func(id string) *Group {
		at := slices.IndexFunc(groups, func(group *Group) bool { return group.ID == id })
		if at < 0 {
			at, groups = len(groups), append(groups, &Group{ID: id, byKey: map[string]*Job{}})
		}
		return groups[at]
	}
	given := map[int]bool{}
	for _, shard := range shards {
		given[shard.Index] = true
	}
	for i := range shards {
		shard := &shards[i]
		jobs, err := shard.jobs(i + 1)
		if err != nil {
			return nil, err
		}
		for _, listed := range jobs {
			group := named(listed.Group)
			job := group.list(listed, given[listed.Shard])
			if len(listed.Attempts) == 0 {
				continue
			}
			if job.shard != nil {
				return nil, wrongCall("%s and %s overlap: both ran the job %s",
					job.shard.run.Dir, shard.run.Dir, plain.Line(job.Key))
			}
			group.record(job, listed.Attempts, shard)
		}
	}
	return groups, nil
}

// jobs lists the shard's jobs. Every shard runs the episodes outside the groups, so each shard's are one repeat.
func (s *Shard) jobs(repeat int) ([]runs.Job, error) {
	own, errOwn := s.run.Ungrouped()
	jobs, err := s.run.Jobs()
	if err = cmp.Or(errOwn, err); err != nil || own == nil {
		return jobs, err
	}
	own.Key, own.Repeat, own.Shard = fmt.Sprintf("%s-%d", own.Group, repeat), repeat, s.Index
	return slices.Insert(jobs, 0, *own), nil
}

// list finds a job, or adds it as one that has not run: every shard lists the others' jobs too.
func (g *Group) list(listed runs.Job, shardGiven bool) *Job {
	job := g.byKey[listed.Key]
	if job == nil {
		job = &Job{
			Group: g.ID, Key: listed.Key, Repeat: listed.Repeat, values: listed.Values,
			Outcome: runs.NotMeasured, Ending: notStarted, Reason: "the job never started",
		}
		if !shardGiven {
			job.Ending, job.Reason = shardMissing, fmt.Sprintf("shard %d is missing", listed.Shard)
		}
		g.byKey[job.Key], g.jobs = job, append(g.jobs, job)
	}
	return job
}

func (g *Group) record(job *Job, attempts []runs.Attempt, shard *Shard) {
	last := attempts[len(attempts)-1]
	job.attempts, job.shard, job.EarlierAttempts = attempts, shard, len(attempts)-1
	job.Outcome, job.Reason = last.Outcome, last.Reason
	job.Ending = noEpisode
	for _, stage := range last.Episodes() {
		job.Ending = stage.Ending()
	}
	if last.Status == runlog.Running && job.Outcome == runs.NotMeasured {
		job.Ending, job.Reason = running, "the job is running"
	}
	g.WithoutEpisodes = g.WithoutEpisodes || last.WithoutEpisode()
}
