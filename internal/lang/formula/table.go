package formula

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

const headerRemedy = "the first row must name every column, with no title above it"

// recordsOfTable reads CSV or TSV as spreadsheets save it. The first row names the fields, and every cell is text.
func (c *valueCount) recordsOfTable(data []byte) (records, error) {
	rows, found := newRowReader(source.Text(data)), records{isTable: true}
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
		if err := errors.Join(c.add(1+len(record)), found.add(record, line)); err != nil {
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
		return nil, fmt.Errorf("has %s, and line %d names %d columns; give it a cell for each, or delete it if it is a note",
			plain.Count(len(cells), "cell"), headerLine, len(names))
	}
	record := map[string]any{}
	for i, cell := range cells {
		if i < len(names) && names[i] != "" {
			record[names[i]] = cell
		} else if isFilled(cell) {
			return nil, fmt.Errorf("has %q in column %d, which has no name on line %d; %s, "+
				"and a cell that holds the separator needs quotes", plain.Short(cell, 40), i+1, headerLine, headerRemedy)
		}
	}
	return record, nil
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

// rowReader gives the rows that hold something.
type rowReader struct {
	*csv.Reader
	// rest is the text from the start of the line numbered line.
	rest string
	line int
}

var (
	// separatorHint is a first line by which Excel is told the separator.
	separatorHint = regexp.MustCompile(`^"?sep=([,;\t|])"?\n`)
	quotedCell    = regexp.MustCompile(`"[^"]*"`)
)

func newRowReader(text string) *rowReader {
	separator, spaced := separatorOf(text)
	if hint := separatorHint.FindStringSubmatch(text); hint != nil {
		separator, text = hint[1], text[len(hint[0])-1:] // the line stays, blank, to be counted
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = rune(separator[0]), -1
	reader.TrimLeadingSpace = spaced && separator != "\t"
	reader.LazyQuotes = true // a quote inside a cell is text; next checks those that open one
	return &rowReader{reader, text, 1}
}

// separatorOf takes the separator that the first row has most of. Where a comma is the decimal sign, spreadsheets
// save with semicolons. It also says whether that row was typed with a space after each.
func separatorOf(text string) (separator string, spaced bool) {
	const longestHeader = 64 << 10
	text = strings.TrimLeft(text, " \n")
	header, _, _ := strings.Cut(quotedCell.ReplaceAllString(text[:min(len(text), longestHeader)], "_"), "\n")
	separator = slices.MaxFunc([]string{"\t", ",", ";"}, func(a, b string) int {
		return strings.Count(header, a) - strings.Count(header, b)
	})
	if !strings.Contains(header, separator) {
		return ",", false
	}
	return separator, strings.Contains(header, separator+" ")
}

func (r *rowReader) next() (cells []string, line int, err error) {
	for !slices.ContainsFunc(cells, isFilled) {
		if cells, err = r.Read(); err != nil {
			return nil, 0, err
		}
		for i, cell := range cells {
			if err := r.checkQuotes(i, cell); err != nil {
				return nil, 0, err
			}
		}
	}
	line, _ = r.FieldPos(0)
	return cells, line, nil
}

// checkQuotes refuses a cell that opens a quote and does not end with its close, which would swallow later rows.
func (r *rowReader) checkQuotes(index int, cell string) error {
	line, column := r.FieldPos(index)
	for ; r.line < line; r.line++ {
		_, r.rest, _ = strings.Cut(r.rest, "\n")
	}
	written := r.rest[min(column-1, len(r.rest)):]
	if strings.HasPrefix(written, `"`) && !strings.HasPrefix(written[1:], strings.ReplaceAll(cell, `"`, `""`)+`"`) {
		return fmt.Errorf("line %d: the cell in column %d starts with a quote and does not end with it; "+
			`put the whole cell in quotes, and write each quote inside it as ""`, line, index+1)
	}
	return nil
}
