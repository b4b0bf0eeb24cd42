// Package episode lets the model act on a desktop, and keeps a record that can be checked later.
//
// The journal (journal.go) is the only original. The loop (play.go) writes it ahead of each call
// and action. One state machine (history.go) reads it, live, after a crash and in a cold replay,
// and episode.json, traj.jsonl and the bundle are derived from that (files.go). The loop and a replay
// also build their requests with the same code (requests.go).
package episode

import (
	"path/filepath"
	"time"

	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/record"
)

// Label is on every record of an episode.
const Label = "BEDROCK COMPUTER-USE EPISODE RECORD - not a benchmark result; the checker has not been run"

// The contents of an episode's folder.
const (
	RecordFile     = "episode.json"
	TrajectoryFile = "traj.jsonl"
	JournalFile    = "journal.jsonl"
	ScreenshotsDir = "screenshots"
	BundleDir      = "bundle"
)

// Record is an episode.json.
type Record struct {
	record.Header
	Label string `json:"label"`
	ID    string `json:"episode_id"`

	Ending Ending `json:"ending"`
	// Message gives the cause of an ending that is a failure, and its remedy.
	Message string `json:"message,omitempty"`
	// Cause is the same in one word, for programs: a bedrock.Cause, a stop reason, the rule that rejected
	// an action, or one of the causes in ending.go. Format 1 has none.
	Cause string `json:"cause,omitempty"`
	// FinalText is the words of the model's last response.
	FinalText string `json:"final_text"`
	// Steps counts model calls, Actions those that were carried out.
	Steps   int `json:"steps"`
	Actions int `json:"actions"`
	// Screenshots counts those that were taken, ScreenshotsConverted those that the model was sent as JPEG.
	Screenshots          int `json:"screenshots"`
	ScreenshotsConverted int `json:"screenshots_converted"`
	// Counts is nil in format 1.
	*Counts
	// Keyboard is what a guest said of its own before a strict episode's first call.
	Keyboard guest.Keyboard `json:"keyboard,omitempty"`
	Bill
	APISeconds         float64   `json:"api_seconds"`
	EnvironmentSeconds float64   `json:"environment_seconds"`
	StartedAt          time.Time `json:"started_at"`
	EndedAt            time.Time `json:"ended_at"`

	Setup
}

// Counts say how the calls of an episode went.
type Counts struct {
	// Answers counts the steps whose call got a usable answer.
	Answers       int `json:"answers"`
	Conversations int `json:"conversations"`
	// ResentCalls counts the sends of each call after its first.
	ResentCalls int `json:"resent_calls"`
	// RejectedActions counts the tool calls that were at fault, and not the others of their turns.
	RejectedActions int `json:"rejected_actions"`
}

// ModelAnswered says that the model began the task, so that the episode's fate may depend on what it did.
func (r Record) ModelAnswered() bool {
	if r.Counts != nil {
		return r.Answers > 0
	}
	// In format 1, a call with no answer was the last.
	return r.Steps > 1 || r.Steps == 1 && r.Ending != EndpointError && r.PossiblyBilled == 0
}

// Read loads the episode.json in dir.
func Read(dir string) (Record, error) {
	return record.Read[Record](filepath.Join(dir, RecordFile))
}
