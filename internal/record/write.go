package record

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Folders hold screenshots and model output, so only their owner may read them.
const (
	folderMode = 0o700
	fileMode   = 0o600
)

// partialSuffix marks a file that is still being written.
const partialSuffix = ".partial"

// WriteError is a failure to keep a record. A run stops on one, because nothing may happen unrecorded.
type WriteError struct{ Err error }

func (e *WriteError) Error() string { return "cannot write a record: " + e.Err.Error() }
func (e *WriteError) Unwrap() error { return e.Err }

func writeError(err error) error {
	if err == nil {
		return nil
	}
	return &WriteError{err}
}

// MakeDir makes dir and its missing parents, and labels dir and each folder that it made.
func MakeDir(dir string) error {
	label := filepath.Join(dir, NoTrainingFile)
	if exists(label) {
		return nil
	}
	parent := filepath.Dir(dir)
	if _, err := os.Stat(parent); errors.Is(err, fs.ErrNotExist) {
		if err := MakeDir(parent); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return writeError(err)
	}
	if err := replace(label, content([]byte(TrainingUse+"\n"))); err != nil {
		return writeError(err)
	}
	return writeError(syncDir(parent))
}

// WriteFile puts data under path whole or not at all, and makes its folder if need be.
func WriteFile(path string, data []byte) error {
	return writeStream(path, content(data))
}

// WriteFiles is WriteFile for several files of one folder.
func WriteFiles(dir string, files map[string][]byte) error {
	if err := MakeDir(dir); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := replace(filepath.Join(dir, name), content(files[name])); err != nil {
			return writeError(err)
		}
	}
	return writeError(syncDir(dir))
}

// writeStream is WriteFile for content that is too large to hold.
func writeStream(path string, write func(*os.File) error) error {
	if err := MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	if err := replace(path, write); err != nil {
		return writeError(err)
	}
	return writeError(syncDir(filepath.Dir(path)))
}

var layout = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))

// encode streams what Encode gives: an encoder ends each value with a newline.
func encode[T any](w io.Writer, value T) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, layout), value, layout)
}

// Encode gives the bytes of a record: indented JSON, the same for the same value.
func Encode[T any](value T) ([]byte, error) {
	data, err := json.Marshal(value, layout)
	return append(data, '\n'), err
}

// WriteJSON is WriteFile of Encode.
func WriteJSON[T any](path string, value T) error {
	return writeStream(path, func(file *os.File) error { return encode(file, value) })
}

// IsStored says whether the file at path is what WriteJSON writes for value.
func IsStored[T any](path string, value T) bool {
	hash := sha256.New()
	stored, err := sumFile(path, nil)
	return err == nil && encode(hash, value) == nil && stored == hex.EncodeToString(hash.Sum(nil))
}

// Mend removes the files that a crash left half written under dir, and labels the folders that it left bare.
func Mend(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			allowOwner(path, entry)
			return MakeDir(path)
		case strings.HasSuffix(path, partialSuffix):
			return os.Remove(path)
		}
		return nil
	})
}

func content(data []byte) func(*os.File) error {
	return func(file *os.File) error {
		_, err := file.Write(data)
		return err
	}
}

func replace(path string, write func(*os.File) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*"+partialSuffix)
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), flush(file), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to report
	}
	return err
}

func syncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(flush(file), file.Close())
}

var unflushed atomic.Bool

// SkipFlushes stops this process from waiting for the disk after each whole file; journals still wait. The files
// survive a crash of the process as before, but not a loss of power, so it is only for what costs nothing to repeat.
func SkipFlushes() { unflushed.Store(true) }

func flush(file *os.File) error {
	if unflushed.Load() {
		return nil
	}
	return file.Sync()
}
