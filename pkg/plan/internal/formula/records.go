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

// maxJSONValues bounds the memory that one JSON text can take once decoded.
const maxJSONValues = 2_000_000

// asRecords takes a list as its items, and anything else as one record.
func asRecords(value any) []any {
	if items, ok := value.([]any); ok {
		return items
	}
	return []any{value}
}

func recordsOfJSON(data []byte) ([]any, error) {
	value, err := DecodeJSON(data, 1)
	return asRecords(value), err
}

func recordsOfLines(data []byte) ([]any, error) {
	var records []any
	number := 0
	for line := range bytes.Lines(data) {
		if number++; len(bytes.Trim(line, "\ufeff \t\r\n")) == 0 {
			continue
		}
		value, err := DecodeJSON(bytes.TrimRight(line, "\r\n"), number)
		if err != nil {
			return nil, err
		}
		records = append(records, value)
	}
	return records, nil
}

func recordsOfYAML(data []byte) ([]any, error) {
	root, mistakes := source.NewFile(data).Parse()
	if len(mistakes) > 0 {
		return nil, fmt.Errorf("line %d: %s", mistakes[0].Line, mistakes[0].Message)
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

// DecodeJSON reads one JSON value, which starts on firstLine of its file, as plain data. Whole numbers stay whole.
func DecodeJSON(data []byte, firstLine int) (any, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	count, tooMany := 0, fmt.Errorf("it holds more than the limit of %d values", maxJSONValues)
	numbers := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, value *any) error {
		if count++; count > maxJSONValues {
			return tooMany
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
	} else if errors.Is(err, tooMany) {
		return nil, tooMany
	}
	return value, err
}
