package formula

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"sync"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/source"
)

// maxLoadedBytes bounds all that a plan's load() calls read.
const maxLoadedBytes = 32 << 20

// Files answers glob() and load(). It reads each pattern once, so a run sees what its check saw.
type Files struct {
	folder *Folder

	mu      sync.Mutex
	matched map[string]bool
	records map[string][]any
	// digests holds each path that was matched, with the digest of its content if it was loaded.
	digests map[string]string
	loaded  int
	values  valueCount
}

// NewFiles resolves patterns against a folder.
func NewFiles(folder *Folder) *Files {
	return &Files{folder: folder, matched: map[string]bool{}, records: map[string][]any{}, digests: map[string]string{}}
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

// match notes the paths that a pattern matches.
func (f *Files) match(pattern string) ([]string, error) {
	paths, err := f.folder.match(pattern)
	if err != nil || f.matched[pattern] {
		return paths, err
	}
	f.matched[pattern] = true
	for _, path := range paths {
		if _, seen := f.digests[path]; !seen {
			f.digests[path] = ""
		}
	}
	return paths, nil
}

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
		return nil, errors.New("load() reads .json, .jsonl, .yaml and .yml files; " +
			"use a pattern that matches only those, such as tasks/*.json")
	}
	data, err := f.folder.read(path, limit)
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
