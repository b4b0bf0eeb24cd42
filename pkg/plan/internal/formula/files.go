package formula

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/source"
)

// maxLoadedBytes bounds all that a plan's load() calls read.
const maxLoadedBytes = 32 << 20

// Files answers glob() and load(). It reads each pattern once, so a run sees what its check saw.
type Files struct {
	dir string

	mu      sync.Mutex
	paths   map[string][]string
	records map[string][]any
	// digests holds each path that was matched, with the digest of its content if it was loaded.
	digests map[string]string
	loaded  int
	values  valueCount
}

// NewFiles resolves patterns against dir.
func NewFiles(dir string) *Files {
	return &Files{dir: dir, paths: map[string][]string{}, records: map[string][]any{}, digests: map[string]string{}}
}

// Digests returns what has been matched and loaded so far.
func (f *Files) Digests() map[string]string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return maps.Clone(f.digests)
}

func (f *Files) glob(args ...any) (any, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.match(fmt.Sprint(args[0]))
}

// match gives paths relative to the plan's folder, so that they are the same on every machine.
func (f *Files) match(pattern string) ([]string, error) {
	if paths, ok := f.paths[pattern]; ok {
		return paths, nil
	}
	// A path param is absolute, and the folders above the plan may have [ or { in their names.
	relative, err := filepath.Rel(f.dir, pattern)
	if err != nil {
		relative = filepath.Clean(pattern)
	}
	if _, err := os.Stat(filepath.Join(f.dir, relative)); err == nil {
		relative = globSyntax.ReplaceAllString(relative, `\$0`) // a file may well be called tasks [old].json
	}
	base, rest := doublestar.SplitPattern(relative)
	base = filepath.Join(f.dir, base)
	names, err := doublestar.Glob(os.DirFS(base), rest, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, fmt.Errorf("cannot match %q: %w", pattern, err)
	}
	var paths []string
	for _, name := range names {
		if isHidden(name) && !isHidden(rest) {
			continue // as in a shell: editors and file managers leave such files about
		}
		path, err := filepath.Rel(f.dir, filepath.Join(base, name))
		if err != nil {
			return nil, err
		}
		if _, seen := f.digests[path]; !seen {
			f.digests[path] = ""
		}
		paths = append(paths, path)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %q; a pattern is relative to the plan's folder", pattern)
	}
	slices.Sort(paths)
	f.paths[pattern] = paths
	return paths, nil
}

var globSyntax = regexp.MustCompile(`[\\*?\[\]{}]`)

func isHidden(path string) bool { return strings.HasPrefix(path, ".") || strings.Contains(path, "/.") }

func (f *Files) load(args ...any) (any, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	pattern := fmt.Sprint(args[0])
	if records, ok := f.records[pattern]; ok {
		return records, nil
	}
	paths, err := f.match(pattern)
	if err != nil {
		return nil, err
	}
	records := []any{}
	for _, path := range paths {
		more, err := f.read(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		records = append(records, more...)
	}
	f.records[pattern] = records
	return records, nil
}

func (f *Files) read(path string) ([]any, error) {
	parse, limit := f.values.recordsOfJSON, int64(maxLoadedBytes)
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
	case ".jsonl", ".ndjson":
		parse = f.values.recordsOfLines
	case ".yaml", ".yml":
		parse, limit = f.values.recordsOfYAML, source.MaxBytes
	default:
		return nil, errors.New("load() reads .json, .jsonl, .yaml and .yml files; use a pattern that matches only those, such as tasks/*.json")
	}
	data, err := record.ReadLimited(filepath.Join(f.dir, path), limit)
	if err != nil {
		return nil, err
	}
	if f.loaded += len(data); f.loaded > maxLoadedBytes {
		return nil, fmt.Errorf("the plan loads more than the limit of %d MiB", maxLoadedBytes>>20)
	}
	f.digests[path] = record.Digest(data)
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("the file is empty")
	}
	return parse(data)
}
