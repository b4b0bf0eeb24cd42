package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ReadLimited reads a regular file of at most limit bytes. Its error does not repeat the path.
func ReadLimited(path string, limit int64) ([]byte, error) {
	if err := requireRegular(path, limit); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	return data, WithoutPath(err)
}

// requireRegular comes before a file is opened, because opening a pipe waits for ever.
func requireRegular(path string, limit int64) error {
	switch info, err := os.Stat(path); {
	case err != nil:
		return WithoutPath(err)
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case info.Size() > limit:
		return fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	return nil
}

// openRegular opens a file to read. O_NONBLOCK means nothing to a regular file, and saves four system calls.
func openRegular(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// WithoutPath gives the cause of an error about a file, for a message that names the file itself or must not.
func WithoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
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
	var options []json.Options
	if len(data) > maxValues { // a shorter text cannot hold too many, and counting is slow
		options = append(options, countValues())
	}
	err := json.Unmarshal(data, value, options...)
	if errors.Is(err, errTooManyValues) {
		return errTooManyValues
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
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

// maxValues bounds what a record decodes to: three bytes in a list can become a struct of hundreds.
const maxValues = 500_000

var errTooManyValues = fmt.Errorf("it holds more than the limit of %d values", maxValues)

// countValues stops a decoding past maxValues. JSON that is kept as text counts as one.
func countValues() json.Options {
	count := 0
	return json.WithUnmarshalers(json.UnmarshalFromFunc(func(*jsontext.Decoder, any) error {
		if count++; count > maxValues {
			return errTooManyValues
		}
		return errors.ErrUnsupported // leaves the value to the usual decoding
	}))
}
