package plan

import (
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// These are the content of run.json, which docs/run-folder.md describes.
type (
	// Run is a run's run.json.
	Run = runlog.Run
	// Result is what one stage, or one group, came to.
	Result = runlog.Result
	// Job is one combination of a group's matrix and one repeat.
	Job = runlog.Job
	// Label is a matrix key and the name of a job's value for it.
	Label = runlog.Label
	// Attempt is one run of a job's stages.
	Attempt = runlog.Attempt
	// Note points at a place in a file, for annotations in CI.
	Note = runlog.Note
	// Shard is one of Count shares of a plan's jobs. Index counts from 0.
	Shard = runlog.Shard
	// Status is how a stage, a job or a run ended.
	Status = runlog.Status
	// Mode says what a run talked to.
	Mode = runlog.Mode
)

// How a stage, a job or a run ended.
const (
	Passed      = runlog.Passed
	Failed      = runlog.Failed  // it looked, and the answer is no
	Error       = runlog.Error   // it could not do its work
	Skipped     = runlog.Skipped // its `if` was false, or the plan had stopped
	NotRun      = runlog.NotRun  // a dry run left it out
	Interrupted = runlog.Interrupted
)

// The modes of a run.
const (
	Real      = runlog.Real
	MockModel = runlog.MockModel
	DryRun    = runlog.DryRun
)

// Verify reads a sealed run. It checks the folder against its seal, and run.json and the plan against the journal.
// The command `cuaplan verify` goes further, and derives each stage's records again.
func Verify(dir string) (Run, error) {
	folder, err := runs.Open(dir)
	if err == nil && !folder.Sealed() {
		err = record.ErrUnsealed
	}
	return folder.Run, err
}
