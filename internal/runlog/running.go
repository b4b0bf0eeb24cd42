package runlog

import (
	"slices"
	"time"
)

// RunSoFar is Run for a run whose process is alive. What Run takes for cut off is here Running or Waiting,
// unless an earlier process was cut off in it.
func (l *Log) RunSoFar() Run {
	run := l.Run()
	run.Status, run.EndedAt = Running, time.Time{}
	l.markProgress(l.Own(), run.Stages)
	for i := range run.Stages {
		step := &run.Stages[i]
		if step.ID == l.openGroup {
			step.Status, step.CutOff, step.Message = Running, false, ""
		}
		for _, job := range step.Jobs {
			for n := range job.Attempts {
				l.markAttempt(&job.Attempts[n])
			}
		}
	}
	return run
}

func (l *Log) markAttempt(attempt *Attempt) {
	t := l.Track(attempt.Dir)
	attempt.Stages = slices.Clone(attempt.Stages) // they may be the track's own
	if l.markProgress(t, attempt.Stages) {
		attempt.Status = Running
	}
}

// markProgress marks the stages of a track that are running or yet to come, and says whether there is one.
func (l *Log) markProgress(t *Track, stages []Result) (going bool) {
	ofThisProcess := t.Dir == "" || t.Began.Openings == len(l.openings)
	for i := range stages {
		stage := &stages[i]
		if _, reached := t.Last(stage.ID); !reached && ofThisProcess {
			stage.Status = Waiting
		} else if l.unfinished[stage.Dir] == t {
			stage.Status = Running
		} else {
			continue
		}
		stage.CutOff, stage.Message, going = false, "", true
	}
	return going
}
