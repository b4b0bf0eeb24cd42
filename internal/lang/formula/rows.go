package formula

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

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

func newRowReader(text, usualSeparator string) *rowReader {
	separator, spaced := separatorOf(text, usualSeparator)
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
func separatorOf(text, usual string) (separator string, spaced bool) {
	const longestHeader = 64 << 10
	text = strings.TrimLeft(text, " \n")
	header, _, _ := strings.Cut(quotedCell.ReplaceAllString(text[:min(len(text), longestHeader)], "_"), "\n")
	separator = slices.MaxFunc([]string{",", ";"}, func(a, b string) int {
		return strings.Count(header, a) - strings.Count(header, b)
	})
	if strings.Contains(header, "\t") { // no name holds one
		separator = "\t"
	} else if !strings.Contains(header, separator) {
		separator = usual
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
