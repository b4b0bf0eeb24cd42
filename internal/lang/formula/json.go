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

// DecodeJSON reads one JSON value as plain data. Whole numbers stay whole.
func DecodeJSON(data []byte) (any, error) {
	value, err := new(valueCount).decode(data, 1, func(*jsontext.Decoder) {})
	return Bare(value), err
}

// decode reads a JSON value that starts on firstLine of its file. It calls before ahead of every value in it.
func (c *valueCount) decode(data []byte, firstLine int, before func(*jsontext.Decoder)) (any, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	numbers := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, value *any) error {
		if err := c.add(1); err != nil {
			return err
		} else if before(decoder); decoder.PeekKind() != '0' {
			return errors.ErrUnsupported
		}
		raw, err := decoder.ReadValue()
		text := string(raw)
		*value = source.Spell(source.Number(text), text)
		return err
	})
	var value any
	err := json.Unmarshal(data, &value, json.WithUnmarshalers(numbers))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := firstLine + bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, fmt.Errorf("line %d: the JSON ends too early", line)
		}
		return nil, fmt.Errorf("line %d is not valid JSON: %w%s",
			line, syntax.Err, slipAt(data, int(syntax.ByteOffset)))
	} else if errors.Is(err, errTooManyValues) {
		return nil, errTooManyValues
	}
	return value, err
}

// slipAt names the usual reasons why hand-written or pasted JSON goes wrong at an offset.
func slipAt(data []byte, offset int) string {
	switch rest := data[min(offset, len(data)):]; {
	case bytes.HasPrefix(rest, []byte(",")):
		return "; JSON takes no comma after the last item"
	case bytes.HasPrefix(rest, []byte("/")), bytes.HasPrefix(rest, []byte("#")):
		return "; JSON has no comments"
	case bytes.HasPrefix(rest, []byte("```")):
		return "; delete the Markdown fence"
	}
	return ""
}
