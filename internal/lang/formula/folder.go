package formula

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/cuaplan/cuaplan/internal/record"
)

// Recording is what a plan's expressions found in its folder. Paths are relative to that folder.
type Recording struct {
	// Matches has the paths that each pattern matched, and Contents each file that was read.
	Matches  map[string][]string `json:"matches,omitempty"`
	Contents map[string][]byte   `json:"contents,omitempty"`
}

// Folder is the only way from an expression to the disk. It asks the disk each question once, and records the answer.
type Folder struct {
	dir      string
	replayed bool

	mu        sync.Mutex
	recording Recording
	// answered lists the recording's keys in the order in which they came.
	answered []string
}

// OpenFolder reads from dir.
func OpenFolder(dir string) *Folder {
	return &Folder{dir: dir, recording: Recording{map[string][]string{}, map[string][]byte{}}}
}

// ReplayFolder answers from a recording alone.
func ReplayFolder(recording Recording) *Folder { return &Folder{replayed: true, recording: recording} }

// Replayed says that the folder stands for a recording.
func (f *Folder) Replayed() bool { return f.replayed }

// Since gives the answers after the first n, and how many there are now.
func (f *Folder) Since(n int) (Recording, int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	fresh := Recording{map[string][]string{}, map[string][]byte{}}
	for _, key := range f.answered[n:] {
		if paths, matched := f.recording.Matches[key]; matched {
			fresh.Matches[key] = paths
		}
		if content, read := f.recording.Contents[key]; read {
			fresh.Contents[key] = content
		}
	}
	return fresh, len(f.answered)
}

func (f *Folder) match(pattern string) ([]string, error) {
	return answer(f, f.recording.Matches, pattern, func() ([]string, error) { return matchOnDisk(f.dir, pattern) })
}

// Read gives the content of a file whose path is relative to the folder.
func (f *Folder) Read(path string, limit int64) ([]byte, error) {
	return answer(f, f.recording.Contents, path, func() ([]byte, error) {
		return record.ReadLimited(filepath.Join(f.dir, path), limit)
	})
}

// answer gives what is on record for key, or else records what ask gives.
func answer[T any](f *Folder, recorded map[string]T, key string, ask func() (T, error)) (T, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	value, known := recorded[key]
	if known {
		return value, nil
	} else if f.replayed {
		return value, fmt.Errorf("%q is not among the files on record", key)
	}
	value, err := ask()
	if err == nil {
		recorded[key], f.answered = value, append(f.answered, key)
	}
	return value, err
}

// matchOnDisk gives paths relative to the plan's folder, so that they are the same on every machine.
func matchOnDisk(dir, pattern string) ([]string, error) {
	// A path param is absolute, and the folders above the plan may have [ or { in their names.
	relative, err := filepath.Rel(dir, pattern)
	if err != nil {
		relative = filepath.Clean(pattern)
	}
	if _, err := os.Stat(filepath.Join(dir, relative)); err == nil {
		relative = globSyntax.ReplaceAllString(relative, `\$0`) // a file may well be called tasks [old].json
	}
	base, rest := doublestar.SplitPattern(relative)
	base = filepath.Join(dir, base)
	names, err := doublestar.Glob(os.DirFS(base), rest, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, fmt.Errorf("cannot match %q: %w", pattern, err)
	}
	var paths []string
	for _, name := range names {
		if isHidden(name) && !isHidden(rest) {
			continue // as in a shell: editors and file managers leave such files about
		}
		path, err := filepath.Rel(dir, filepath.Join(base, name))
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %q; a pattern is relative to this file's folder", pattern)
	}
	slices.Sort(paths)
	return paths, nil
}

var globSyntax = regexp.MustCompile(`[\\*?\[\]{}]`)

func isHidden(path string) bool { return strings.HasPrefix(path, ".") || strings.Contains(path, "/.") }
