package episode

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// Conclude replays the journal in dir, and first ends it if a crash or a failed write left it open.
// Nothing is repeated. The history is nil if the episode never started.
func Conclude(dir string, each func(number int, body []byte)) (*History, error) {
	h, err := Replay(dir, each)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && h.phase == unstarted:
		return nil, nil
	case err != nil || h.Ended():
		return h, err
	}
	last := entry{End: new(h.cutOff()), At: time.Now().UTC(), Header: h.header()}
	journal, err := record.OpenJournal[entry](filepath.Join(dir, JournalFile))
	if err != nil {
		return nil, err
	}
	return h, errors.Join(h.apply(last), journal.Append(last), journal.Close())
}

// cutOff is the end of a journal that stops short.
func (h *History) cutOff() end {
	message := "cuaplan was killed, or could not write, before the episode ended"
	switch h.phase {
	case concluded:
		return h.end
	case calling:
		message += ", during a call" + possiblyBilled
	case acting:
		message += ", during an action that may have run"
	}
	return end{Ending: Interrupted, Message: message}
}

// Finish derives the bundle, traj.jsonl and episode.json from a cold replay of the journal in dir.
// It serves after a crash too. The record is zero if the episode never started.
func Finish(dir string) (Record, error) {
	h, err := Conclude(dir, nil)
	if h == nil || err != nil {
		return Record{}, err
	}
	files, err := h.files()
	if err == nil {
		err = trace.Write(filepath.Join(dir, BundleDir), h.tables())
	}
	if err == nil {
		err = record.WriteFiles(dir, files)
	}
	return h.Record(), err
}

// files gives the bytes of episode.json and traj.jsonl.
func (h *History) files() (map[string][]byte, error) {
	var trajectory []byte
	for _, step := range h.Steps {
		if h.version == 1 {
			step.Sends = nil
		}
		line, err := json.Marshal(step, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return nil, fmt.Errorf("step %d cannot be written as JSON: %w", step.Number, err)
		}
		trajectory = append(append(trajectory, line...), '\n')
	}
	summary, err := record.Encode(h.Record())
	return map[string][]byte{RecordFile: summary, TrajectoryFile: trajectory}, err
}

// Record is the episode.json of a history. It has no ending while the journal has none.
func (h *History) Record() Record {
	r := Record{
		Header: h.header(), Label: Label, ID: h.id(), Setup: h.Setup, Steps: len(h.Steps), Bill: h.Bill(),
		Actions: max(len(h.screenshots)-1, 0), Screenshots: len(h.screenshots), Keyboard: h.keyboard,
		EnvironmentSeconds: h.opening, StartedAt: h.first, EndedAt: h.last, FinalText: h.turn.Text,
	}
	if h.Ended() {
		r.Ending, r.Message = h.end.Ending, h.end.Message
	}
	if h.version > 1 {
		r.Counts, r.Cause = new(h.counts()), h.end.Cause
	}
	for _, view := range h.views {
		if view.mediaType() == bedrock.JPEG {
			r.ScreenshotsConverted++
		}
	}
	for _, step := range h.Steps {
		r.APISeconds += step.APISeconds
		r.EnvironmentSeconds += step.EnvironmentSeconds
	}
	return r
}

func (h *History) counts() (counts Counts) {
	for _, step := range h.Steps {
		if step.Number == 1 || step.NewConversation {
			counts.Conversations++
		}
		if step.StopReason != "" {
			counts.Answers++
		}
		counts.ResentCalls += len(step.Sends) - 1
		for _, act := range step.Acts {
			if act.Verdict == Block && act.Rule != ruleSameTurn {
				counts.RejectedActions++
			}
		}
	}
	return counts
}

func (h *History) id() string { return "episode_" + record.Digest([]byte(h.Salt))[:16] }

// Images gives the digest of each image that the journal refers to, by its name in the folder.
func (h *History) Images() map[string]string {
	digests := map[string]string{}
	for _, screenshot := range h.screenshots {
		digests[screenshot.Name] = screenshot.SHA256
	}
	for _, view := range h.views {
		digests[view.Name] = view.SHA256
	}
	return digests
}

// Derived gives each file that follows from an ended journal and its checkers' verdicts,
// which are keyed by CheckerName.
func (h *History) Derived(checkers map[string]Verdict) (map[string][]byte, error) {
	files, err := h.files()
	if err != nil {
		return nil, err
	}
	bundle, err := h.Bundle(checkers)
	for name, data := range bundle {
		files[BundleDir+"/"+name] = data
	}
	return files, err
}
