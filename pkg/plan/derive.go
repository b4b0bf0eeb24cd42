package plan

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/source"
)

// attempt sums up a track. A stage that it never reached is listed as skipped and cut off.
func (l *ledger) attempt(t *track) Attempt {
	a := Attempt{Dir: t.dir, Slot: t.Slot, Status: Passed, Stages: slices.Clip(t.results)}
	for _, result := range t.results {
		a.Seconds += result.Seconds
	}
	rank := []Status{Passed, Failed, Error, Interrupted}
	for _, stage := range l.outlines[t.group] {
		result, reached := t.last(stage.ID)
		if !reached {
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

// header keeps a run in the format that it began in, also when a later release resumes it.
func (l *ledger) header() record.Header {
	return record.NewHeader(l.isMock()).InVersion(l.openings[0].SchemaVersion)
}

// run derives run.json.
func (l *ledger) run() Run {
	first, own := l.openings[0], l.attempt(l.tracks[""])
	run := Run{
		Header: l.header(), Name: first.Name, Status: own.Status, Mode: first.Mode,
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
		result.Jobs = l.jobsOf(stage.ID)
		run.Stages = append(run.Stages, result)
	}
	for result := range run.Results() {
		run.SpentUSD += result.SpentUSD
	}
	return run
}

func (l *ledger) jobsOf(group string) []Job {
	attempts := map[string][]Attempt{}
	for _, t := range l.attempts[group] {
		attempts[t.Job] = append(attempts[t.Job], l.attempt(t))
	}
	jobs := slices.Clone(l.jobs[group])
	for i := range jobs {
		jobs[i].Attempts = attempts[jobs[i].Key]
	}
	return jobs
}

// Verify checks a run's run.json and plan against its journal, and returns the run.
func Verify(dir string) (Run, error) {
	l, err := readLedger(dir)
	if err != nil {
		return Run{}, err
	} else if len(l.openings) == 0 {
		return Run{}, errors.New("the run's journal is empty")
	}
	run := l.run()
	for _, opened := range l.openings {
		name := l.planFile(opened.PlanDigest)
		if text, err := record.ReadLimited(filepath.Join(dir, name), source.MaxBytes); err != nil || record.Digest(text) != opened.PlanDigest {
			return run, fmt.Errorf("%s is not the plan that ran", name)
		}
	}
	if !record.Holds(filepath.Join(dir, RunFile), run) {
		return run, fmt.Errorf("%s is not what the run's %s adds up to", RunFile, journalFile)
	}
	return run, nil
}
