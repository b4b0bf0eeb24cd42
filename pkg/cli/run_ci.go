package cli

import (
	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// ciResults lists the stages and this shard's jobs.
// With a planPath, one that has no notes is noted at its line of the plan.
func (d *display) ciResults(run plan.Run, planPath string) (all []ciResult) {
	lines := d.plan.Lines()
	for _, stage := range run.Stages {
		own := []ciResult{stageResult(stage)}
		for _, job := range stage.Jobs {
			if job.Shard == run.Shard.Index {
				own = append(own, jobResult(stage.ID, job))
			}
		}
		for i, v := range own {
			if v.bad() && len(v.Notes) == 0 && planPath != "" {
				title := v.Name + " " + string(v.Status) + mockMark(run)
				own[i].Notes = []plan.Note{{File: planPath, Line: lines[stage.ID], Title: title, Message: v.Message}}
			}
		}
		all = append(all, own...)
	}
	return all
}

func stageResult(result plan.Result) ciResult {
	v := ciResult{
		Name: result.ID, Status: result.Status, Message: result.Message, Seconds: result.Seconds, Notes: result.Notes,
	}
	stage, _ := runs.ReadStage(result) // this run wrote the outputs
	if v.Status == plan.Passed && stage.GaveVerdict() && !stage.Checker.Passed {
		v.Status, v.Tolerated = plan.Failed, true
	}
	return v
}

// jobResult goes by a job's verdict where its stages passed, as a checker without an `expect` does when it says no.
func jobResult(group string, job plan.Job) ciResult {
	v := ciResult{Name: group + "/" + job.Key, Status: plan.Skipped, Message: "not started"}
	if len(job.Attempts) == 0 {
		return v
	}
	last := job.Attempts[len(job.Attempts)-1]
	v.Status, v.Seconds = last.Status, last.Seconds
	v.Message, _ = jobEnding(last)
	for _, result := range last.Stages {
		v.Notes = append(v.Notes, result.Notes...)
	}
	switch judged, _ := runs.ReadAttempt(last); {
	case v.Status != plan.Passed:
	case judged.Outcome == runs.NotPassed:
		v.Status, v.Tolerated = plan.Failed, true
	case judged.Outcome != runs.Passed:
		v.Status = plan.Skipped
	}
	return v
}
