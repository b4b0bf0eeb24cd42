package trace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
)

// Extras has the fields of a table's rows that are no part of the format, for a team's own rules.
type Extras struct {
	table *tableKind
	byRow []jsontext.Value
}

// Of gives a row's extra fields as one JSON object, with its values as they were written: {} if it has none.
// The row must be from the table that gave e, and the result must not be changed.
func (e *Extras) Of(row Row) jsontext.Value {
	if table, _ := row.identity(); table == e.table && int(row.where().index) < len(e.byRow) {
		if fields := e.byRow[row.where().index]; fields != nil {
			return fields
		}
	}
	return jsontext.Value("{}")
}

// fileOrigin is the folder of a file that was read, and the digest that the file had.
type fileOrigin struct{ dir, digest string }

var errChanged = errors.New("the file has changed since it was validated")

// Extras reads the table's file again for the fields that loading did not keep, so that only a rule which asks for them
// pays for them. Call it once for all rows. It fails if the file is no longer the one that was validated.
func (t *Table[R]) Extras(ctx context.Context) (*Extras, error) {
	table, _ := Blank[R]().identity()
	extras := &Extras{table: table}
	if len(t.rows) == 0 {
		return extras, nil
	}
	if err := extras.read(ctx, t.origin, schemas()[t.rowType()]); err != nil {
		return nil, fmt.Errorf("reading the extra fields of %s: %w", table.file, err)
	}
	return extras, nil
}

func (e *Extras) read(ctx context.Context, origin fileOrigin, known *schema) error {
	root, err := os.OpenRoot(origin.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	file, err := (&folder{root: root}).open(e.table.file)
	if err != nil {
		return err
	}
	defer file.Close()
	input := newFeed(ctx, file, maxBundleBytes, new(atomic.Int64))
	input.maxOffset = maxBundleBytes // the sizes of the rows were checked at the first reading
	readErr := e.readRows(jsontext.NewDecoder(input), input, known)
	if err := ctx.Err(); err != nil {
		return err
	}
	switch digest, err := input.digest(); {
	case err != nil:
		return err
	case digest != origin.digest:
		return errChanged
	}
	return readErr
}

func (e *Extras) readRows(decoder *jsontext.Decoder, input *feed, known *schema) error {
	if err := skipToList(decoder, e.table.key); err != nil {
		return err
	}
	for decoder.PeekKind() != ']' {
		fields, err := unknownFields(decoder, known)
		if err != nil {
			return err
		}
		e.byRow = append(e.byRow, fields)
		input.pendingBytes += int64(cap(fields)) + int64(reflect.TypeOf(fields).Size())
	}
	return nil
}

// skipToList reads a file's object up to the first row of the list with this name.
func skipToList(decoder *jsontext.Decoder, list string) error {
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		if name.String() == list {
			_, err = decoder.ReadToken()
			return err
		}
		if err := decoder.SkipValue(); err != nil {
			return err
		}
	}
}

// unknownFields reads one object, and gives it without the fields that the schema knows: nil if that leaves none.
func unknownFields(decoder *jsontext.Decoder, known *schema) (fields jsontext.Value, err error) {
	if _, err := decoder.ReadToken(); err != nil {
		return nil, err
	}
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		if known.field(name) == nil {
			fields, _ = jsontext.AppendQuote(append(fields, ','), name) // the decoder has checked the name
			fields = append(append(fields, ':'), value...)
		}
	}
	if fields != nil {
		fields[0] = '{' // in place of the first comma
		fields = slices.Clone(append(fields, '}'))
	}
	_, err = decoder.ReadToken()
	return fields, err
}
