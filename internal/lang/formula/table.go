package formula

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

const headerRemedy = "the first row must name every column, with no title above it"

// recordsOfTable reads CSV or TSV as spreadsheets save it. The first row names the fields, and every cell is text.
func (c *valueCount) recordsOfTable(data []byte, usualSeparator string) (records, error) {
	rows, found := newRowReader(source.Text(data), usualSeparator), records{isTable: true}
	// The library holds a whole row, however long, so the cells are counted first.
	if strings.Count(rows.rest, string(rows.Comma)) > maxValues {
		return found, errTooManyValues
	}
	header, headerLine, err := rows.next()
	if err != nil {
		return found, noRows(err)
	}
	names, err := columnNames(header)
	if err != nil {
		return found, fmt.Errorf("line %d: %w", headerLine, err)
	}
	for {
		cells, line, err := rows.next()
		if errors.Is(err, io.EOF) && found.values != nil {
			return found, nil
		} else if err != nil {
			return found, noRows(err)
		} else if slices.Equal(cells, header) {
			return found, fmt.Errorf("line %d repeats the names of the columns; delete it", line)
		}
		record, err := tableRecord(names, cells, headerLine)
		if err != nil {
			return found, fmt.Errorf("line %d %w", line, err)
		}
		if err := errors.Join(c.add(1+len(record)), found.add(record, layout{line, names})); err != nil {
			return found, err
		}
	}
}

func noRows(err error) error {
	if errors.Is(err, io.EOF) {
		return errors.New("the table has no records; the first row names the columns, and each row under it is one")
	}
	return err
}

// columnNames leaves out the blank cells with which a spreadsheet pads a row.
func columnNames(header []string) ([]string, error) {
	names, column := make([]string, len(header)), map[string]int{}
	for i, cell := range header {
		names[i] = strings.TrimSpace(cell)
		if earlier, twice := column[names[i]]; twice && names[i] != "" {
			return nil, fmt.Errorf("columns %d and %d are both named %q; rename one",
				earlier+1, i+1, plain.Short(names[i], 60))
		}
		column[names[i]] = i
	}
	for names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	return names, nil
}

func tableRecord(names, cells []string, headerLine int) (map[string]any, error) {
	if len(cells) < len(names) {
		return nil, fmt.Errorf("has %s, and line %d names %d columns; "+
			"give it a cell for each, or delete it if it is a note",
			plain.Count(len(cells), "cell"), headerLine, len(names))
	}
	record := map[string]any{}
	for i, cell := range cells {
		if i < len(names) && names[i] != "" {
			record[names[i]] = cell
		} else if isFilled(cell) {
			return nil, fmt.Errorf("has %q in column %d, which has no name on line %d; %s, "+
				"and a cell that holds the separator needs quotes",
				plain.Short(cell, 40), i+1, headerLine, headerRemedy)
		}
	}
	return record, nil
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }
