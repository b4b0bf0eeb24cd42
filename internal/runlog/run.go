package runlog

import (
	"iter"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/record"
)

// Status is how a stage, a job or a run ended.
type Status string

// A stage ends in one of the first five. A job ends Passed, Failed, Error or Interrupted, and a run in one of those
// but Error.
const (
	Passed      Status = "passed"
	Failed      Status = "failed"  // it looked, and the answer is no
	Error       Status = "error"   // it could not do its work
	Skipped     Status = "skipped" // its `if` was false, or the plan had stopped
	NotRun      Status = "not_run" // a dry run left it out
	Interrupted Status = "interrupted"
)

// These are found only in a run that is going, and are never stored.
const (
	Running Status = "running"
	Waiting Status = "waiting" // a stage that is yet to be reached
)

// Stops says whether a stage that ended so stops its plan.
func (s Status) Stops() bool { return s == Failed || s == Error }

// Mode says what a run talked to.
type Mode string

// The modes of a run.
const (
	Real      Mode = "real"
	MockModel Mode = "mock-model"
	DryRun    Mode = "dry-run"
)

// Shard is one of Count shares of a plan's jobs. Index counts from 0.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Run is a run's run.json.
type Run struct {
	record.Header
	Name   string `json:"name"`
	Status Status `json:"status"`
	Mode   Mode   `json:"mode"`
	// Fingerprint covers the stages, params and loaded files.
	// Shards of one run, and a run and its resumption, share it.
	Fingerprint string    `json:"fingerprint"`
	Shard       Shard     `json:"shard"`
	StartedAt   time.Time `json:"started_at"`
	EndedAt     time.Time `json:"ended_at"`
	// SpentUSD is an estimate, in which a call with unknown usage counts as the most that it could cost.
	SpentUSD float64  `json:"spent_usd"`
	Stages   []Result `json:"stages"`
	// Earlier holds the results that a newer one followed: on a resumption, or after a reset that also ran first.
	Earlier []Result `json:"earlier,omitempty"`
}

// Result is what one stage, or one group, came to.
type Result struct {
	ID      string `json:"id"`
	Uses    string `json:"uses,omitempty"` // empty for a group
	Status  Status `json:"status"`
	Message string `json:"message,omitempty"`
	// Detail is the message with what a public log must not show, such as what a command printed.
	Detail string `json:"detail,omitempty"`
	Always bool   `json:"always,omitzero"`
	// CutOff says that an interruption or a crash ended the stage.
	CutOff bool `json:"cut_off,omitzero"`
	// IfFalse says that the step was skipped because its `if` was false. Ask SkippedByIf.
	IfFalse bool `json:"if_false,omitzero"`
	// Unmet says that an `always` stage was skipped for want of an output.
	Unmet    bool    `json:"unmet,omitzero"`
	Seconds  float64 `json:"seconds"`
	SpentUSD float64 `json:"spent_usd,omitzero"`
	// Dir is the stage's folder, relative to the run's. It exists only if the stage wrote something.
	Dir string `json:"dir,omitempty"`
	// Shares is the digest of the key under which the stage did its work for later stages too.
	Shares string `json:"shares,omitempty"`
	// Handles names the stored handles that the stage took, by input, as paths relative to the
	// run's folder (absolute if outside it).
	Handles map[string]string `json:"handles,omitempty"`
	// Command is the stage's command as the plan wrote it, without the value of any expression.
	Command string `json:"command,omitempty"`
	// Programs has the SHA-256 of a host command's program and of each file that its arguments name, by the name that
	// the plan gives it. A job's own file, such as its task, has a name of its own, so the names may differ between
	// jobs: a program has changed only where one name has two digests.
	Programs map[string]string `json:"programs,omitempty"`
	// ProgramPaths says where those were found whose name is not their path. It can hold a param's value.
	ProgramPaths map[string]string `json:"program_paths,omitempty"`
	// Outputs holds each output as JSON; a stored handle is a path like those of Handles.
	Outputs map[string]jsontext.Value `json:"outputs,omitempty"`
	Notes   []Note                    `json:"notes,omitempty"`
	// Jobs lists every job of a group, those of other shards too.
	Jobs []Job `json:"jobs,omitempty"`
	// Resets lists those that a group ran on its slots between attempts.
	Resets []Reset `json:"resets,omitempty"`
	// Trouble is what a stage that ended in error blames. For a group, it is why jobs were left in the queue.
	Trouble Trouble `json:"trouble,omitempty"`

	// Reused says that a resumption took the result from the record.
	Reused bool `json:"-"`
}

// SkippedByIf says that the step's `if` was false. Format 1 said so only in its message, whose words are fixed.
func (r Result) SkippedByIf() bool {
	return r.IfFalse || r.Status == Skipped && r.Message == format1IfFalse
}

const format1IfFalse = "its `if` is false"

// Note points at a place in a file, for annotations in CI.
type Note struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitzero"`
	Title   string `json:"title"`
	Message string `json:"message"`
}

// Job is one combination of a group's matrix and one repeat.
type Job struct {
	Key string `json:"key"`
	// Values names the job's value for each matrix key, in the matrix's order.
	Values []Label `json:"values"`
	Repeat int     `json:"repeat"` // from 1
	Shard  int     `json:"shard"`
	// Attempts is empty if the job never started. Only the last attempt can be a measured one.
	Attempts []Attempt `json:"attempts,omitempty"`
}

// Label is a matrix key and the name of a value: a scalar as written, or an object's id or name.
type Label struct {
	Key  string `json:"key"`
	Name string `json:"name"`
}

// Attempt is one run of a job's stages.
type Attempt struct {
	Dir     string  `json:"dir"` // relative to the run's folder
	Status  Status  `json:"status"`
	Slot    string  `json:"slot,omitempty"`
	Seconds float64 `json:"seconds"`
	// Requeued is set if the attempt was lost, and its job went back to the queue.
	Requeued Trouble `json:"requeued,omitempty"`
	// Stages is in the order in which they ran. A reset that a resumption ran again is listed again.
	Stages []Result `json:"stages"`
}

// RunFile is the name of a run's main record.
const RunFile = "run.json"

// CopyFile is the name of a run's copy of its plan.
const CopyFile = "plan.yaml"

// Results yields every stage's result, earlier ones and those inside jobs too.
func (r Run) Results() iter.Seq[Result] {
	return func(yield func(Result) bool) {
		_ = yieldResults(r.Earlier, yield) && yieldResults(r.Stages, yield)
	}
}

func yieldResults(results []Result, yield func(Result) bool) bool {
	for _, result := range results {
		if !yield(result) {
			return false
		}
		for _, reset := range result.Resets {
			if !yieldResults(reset.Stages, yield) {
				return false
			}
		}
		for _, job := range result.Jobs {
			for _, attempt := range job.Attempts {
				if !yieldResults(attempt.Stages, yield) {
					return false
				}
			}
		}
	}
	return true
}
