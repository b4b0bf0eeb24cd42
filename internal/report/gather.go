package report

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runs"
)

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
	for i := range shards {
		shard := &shards[i]
		jobs, err := shard.jobs(i + 1)
		if err != nil {
			return nil, err
		}
		for _, listed := range jobs {
			if err := named(listed.Group).take(listed, shard); err != nil {
				return nil, err
			}
		}
	}
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, group := range groups {
		for _, job := range group.jobs {
			readers.Go(job.read)
		}
	}
	return groups, readers.Wait()
}

// jobs lists the shard's jobs. Every shard runs the episodes outside the groups, so each shard's are one repeat.
func (s *Shard) jobs(repeat int) ([]runs.Job, error) {
	own, errOwn := s.run.Ungrouped()
	list := s.run.Jobs
	if s.ownsFolder {
		list = s.run.TakeJobs
	}
	jobs, err := list()
	if err = cmp.Or(errOwn, err); err != nil || own == nil {
		return jobs, err
	}
	own.Key, own.Repeat, own.Shard = fmt.Sprintf("%s-%d", own.Group, repeat), repeat, s.Index
	return slices.Insert(jobs, 0, *own), nil
}

// take adds what one shard knows of a job. Every shard lists the others' jobs too.
func (g *Group) take(listed runs.Job, shard *Shard) error {
	job := g.byKey[listed.Key]
	if job == nil {
		job = newJob(listed)
		g.byKey[job.Key], g.jobs = job, append(g.jobs, job)
	}
	switch ran := len(listed.Attempts) > 0; {
	case ran && job.shard != nil:
		return wrongCall("%s and %s overlap: both ran the job %s", job.shard.run.Dir, shard.run.Dir, plain.Line(job.Key))
	case ran:
		job.record(listed.Attempts, shard)
		g.WithoutEpisodes = g.WithoutEpisodes || job.last().WithoutEpisode()
	case job.shard == nil && listed.Shard == shard.Index:
		job.Ending = notStarted
		job.Why, job.Reason = whyNotStarted(listed, shard.run)
	}
	job.Reason = shard.hideAccounts(job.Reason)
	return nil
}

// newJob is a job whose own shard has not been met.
func newJob(listed runs.Job) *Job {
	job := &Job{
		Group: listed.Group, Key: listed.Key, Repeat: listed.Repeat, values: listed.Values, Matrix: map[string]string{},
		Outcome: runs.NotMeasured, Ending: shardMissing, Why: Why{Cause: causeShardMissing},
		Reason: fmt.Sprintf("shard %d is missing", listed.Shard), Usage: nothingUsed(),
	}
	for _, value := range listed.Values {
		job.Matrix[value.Key] = value.Name
	}
	return job
}
