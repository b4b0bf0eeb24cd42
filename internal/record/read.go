package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ReadLimited reads a regular file of at most limit bytes. Its error does not repeat the path.
func ReadLimited(path string, limit int64) ([]byte, error) {
	var data []byte
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > limit:
		err = fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	default:
		data, err = os.ReadFile(path)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return data, err
}

// Checked is a record's type: one that embeds Header.
type Checked interface{ Check() error }

// Read loads a record of up to 64 MiB, and checks its header.
func Read[T Checked](path string) (T, error) {
	var value T
	data, err := ReadLimited(path, maxEntryBytes)
	if err != nil {
		return value, fmt.Errorf("cannot read %s: %w", path, err)
	}
	if err = decode(bytes.TrimPrefix(data, []byte("\ufeff")), &value); err == nil {
		err = value.Check()
	}
	if err != nil {
		return value, fmt.Errorf("%s is not a valid record: %w", path, err)
	}
	return value, nil
}

// decode rewords the library's errors, which speak of Go's types.
func decode[T any](data []byte, value *T) error {
	err := json.Unmarshal(data, value)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the JSON ends too early")
	} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("it is not JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	} else if misfit, ok := errors.AsType[*json.SemanticError](err); ok && misfit.JSONPointer == "" {
		return errors.New("it is not a JSON object")
	} else if ok {
		return fmt.Errorf("its %s has a value of the wrong kind", strings.ReplaceAll(string(misfit.JSONPointer[1:]), "/", "."))
	}
	return err
}
