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

// maxLoadedBytes bounds all that a plan's load() and read() calls read.
const maxLoadedBytes = 32 << 20

var errTooManyBytes = fmt.Errorf("the plan loads more than the limit of %d MiB", maxLoadedBytes>>20)

// Files answers glob(), load() and read(). It works out each answer once, so a run sees what its check saw.
type Files struct {
	folder *Folder

	mu      sync.Mutex
	answers map[string]fileAnswer
	// digests holds each path that was matched, with the digest of its content if it was read.
	digests        map[string]string
	bytes, records int
	values         valueCount
}

type fileAnswer struct {
	value any
	err   error
}

// NewFiles resolves patterns against a folder.
func NewFiles(folder *Folder) *Files {
	return &Files{folder: folder, answers: map[string]fileAnswer{}, digests: map[string]string{}}
}

// Digests returns what has been matched and read so far.
func (f *Files) Digests() map[string]string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return maps.Clone(f.digests)
}

// once answers a call from the paths that its pattern matches, unless the same call has its answer already.
func (f *Files) once(call string, pattern any, answer func(paths []string) (any, error)) (any, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := fmt.Sprint(call, "\x00", pattern)
	if known, ok := f.answers[key]; ok {
		return known.value, known.err
	}
	paths, err := f.folder.match(fmt.Sprint(pattern))
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if _, seen := f.digests[path]; !seen {
			f.digests[path] = ""
		}
	}
	value, err := answer(paths)
	f.answers[key] = fileAnswer{value, err}
	return value, err
}

func (f *Files) glob(args ...any) (any, error) {
	return f.once("glob", args[0], func(paths []string) (any, error) { return paths, nil })
}

func (f *Files) read(args ...any) (any, error) {
	return f.once("read", args[0], func(paths []string) (any, error) {
		if len(paths) > 1 {
			return nil, fmt.Errorf("read() gives one file, and %q matches %d; "+
				"for all, write map(glob(PATTERN), read(#))",
				args[0], len(paths))
		}
		data, err := f.content(paths[0], maxLoadedBytes)
		if err == nil {
			err = requireUTF8(data)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", paths[0], err)
		}
		return source.Text(data), nil
	})
}

func (f *Files) load(args ...any) (any, error) {
	idFields, err := idOption(args[1:])
	if err != nil {
		return nil, err
	}
	return f.once(fmt.Sprintf("load %q", idFields), args[0], func(paths []string) (any, error) {
		records := []any{}
		for _, path := range paths {
			found, err := f.recordsOf(path)
			if err == nil {
				err = markRecords(found, path, idFields)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			records = append(records, found.values...)
		}
		return records, nil
	})
}

func (f *Files) recordsOf(path string) (records, error) {
	// The YAML library reads UTF-16 too, and has its own message for what it cannot read.
	parse, limit, checkText := f.values.recordsOfJSON, int64(maxLoadedBytes), requireUTF8
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
	case ".jsonl", ".ndjson":
		parse = f.values.recordsOfLines
	case ".csv":
		parse = func(data []byte) (records, error) { return f.values.recordsOfTable(data, ",") }
	case ".tsv":
		parse = func(data []byte) (records, error) { return f.values.recordsOfTable(data, "\t") }
	case ".yaml", ".yml":
		parse, limit, checkText = f.values.recordsOfYAML, source.MaxBytes, func([]byte) error { return nil }
	case ".xlsx", ".xls", ".ods", ".numbers":
		return records{}, errors.New("load() does not read a workbook; save the sheet as CSV in UTF-8")
	default:
		return records{}, errors.New("load() reads .json, .jsonl, .yaml, .csv and .tsv files; " +
			"use a pattern that matches only those, such as tasks/*.json, or read() for a text")
	}
	data, err := f.content(path, limit)
	if err != nil {
		return records{}, err
	} else if err := checkText(data); err != nil {
		return records{}, err
	}
	found, err := parse(data)
	if f.records += len(found.values); err == nil && f.records > maxRecords {
		err = errTooManyRecords
	}
	return found, err
}

// content reads a file, and counts it towards the limit once.
func (f *Files) content(path string, limit int64) ([]byte, error) {
	if f.bytes > maxLoadedBytes {
		return nil, errTooManyBytes
	}
	data, err := f.folder.Read(path, limit)
	if err == nil && len(bytes.Trim(data, "\ufeff \t\r\n")) == 0 {
		return nil, errors.New("the file is empty")
	} else if err != nil || f.digests[path] != "" {
		return data, err
	}
	if f.bytes += len(data); f.bytes > maxLoadedBytes {
		return nil, errTooManyBytes
	}
	f.digests[path] = record.Digest(data)
	return data, nil
}

func requireUTF8(data []byte) error {
	if line, _, message := source.EncodingMistake(data); message != "" {
		return fmt.Errorf("line %d: %s", line, message)
	}
	return nil
}
