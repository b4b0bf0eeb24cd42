package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// Problem is a Mistake as a user sees it. Line is 0 for one that has no place in the file.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	// Source is the text of the line.
	Source string `json:"source"`
}

// String gives file:line:column: message, and under it the line with a caret.
func (p Problem) String() string {
	if p.Line == 0 {
		return plain.Line(p.File + ": " + p.Message)
	}
	const reach = 100 // characters shown on each side of the caret
	line := []rune(strings.ReplaceAll(p.Source, "\t", " "))
	caret := min(max(p.Column-1, 0), len(line))
	before := plain.Line(string(line[max(caret-reach, 0):caret]))
	number := fmt.Sprintf("%4d", p.Line)
	return fmt.Sprintf("%s:%d:%d: %s\n%s | %s%s\n%s | %s^",
		plain.Line(p.File), p.Line, p.Column, plain.Short(p.Message, 1000),
		number, before, plain.Short(string(line[caret:]), reach), strings.Repeat(" ", len(number)),
		strings.Repeat(" ", len([]rune(before))))
}

// Problems is every mistake in a file, in its order.
type Problems []Problem

func (p Problems) Error() string {
	texts := make([]string, len(p))
	for i, problem := range p {
		texts[i] = problem.String()
	}
	return strings.Join(texts, "\n")
}

// Problems sorts the mistakes of f, and after them those of other files. One with no place counts as f's.
// One that is found twice, as inside an alias, is listed once.
func (f *File) Problems(found []Mistake) Problems {
	otherFile := func(m Mistake) string {
		if m.File == nil || m.File == f {
			return ""
		}
		return m.File.Name
	}
	slices.SortStableFunc(found, func(a, b Mistake) int {
		return cmp.Or(strings.Compare(otherFile(a), otherFile(b)), a.Line-b.Line, a.Column-b.Column)
	})
	var problems Problems
	seen := map[Mistake]bool{}
	for _, m := range found {
		if file := cmp.Or(m.File, f); !seen[m] {
			problems = append(problems, Problem{file.Name, m.Line, m.Column, m.Message + file.Uses(), file.Line(m.Line)})
		}
		seen[m] = true
	}
	return problems
}
