package lang

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

// Problem is a mistake in a plan: its File, Line, Column and Message, and the Source of that line.
// Line is 0 for one that has no place in the file.
type Problem = source.Problem

// Problems is every mistake in a plan, in the order of the file. It is an error.
type Problems = source.Problems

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
	return node != nil && slices.ContainsFunc(node.Entries,
		func(entry source.Entry) bool { return plain.Nearest(entry.Key, keys) == key })
}
