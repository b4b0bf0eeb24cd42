package report

import (
	"fmt"
	"slices"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// Job is one repeat of one task on one arm. Its outcome and ending are those of its last attempt.
type Job struct {
	Group   string  `json:"group"`
	Key     string  `json:"key"`
	Task    string  `json:"task"`
	Arm     string  `json:"arm"`
	Repeat  int     `json:"repeat"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"`
	// Ending is an episode's, or else one of those below.
	Ending          episode.Ending `json:"ending"`
	EarlierAttempts int            `json:"earlier_attempts"`

	values   []plan.Label
	attempts []plan.Attempt
	shard    *Shard // the one that ran it
}

// What stands for the ending of a job that has none.
const (
	notStarted   episode.Ending = "not_started"
	noEpisode    episode.Ending = "no_episode"
	shardMissing episode.Ending = "shard_missing"
)

// ClaimedNotPassed says that the model stopped by itself, done or giving up, and that the job did not pass.
func (j *Job) ClaimedNotPassed() bool {
	return j.Ending == episode.DoneClaimed && j.Outcome == NotPassed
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
		if id, job, ok := ungrouped(shard, i+1); ok {
			group := named(id)
			group.record(group.list(job, true), job.Attempts, shard)
		}
		for _, stage := range shard.run.Stages {
			for _, listed := range stage.Jobs {
				group := named(stage.ID)
				job := group.list(listed, given[listed.Shard])
				if len(listed.Attempts) == 0 {
					continue
				}
				if job.shard != nil {
					return nil, wrongCall("%s and %s overlap: both ran the job %s", job.shard.dir, shard.dir, plain.Line(job.Key))
				}
				group.record(job, listed.Attempts, shard)
			}
		}
	}
	return groups, nil
}

// ungrouped reads a plan's own stages as one job, if an episode is among them. Every shard repeats it.
func ungrouped(shard *Shard, repeat int) (id string, job plan.Job, ok bool) {
	run := shard.run
	first := slices.IndexFunc(run.Stages, isEpisode)
	if first < 0 {
		return "", plan.Job{}, false
	}
	attempt := plan.Attempt{Status: run.Status}
	for _, stage := range run.Stages {
		if stage.Uses != "" || stage.Status.Stops() {
			attempt.Stages = append(attempt.Stages, stage)
		}
		if isEpisode(stage) {
			attempt.Seconds += stage.Seconds
		}
	}
	id = run.Stages[first].ID
	return id, plan.Job{Key: fmt.Sprintf("%s-%d", id, repeat), Repeat: repeat, Attempts: []plan.Attempt{attempt}}, true
}

// list finds a job, or adds it as one that has not run: every shard lists the others' jobs too.
func (g *Group) list(listed plan.Job, shardGiven bool) *Job {
	job := g.byKey[listed.Key]
	if job == nil {
		job = &Job{
			Group: g.ID, Key: listed.Key, Repeat: listed.Repeat, values: listed.Values,
			Outcome: NotMeasured, Ending: notStarted, Reason: "the job never started",
		}
		if !shardGiven {
			job.Ending, job.Reason = shardMissing, fmt.Sprintf("shard %d is missing", listed.Shard)
		}
		g.byKey[job.Key], g.jobs = job, append(g.jobs, job)
	}
	return job
}

func (g *Group) record(job *Job, attempts []plan.Attempt, shard *Shard) {
	last := attempts[len(attempts)-1]
	job.attempts, job.shard, job.EarlierAttempts = attempts, shard, len(attempts)-1
	job.Outcome, job.Reason = judge(last)
	job.Ending = noEpisode
	for _, stage := range episodesOf(last) {
		job.Ending = endingOf(stage)
	}
	g.WithoutEpisodes = g.WithoutEpisodes || withoutEpisode(last)
}

// episodesOf lists the episodes that began.
func episodesOf(attempt plan.Attempt) []plan.Result {
	var episodes []plan.Result
	for _, stage := range attempt.Stages {
		if isEpisode(stage) && endingOf(stage) != "" {
			episodes = append(episodes, stage)
		}
	}
	return episodes
}
