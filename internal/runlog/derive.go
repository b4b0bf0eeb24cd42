package runlog

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/record"
)

// Attempt sums up a track. A stage that it never reached is listed as skipped and cut off.
func (l *Log) Attempt(t *Track) Attempt {
	a := Attempt{Dir: t.Dir, Slot: t.Slot, Status: Passed, Requeued: t.Requeued, Stages: slices.Clip(t.Results)}
	for _, result := range t.Results {
		a.Seconds += result.Seconds
	}
	rank := []Status{Passed, Failed, Error, Interrupted}
	for _, stage := range l.outlines[t.Group] {
		result, reached := t.Last(stage.ID)
		if !reached && t.ResetOnly {
			continue
		} else if !reached {
			result = stage
			result.Status, result.CutOff, result.Message = Skipped, true, "not reached when this was written"
			a.Stages = append(a.Stages, result)
		}
		if result.CutOff {
			result.Status = Interrupted
		}
		if slices.Index(rank, result.Status) > slices.Index(rank, a.Status) {
			a.Status = result.Status
		}
	}
	return a
}

// Header keeps a run in the format that it began in, also when a later release resumes it.
func (l *Log) Header() record.Header {
	l.mu.Lock()
	defer l.mu.Unlock()
	first := l.openings[0]
	return record.NewHeader(first.Mode != Real || l.mock != nil && *l.mock).InVersion(first.SchemaVersion)
}

// Run derives run.json: the run as it stands if nothing more happens. No job may be adding to the log.
func (l *Log) Run() Run {
	first, own := l.openings[0], l.Attempt(l.tracks[""])
	run := Run{
		Header: l.Header(), Name: first.Name, Status: own.Status, Mode: first.Mode,
		Fingerprint: first.Fingerprint, Shard: first.Shard, StartedAt: first.Time, EndedAt: l.closed,
	}
	if run.Status == Error {
		run.Status = Failed
	}
	newest := map[string]int{}
	for i, result := range own.Stages {
		newest[result.ID] = i
	}
	for i, result := range own.Stages {
		if newest[result.ID] != i && result.Dir != "" {
			run.Earlier = append(run.Earlier, result)
		}
	}
	for _, stage := range l.outlines[""] {
		result := own.Stages[newest[stage.ID]]
		result.Jobs, result.Resets = l.jobsOf(stage.ID), l.resetsOf(stage.ID)
		run.Stages = append(run.Stages, result)
	}
	for result := range run.Results() {
		run.SpentUSD += result.SpentUSD
	}
	return run
}

func (l *Log) jobsOf(group string) []Job {
	attempts := map[string][]Attempt{}
	for _, t := range l.attempts[group] {
		attempts[t.Job] = append(attempts[t.Job], l.Attempt(t))
	}
	jobs := slices.Clone(l.jobs[group])
	for i := range jobs {
		jobs[i].Attempts = attempts[jobs[i].Key]
	}
	return jobs
}
