package formula

import (
	"bytes"
	"errors"
	"fmt"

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

// maxRecords bounds the records that a plan loads, since each takes memory for its origin.
const maxRecords = 500_000

var errTooManyRecords = fmt.Errorf("the plan loads more records than the limit of %d", maxRecords)

// layout is how a record stands in its file: the line on which it starts, and its keys in their order.
type layout struct {
	line int
	keys []string
}

// noteKey adds the key of the value that the decoder is about to read.
func (l *layout) noteKey(decoder *jsontext.Decoder) {
	l.keys = append(l.keys, decoder.StackPointer().LastToken())
}

// records are those of one file.
type records struct {
	values  []any
	layouts []layout
	isTable bool
}

func (r *records) add(value any, written layout) error {
	if r.values, r.layouts = append(r.values, value), append(r.layouts, written); len(r.values) > maxRecords {
		return errTooManyRecords
	}
	return nil
}

// asList takes a list as its items, and anything else as one item.
func asList(value any) []any {
	if items, ok := value.([]any); ok {
		return items
	}
	return []any{value}
}

func (c *valueCount) recordsOfJSON(data []byte) (found records, err error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	recordDepth, line, counted := 0, 1, 0
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		recordDepth = 1
	}
	value, err := c.decode(data, 1, func(decoder *jsontext.Decoder) {
		switch decoder.StackDepth() {
		case recordDepth:
			start := len(data) - len(bytes.TrimLeft(data[decoder.InputOffset():], ", \t\r\n"))
			line, counted = line+bytes.Count(data[counted:start], []byte("\n")), start
			found.layouts = append(found.layouts, layout{line: line})
		case recordDepth + 1:
			found.layouts[len(found.layouts)-1].noteKey(decoder)
		}
	})
	found.values = asList(value)
	return found, err
}

func (c *valueCount) recordsOfLines(data []byte) (found records, err error) {
	if !bytes.Contains(data, []byte("\n")) {
		data = []byte(source.Text(data)) // its lines may end in \r
	}
	number := 0
	for line := range bytes.Lines(data) {
		if number++; len(bytes.Trim(line, "\ufeff \t\r\n")) == 0 {
			continue
		}
		written := layout{line: number}
		value, err := c.decode(bytes.TrimRight(line, "\r\n"), number, func(decoder *jsontext.Decoder) {
			if decoder.StackDepth() == 1 {
				written.noteKey(decoder)
			}
		})
		if errors.Is(err, errTooManyValues) {
			return found, err
		} else if err != nil {
			return found, fmt.Errorf("%w; in JSON Lines, each line is one whole record, "+
				"and a list goes in a .json file", err)
		} else if err := found.add(value, written); err != nil {
			return found, err
		}
	}
	return found, nil
}

func (c *valueCount) recordsOfYAML(data []byte) (found records, err error) {
	root, mistakes := source.NewFile("", data).Parse()
	if len(mistakes) > 0 {
		return found, fmt.Errorf("line %d: %s", mistakes[0].Line, mistakes[0].Message)
	} else if err := c.add(valuesIn(root)); err != nil {
		return found, err
	}
	found.values = asList(root.Data(func(node *source.Node) any {
		if err == nil && node.CutByComment() {
			err = fmt.Errorf("line %d: %s", node.Line, source.CutRemedy)
		}
		return node.Whole()
	}))
	items := root.Items
	if root.Kind != source.List {
		items = []*source.Node{root}
	}
	for _, item := range items {
		written := layout{line: item.Line}
		for _, entry := range item.Entries {
			written.keys = append(written.keys, entry.Key)
		}
		found.layouts = append(found.layouts, written)
	}
	return found, err
}
