package runlog

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Mark says what the plan's expressions could see at an entry of the journal.
type Mark struct {
	// Openings counts the run's openings before the entry, and Own the results of the plan's own steps.
	Openings, Own int
	// Inputs are those of a stage that started.
	Inputs jsontext.Value
}

// mark notes when an entry that has been applied began an attempt or added a result.
func (l *Log) mark(e Entry) {
	now, t := Mark{len(l.openings), len(l.tracks[""].Results), e.Inputs}, l.tracks[e.Attempt]
	switch {
	case t == nil:
	case len(t.Marks) < len(t.Results):
		t.Marks = append(t.Marks, now)
	case e.Began != nil:
		t.Began = now
	}
}

// Outline lists the steps of a group, or the plan's own under "", and the group's jobs.
func (l *Log) Outline(group string) ([]Result, []Job) { return l.outlines[group], l.jobs[group] }

// RecordingFile names the file with the params and loaded files of an opening, counted from 1.
func RecordingFile(opening int) string {
	if opening == 1 {
		return "recording.jsonl"
	}
	return fmt.Sprintf("recording.%d.jsonl", opening)
}

// Origin names a stage by its run's start and fingerprint, and by its own folder.
func (l *Log) Origin(stageDir string) string {
	first := l.Openings()[0]
	return first.Time.Format(time.RFC3339Nano) + " " + first.Fingerprint + " " + stageDir
}
