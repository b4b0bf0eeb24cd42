package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

// Problem is a mistake in a plan. Line is 0 for one that has no place in the file.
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
	return fmt.Sprintf("%s:%d:%d: %s\n%s | %s%s\n%s | %s^", plain.Line(p.File), p.Line, p.Column, plain.Short(p.Message, 1000),
		number, before, plain.Short(string(line[caret:]), reach), strings.Repeat(" ", len(number)), strings.Repeat(" ", len([]rune(before))))
}

// Problems is every mistake in a plan, in the order of the file.
type Problems []Problem

func (p Problems) Error() string {
	texts := make([]string, len(p))
	for i, problem := range p {
		texts[i] = problem.String()
	}
	return strings.Join(texts, "\n")
}

// mistakes collects what is wrong while a plan is read.
type mistakes struct{ problems []source.Mistake }

func (m *mistakes) report(at source.Pos, format string, args ...any) {
	m.problems = append(m.problems, source.Mistake{Pos: at, Message: fmt.Sprintf(format, args...)})
}

// knownKeys reports each key of a map that is not among keys, with the remedy that hint gives or else the nearest key.
func (m *mistakes) knownKeys(node *source.Node, owner string, keys []string, hint func(key string) string) {
	for _, entry := range node.Entries {
		if slices.Contains(keys, entry.Key) {
			continue
		}
		remedy := ""
		if hint != nil {
			remedy = hint(entry.Key)
		}
		m.report(entry.Pos, "%s has no %q; %s", owner, entry.Key, cmp.Or(remedy, plain.Suggest(entry.Key, keys)))
	}
}

// misspelt says whether a key that is absent from node is there under a wrong name, which has been reported already.
func misspelt(node *source.Node, key string, keys []string) bool {
	return node != nil && slices.ContainsFunc(node.Entries, func(entry source.Entry) bool { return plain.Nearest(entry.Key, keys) == key })
}

func placed(name string, file *source.File, found []source.Mistake) Problems {
	slices.SortStableFunc(found, func(a, b source.Mistake) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	var problems Problems
	seen := map[source.Mistake]bool{}
	for _, mistake := range found {
		if !seen[mistake] {
			problems = append(problems, Problem{name, mistake.Line, mistake.Column, mistake.Message, file.Line(mistake.Line)})
		}
		seen[mistake] = true
	}
	return problems
}
