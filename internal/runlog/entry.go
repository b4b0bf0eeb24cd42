// Package runlog is the run's log: the entries of its journal (entry.go), the state that they add up to (log.go),
// and the run.json (run.go) that is derived from that state (derive.go, running.go).
// The runner writes a Log as it goes. Everyone else gets one from package runs.
package runlog

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/record"
)

// JournalFile is the runner's write-ahead record.
const JournalFile = "journal.jsonl"

// Entry is a line of the journal, with one of its pointers set.
type Entry struct {
	Opened *Opening `json:"opened,omitzero"`
	// Group and Attempt say where what follows belongs; both are empty outside groups.
	Group   string `json:"group,omitempty"`
	Attempt string `json:"attempt,omitempty"`

	// Outlined and Planned list the plan's stages and jobs, once, before the first opening.
	Outlined *Result `json:"outlined,omitzero"`
	Planned  *Job    `json:"planned,omitzero"`
	// Mock says whether the first endpoint that a stage found was the mock.
	Mock  *bool         `json:"mock_endpoint,omitzero"`
	Began *AttemptStart `json:"began,omitzero"`
	// Started is on disk before a stage acts. A stage that is skipped has only Ended.
	Started *Result `json:"started,omitzero"`
	Ended   *Result `json:"ended,omitzero"`
	// Inputs goes with Started, and maps each input that the plan writes to a digest of its value.
	Inputs jsontext.Value `json:"inputs,omitzero"`
	// Requeued says why the job of an attempt that has ended went back to the queue.
	Requeued *Trouble `json:"requeued,omitzero"`

	Closed *time.Time `json:"closed,omitzero"`
}

// Opening starts a run, and each resumption of it.
type Opening struct {
	record.Header
	Name        string    `json:"name"`
	Mode        Mode      `json:"mode"`
	Fingerprint string    `json:"fingerprint"`
	PlanDigest  string    `json:"plan_sha256"`
	Shard       Shard     `json:"shard"`
	Time        time.Time `json:"time"`
	// Only lists the jobs that --only picked, each as GROUP/KEY.
	Only []string `json:"only,omitempty"`
	// EarlierSeal is the seal that a resumption broke.
	EarlierSeal string `json:"earlier_seal,omitempty"`
}

// AttemptStart says which job an attempt is of, and on which slot it runs.
type AttemptStart struct {
	Job  string `json:"job"`
	Slot string `json:"slot,omitempty"`
	// ResetOnly says that this is a Reset, and no attempt at the job.
	ResetOnly bool `json:"reset_only,omitzero"`
}
