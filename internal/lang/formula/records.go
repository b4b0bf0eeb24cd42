package formula

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/source"
)

// maxValues bounds the memory that one JSON text, or all that a plan loads, can take once decoded.
const maxValues = 2_000_000

var errTooManyValues = fmt.Errorf("there are more values than the limit of %d; "+
	"keep only the fields that the plan reads", maxValues)

// valueCount is how many values have been decoded. Its methods decode more, up to maxValues.
type valueCount int

func (c *valueCount) add(n int) error {
	if *c += valueCount(n); *c > maxValues {
		return errTooManyValues
	}
	return nil
}

func valuesIn(node *source.Node) int {
	count := 1
	for _, item := range node.Items {
		count += valuesIn(item)
	}
	for _, entry := range node.Entries {
		count += valuesIn(entry.Value)
	}
	return count
}

// asRecords takes a list as its items, and anything else as one record.
func asRecords(value any) []any {
	if items, ok := value.([]any); ok {
		return items
	}
	return []any{value}
}

func (c *valueCount) recordsOfJSON(data []byte) ([]any, error) {
	value, err := c.decode(data, 1)
	return asRecords(value), err
}

func (c *valueCount) recordsOfLines(data []byte) ([]any, error) {
	var records []any
	number := 0
	for line := range bytes.Lines(data) {
		if number++; len(bytes.Trim(line, "\ufeff \t\r\n")) == 0 {
			continue
		}
		value, err := c.decode(bytes.TrimRight(line, "\r\n"), number)
		if errors.Is(err, errTooManyValues) {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%w; in JSON Lines, each line is one whole record", err)
		}
		records = append(records, value)
	}
	return records, nil
}

func (c *valueCount) recordsOfYAML(data []byte) ([]any, error) {
	root, mistakes := source.NewFile("", data).Parse()
	if len(mistakes) > 0 {
		return nil, fmt.Errorf("line %d: %s", mistakes[0].Line, mistakes[0].Message)
	} else if err := c.add(valuesIn(root)); err != nil {
		return nil, err
	}
	var cut error
	value := root.Data(func(node *source.Node) any {
		if cut == nil && node.CutByComment() {
			cut = fmt.Errorf("line %d: %s", node.Line, source.CutRemedy)
		}
		return node.Value
	})
	return asRecords(value), cut
}

// DecodeJSON reads one JSON value as plain data. Whole numbers stay whole.
func DecodeJSON(data []byte) (any, error) { return new(valueCount).decode(data, 1) }

// decode reads a JSON value that starts on firstLine of its file.
func (c *valueCount) decode(data []byte, firstLine int) (any, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	numbers := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, value *any) error {
		if err := c.add(1); err != nil {
			return err
		} else if decoder.PeekKind() != '0' {
			return errors.ErrUnsupported
		}
		text, err := decoder.ReadValue()
		*value = source.Number(string(text))
		return err
	})
	var value any
	err := json.Unmarshal(data, &value, json.WithUnmarshalers(numbers))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := firstLine + bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, fmt.Errorf("line %d: the JSON ends too early", line)
		}
		return nil, fmt.Errorf("line %d is not valid JSON: %w", line, syntax.Err)
	} else if errors.Is(err, errTooManyValues) {
		return nil, errTooManyValues
	}
	return value, err
}
