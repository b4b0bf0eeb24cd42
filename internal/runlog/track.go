package runlog

import (
	"fmt"
	"maps"
	"slices"
)

// Track is the results of the plan's own stages, or of one attempt's. Only whoever runs those stages adds to it.
type Track struct {
	AttemptStart
	// Group and Dir are empty for the plan's own stages.
	Group, Dir string
	Results    []Result
	Requeued   Trouble
	// Began says when an attempt began, and Marks when each of the Results came.
	Began Mark
	Marks []Mark
}

// Last returns the newest result of a stage.
func (t *Track) Last(id string) (result Result, found bool) {
	for _, result := range slices.Backward(t.Results) {
		if result.ID == id {
			return result, true
		}
	}
	return Result{}, false
}

func (t *Track) index(stageDir string) int {
	return slices.IndexFunc(t.Results, func(result Result) bool { return result.Dir == stageDir })
}

// Own is the track of the stages outside the groups, and of the groups themselves.
func (l *Log) Own() *Track { return l.Track("") }

// Track is that of the attempt in a folder, or nil.
func (l *Log) Track(dir string) *Track {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tracks[dir]
}

// LastOn is the last attempt on a slot, in any group, or nil.
func (l *Log) LastOn(slotName string) *Track {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lastOn[slotName]
}

// Tracks lists a group's attempts in the order in which they began.
func (l *Log) Tracks(group string) []*Track {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.attempts[group])
}

// Groups lists the groups that have an attempt or a reset.
func (l *Log) Groups() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	groups := slices.AppendSeq(slices.Collect(maps.Keys(l.attempts)), maps.Keys(l.resets))
	slices.Sort(groups)
	return slices.Compact(groups)
}

// LastStart orders the plan's own steps by when each, or a stage of its jobs, last started. It is 0 for never.
func (l *Log) LastStart(id string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lastStart[id]
}

// Unfinished is a stage that started and did not end.
type Unfinished struct {
	Track  *Track
	Result Result
}

// Unfinished lists such stages in the order of their folders.
func (l *Log) Unfinished() (stages []Unfinished) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, dir := range slices.Sorted(maps.Keys(l.unfinished)) {
		t := l.unfinished[dir]
		stages = append(stages, Unfinished{t, t.Results[t.index(dir)]})
	}
	return stages
}

// Openings lists the start of the run and each resumption.
func (l *Log) Openings() []Opening {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.openings)
}

// PlanFile names the copy of the plan with that digest. One that a resumption changed is kept beside the first.
func (l *Log) PlanFile(digest string) string {
	if openings := l.Openings(); len(openings) == 0 || openings[0].PlanDigest == digest {
		return CopyFile
	}
	return fmt.Sprintf("plan.%.8s.yaml", digest)
}
