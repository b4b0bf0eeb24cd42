package runner

import "github.com/cuaplan/cuaplan/internal/runlog"

// Observer follows a run. Jobs call it side by side. Outside a group, job is empty.
type Observer interface {
	Progress(job, stage, text string)
	StageEnded(job string, result runlog.Result)
	GroupStarted(tally Tally)
	JobEnded(job string, attempt runlog.Attempt, tally Tally)
}

// Tally counts the jobs of a group that this run is to do, those done before a resumption included.
type Tally struct {
	Group                   string
	Total, Done, Unmeasured int
	Slots                   int
	SpentUSD                float64
}

type unobserved struct{}

func (unobserved) Progress(_, _, _ string)                {}
func (unobserved) StageEnded(string, runlog.Result)       {}
func (unobserved) GroupStarted(Tally)                     {}
func (unobserved) JobEnded(string, runlog.Attempt, Tally) {}
