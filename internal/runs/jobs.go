package runs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// Job is a job of a group. A shard lists the other shards' jobs too, with no attempts.
type Job struct {
	runlog.Job
	Group string
	// Attempts is empty if the job never started. Only the last attempt can be a measured one.
	Attempts []Attempt
}

// Attempt is one run of a job's stages, and what it came to.
type Attempt struct {
	runlog.Attempt
	// Stages is in the order in which they ran.
	Stages  []Stage
	Outcome Outcome
	// Reason says why the attempt did not pass, or was not measured.
	Reason string
	// Decider is the stage that Reason is about. It is nil for a pass, and where an episode or a checker is lacking.
	Decider *Stage
}

// ReadAttempt decodes an attempt's stages and judges it.
func ReadAttempt(recorded runlog.Attempt) (Attempt, error) {
	attempt := Attempt{Attempt: recorded, Stages: make([]Stage, len(recorded.Stages))}
	for i, result := range recorded.Stages {
		var err error
		if attempt.Stages[i], err = ReadStage(result); err != nil {
			return Attempt{}, err
		}
	}
	attempt.decide()
	return attempt, nil
}

// Episodes lists the episodes that began and have ended, in whatever way.
func (a Attempt) Episodes() []Stage {
	return slices.DeleteFunc(slices.Clone(a.Stages), func(stage Stage) bool { return stage.Ending() == "" })
}

// Jobs lists the jobs of every group, in the plan's order.
func (f *Folder) Jobs() ([]Job, error) { return f.jobs(false) }

// TakeJobs is Jobs for a folder's last reader. The folder loses its attempts, and the stages their raw Outputs,
// which are half the memory of a large run.
func (f *Folder) TakeJobs() ([]Job, error) {
	f.Log = nil
	return f.jobs(true)
}

func (f *Folder) jobs(take bool) ([]Job, error) {
	var jobs []Job
	for _, group := range f.Stages {
		for i, listed := range group.Jobs {
			job := Job{Job: listed, Group: group.ID}
			for _, recorded := range listed.Attempts {
				attempt, err := ReadAttempt(f.withPublicMessages(recorded))
				if err != nil {
					return nil, fmt.Errorf("%s: %w", f.Path(recorded.Dir), err)
				}
				if take {
					attempt.dropOutputs()
				}
				job.Attempts = append(job.Attempts, attempt)
			}
			if take {
				job.Job.Attempts, group.Jobs[i].Attempts = nil, nil
			}
			jobs = append(jobs, job)
		}
	}
	return jobs, nil
}

func (a *Attempt) dropOutputs() {
	a.Attempt.Stages = nil
	for i := range a.Stages {
		a.Stages[i].Outputs = nil
	}
}

// StopperOf gives the first of the plan's own steps before a group that stopped the plan, or nil.
func (f *Folder) StopperOf(group string) *Stage {
	for _, result := range f.withPublicMessages(runlog.Attempt{Stages: f.Stages}).Stages {
		if result.ID == group {
			break
		} else if result.Status.Stops() {
			if result.Uses == "" {
				result.Message = "" // a group's quotes its jobs
			}
			return &Stage{Result: result}
		}
	}
	return nil
}

// Ungrouped reads the plan's own stages as one job, if an episode is among them, or else is nil.
// The job has no key, and the id of the first episode stands for its group.
func (f *Folder) Ungrouped() (*Job, error) {
	job, recorded := &Job{}, runlog.Attempt{Status: f.Status}
	for _, result := range f.Stages {
		if isGroup := result.Uses == ""; !isGroup || result.Status.Stops() {
			recorded.Stages = append(recorded.Stages, result)
		}
		if result.Uses == builtin.EpisodeStage {
			job.Group = cmp.Or(job.Group, result.ID)
			recorded.Seconds += result.Seconds
		}
	}
	if job.Group == "" {
		return nil, nil
	}
	attempt, err := ReadAttempt(f.withPublicMessages(recorded))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Dir, err)
	}
	job.Attempts = []Attempt{attempt}
	return job, nil
}
