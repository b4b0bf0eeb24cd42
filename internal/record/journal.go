package record

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxEntryBytes bounds one line of a journal, so that a hostile one cannot exhaust memory.
const maxEntryBytes = 64 << 20

var errLongLine = fmt.Errorf("a line is longer than the limit of %d MiB", maxEntryBytes>>20)

// Journal is an append-only file of JSON lines. An entry counts once its newline is on disk.
type Journal[T any] struct {
	file *os.File
	mu   sync.Mutex
	// failed stays set: an entry after a torn one would be unreadable.
	failed error
}

// OpenJournal opens path for appending with OpenLines.
func OpenJournal[T any](path string) (*Journal[T], error) {
	file, err := OpenLines(path)
	if err != nil {
		return nil, err
	}
	return &Journal[T]{file: file}, nil
}

// OpenLines opens a file of lines for appending. It makes the file, or drops a last line that a crash cut short.
func OpenLines(path string) (*os.File, error) {
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if err := requireRegular(path, math.MaxInt64); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot append to %s: %w", path, err)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, fileMode)
	if err != nil {
		return nil, writeError(err)
	}
	if err := errors.Join(dropTornLine(file), syncDir(filepath.Dir(path))); err != nil {
		return nil, writeError(errors.Join(err, file.Close()))
	}
	return file, nil
}

// dropTornLine reads only as much of the end as one entry can take.
func dropTornLine(file *os.File) error {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	start := max(size-maxEntryBytes, 0)
	tail := make([]byte, size-start)
	if _, err := file.ReadAt(tail, start); err != nil {
		return err
	}
	whole := bytes.LastIndexByte(tail, '\n') + 1
	if whole == 0 && start > 0 {
		return fmt.Errorf("%s: %w", file.Name(), errLongLine)
	}
	return file.Truncate(start + int64(whole))
}

// Append returns once the entries are on disk. It is safe for concurrent use.
func (j *Journal[T]) Append(entries ...T) error {
	if err := j.Note(entries...); err != nil {
		return err
	}
	return writeError(j.file.Sync()) // outside the lock, so that concurrent writers share a flush
}

// Note is Append for entries that nothing waits on: they survive the process, and the next Append flushes them.
func (j *Journal[T]) Note(entries ...T) error {
	var lines []byte
	for _, entry := range entries {
		line, err := json.Marshal(entry, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return err
		}
		lines = append(append(lines, line...), '\n')
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.failed == nil {
		_, j.failed = j.file.Write(lines)
	}
	return writeError(j.failed)
}

// Close releases the file.
func (j *Journal[T]) Close() error { return writeError(j.file.Close()) }

// Entries reads a journal in order and stops at the first error. A last line without its newline is not an entry.
func Entries[T any](path string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		if err := requireRegular(path, math.MaxInt64); err != nil {
			yield(none, fmt.Errorf("cannot read %s: %w", path, err))
			return
		}
		file, err := openRegular(path)
		if err != nil {
			yield(none, err)
			return
		}
		defer file.Close()
		lines := wholeLines(file)
		for number := 1; lines.Scan(); number++ {
			var entry T
			if err := decode(lines.Bytes(), &entry); err != nil {
				yield(none, fmt.Errorf("%s:%d: %w", path, number, err))
				return
			}
			if !yield(entry, nil) {
				return
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(none, fmt.Errorf("%s: %w", path, errLongLine))
		} else if err != nil {
			yield(none, err)
		}
	}
}

func wholeLines(reader io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(reader)
	lines.Buffer(nil, maxEntryBytes)
	lines.Split(func(data []byte, _ bool) (int, []byte, error) { return bufio.ScanLines(data, false) })
	return lines
}
