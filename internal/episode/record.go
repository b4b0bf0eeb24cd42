// Package episode lets the model act on a desktop, and keeps a record that can be checked later.
//
// The journal (journal.go) is the only original. The loop (play.go) writes it ahead of each call
// and action. One state machine (history.go) reads it, live, after a crash and in a cold replay,
// and episode.json, traj.jsonl and the bundle are derived from that (files.go).
package episode

import (
	"path/filepath"
	"time"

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
	// FinalText is the words of the model's last response.
	FinalText string `json:"final_text"`
	// Steps counts model calls, Actions those that were carried out.
	Steps   int `json:"steps"`
	Actions int `json:"actions"`
	// Screenshots counts those that were taken, ScreenshotsConverted those that the model was sent as JPEG.
	Screenshots          int `json:"screenshots"`
	ScreenshotsConverted int `json:"screenshots_converted"`
	Bill
	APISeconds         float64   `json:"api_seconds"`
	EnvironmentSeconds float64   `json:"environment_seconds"`
	StartedAt          time.Time `json:"started_at"`
	EndedAt            time.Time `json:"ended_at"`

	Setup
}

// Read loads the episode.json in dir.
func Read(dir string) (Record, error) {
	return record.Read[Record](filepath.Join(dir, RecordFile))
}
