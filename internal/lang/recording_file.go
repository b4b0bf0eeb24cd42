package lang

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/record"
)

// These are well above what a plan may load.
const (
	maxRecordingBytes = 256 << 20
	maxRecordingPaths = 2_000_000
)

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
	if err := r.save(recordingLine{Plan: new(given.respelt(escape))}); err != nil {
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
		one := map[string][]string{escape(pattern): each(fresh.Matches[pattern], escape)}
		lines = append(lines, recordingLine{Files: &formula.Recording{Matches: one}})
	}
	for _, path := range slices.Sorted(maps.Keys(fresh.Contents)) {
		one := map[string][]byte{escape(path): fresh.Contents[path]}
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
	files, paths := formula.Recording{Matches: map[string][]string{}, Contents: map[string][]byte{}}, 0
	for line, err := range record.Entries[recordingLine](path) {
		switch {
		case err != nil:
			return Recording{}, record.WithoutPath(err)
		case given == nil && line.Plan != nil:
			given = new(line.Plan.respelt(unescape))
			continue
		case given == nil || line.Files == nil:
			return Recording{}, errors.New("a line does not follow from those before it")
		}
		for pattern, matches := range line.Files.Matches {
			files.Matches[unescape(pattern)], paths = each(matches, unescape), paths+1+len(matches)
		}
		for name, content := range line.Files.Contents {
			files.Contents[unescape(name)], paths = content, paths+1
		}
		if paths > maxRecordingPaths {
			return Recording{}, fmt.Errorf("it names more than the limit of %d files", maxRecordingPaths)
		}
	}
	if given == nil {
		return Recording{}, errors.New("it is empty")
	}
	given.Text, given.Files = text, files
	return *given, nil
}

// escapeMark starts text that is stored in quotes. A file's name or a param need not be UTF-8, and JSON must.
const escapeMark = "\x00"

func escape(text string) string {
	if utf8.ValidString(text) && !strings.HasPrefix(text, escapeMark) {
		return text
	}
	return escapeMark + strconv.Quote(text)
}

func unescape(text string) string {
	if quoted, escaped := strings.CutPrefix(text, escapeMark); escaped {
		text, _ = strconv.Unquote(quoted) // a wrong value gives a wrong fingerprint
	}
	return text
}

func each(texts []string, change func(string) string) []string {
	changed := make([]string, len(texts))
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}

func (r Recording) respelt(change func(string) string) Recording {
	r.Path, r.Dir, r.WorkDir, r.RunDir = change(r.Path), change(r.Dir), change(r.WorkDir), change(r.RunDir)
	r.Set = maps.Clone(r.Set)
	for name, value := range r.Set {
		r.Set[name] = change(value)
	}
	return r
}
