package lang

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/record"
)

// maxRecordingBytes is well above what a plan may load.
const maxRecordingBytes = 256 << 20

// recordingLine is a line of a recording's file. The first has the Plan, and each other one answer of the disk.
type recordingLine struct {
	Plan  *Recording         `json:"plan,omitzero"`
	Files *formula.Recording `json:"files,omitzero"`
}

// Recorder keeps a plan's recording in a file, as the run reads more.
type Recorder struct {
	folder *formula.Folder
	file   *record.Journal[recordingLine]

	mu sync.Mutex
	// saved counts the folder's answers that are in the file.
	saved int
}

// Record starts the file at path for a run in runDir. It leaves out the plan's text, of which a run keeps a copy.
func (p *Plan) Record(path, runDir string) (*Recorder, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, &record.WriteError{Err: err}
	}
	file, err := record.OpenJournal[recordingLine](path)
	if err != nil {
		return nil, err
	}
	given := p.recording
	given.Text, given.Files, given.RunDir = nil, formula.Recording{}, runDir
	r := &Recorder{folder: p.folder, file: file}
	if err := r.save(recordingLine{Plan: &given}); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return r, nil
}

// CatchUp returns once all that the plan has read is on disk.
func (r *Recorder) CatchUp() error { return r.save() }

func (r *Recorder) save(lines ...recordingLine) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var fresh formula.Recording
	fresh, r.saved = r.folder.Since(r.saved)
	for _, pattern := range slices.Sorted(maps.Keys(fresh.Matches)) {
		one := map[string][]string{pattern: fresh.Matches[pattern]}
		lines = append(lines, recordingLine{Files: &formula.Recording{Matches: one}})
	}
	for _, path := range slices.Sorted(maps.Keys(fresh.Contents)) {
		one := map[string][]byte{path: fresh.Contents[path]}
		lines = append(lines, recordingLine{Files: &formula.Recording{Contents: one}})
	}
	if len(lines) == 0 {
		return nil
	}
	return r.file.Append(lines...)
}

// Close releases the file.
func (r *Recorder) Close() error { return r.file.Close() }

// ReadRecording reads what a Recorder wrote for the plan with that text. Its errors hold no value of a param.
func ReadRecording(path string, text []byte) (Recording, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxRecordingBytes {
		return Recording{}, fmt.Errorf("it is larger than the limit of %d MiB", maxRecordingBytes>>20)
	}
	var given *Recording
	files := formula.Recording{Matches: map[string][]string{}, Contents: map[string][]byte{}}
	for line, err := range record.Entries[recordingLine](path) {
		switch {
		case err != nil:
			return Recording{}, record.WithoutPath(err)
		case given == nil && line.Plan != nil:
			given = line.Plan
		case given != nil && line.Files != nil:
			maps.Copy(files.Matches, line.Files.Matches)
			maps.Copy(files.Contents, line.Files.Contents)
		default:
			return Recording{}, errors.New("a line does not follow from those before it")
		}
	}
	if given == nil {
		return Recording{}, errors.New("it is empty")
	}
	given.Text, given.Files = text, files
	return *given, nil
}
