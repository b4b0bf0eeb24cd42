package mock

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

const maxProblems = 20

// reader takes typed values from the nodes of a scenario, and collects what is wrong with them.
type reader struct{ mistakes []source.Mistake }

func (r *reader) problem(at source.Pos, format string, args ...any) {
	r.mistakes = append(r.mistakes, source.Mistake{Pos: at, Message: fmt.Sprintf(format, args...)})
}

// err shows the first mistakes as a plan's are shown.
func (r *reader) err(file *source.File) error {
	if len(r.mistakes) == 0 {
		return nil
	}
	problems := file.Problems(r.mistakes)
	return problems[:min(len(problems), maxProblems)]
}

// keys says what to do with each key that a map may have.
type keys map[string]func(value *source.Node)

// fields reads a map's keys in alphabetical order, wherever they stand.
func (r *reader) fields(n *source.Node, what string, known keys) {
	r.requireMap(n, what)
	names := slices.Sorted(maps.Keys(known))
	for _, name := range names {
		if value := n.Get(name); value != nil {
			known[name](value)
		}
	}
	for _, entry := range n.Entries {
		if known[entry.Key] == nil {
			r.problem(entry.Pos, "%s has no %q; %s", what, entry.Key, plain.Suggest(entry.Key, names))
		}
	}
}

func (r *reader) requireMap(n *source.Node, what string) {
	if n.Kind != source.Map {
		r.problem(n.Pos, "%s should be keys with values, as in {key: value}", what)
	}
}

// list reads each item of a list.
func list[T any](r *reader, n *source.Node, what string, read func(*source.Node) T) []T {
	if n.Kind != source.List {
		r.problem(n.Pos, `%s should be a list; start each item with "- ", or write [a, b]`, what)
	}
	items := make([]T, len(n.Items))
	for i, item := range n.Items {
		items[i] = read(item)
	}
	return items
}

// text takes a scalar as it was written, so that 007 and no stay what they look like.
func (r *reader) text(n *source.Node) string {
	if n.Text == "" {
		r.problem(n.Pos, "this should be text; put it in quotes")
	}
	r.value(n)
	return n.Text
}

// value is what a scalar means where no type is expected.
func (r *reader) value(n *source.Node) any {
	if n.CutByComment() {
		r.problem(n.Pos, "%s", source.CutRemedy)
	}
	return n.Value
}

func (r *reader) choice(n *source.Node, what string, choices []string) string {
	if !slices.Contains(choices, n.Text) {
		r.problem(n.Pos, "%q is not %s; %s", n.Text, what, plain.Suggest(n.Text, choices))
	}
	return n.Text
}

func (r *reader) whole(n *source.Node, least, most int) int {
	value, err := strconv.Atoi(strings.ReplaceAll(n.Text, "_", ""))
	if err != nil || value < least || value > most {
		r.problem(n.Pos, "%q should be a whole number from %d to %d", n.Text, least, most)
	}
	return value
}

func (r *reader) fraction(n *source.Node) *float64 {
	value, err := strconv.ParseFloat(n.Text, 64)
	if err != nil || !(value >= 0 && value <= 1) {
		r.problem(n.Pos, "%q should be a number from 0 to 1, such as 0.25", n.Text)
	}
	return &value
}

func (r *reader) flag(n *source.Node) bool {
	value, ok := n.Value.(bool)
	if !ok {
		r.problem(n.Pos, "%q should be true or false", n.Text)
	}
	return value
}

// action is a tool_use block's input, as JSON would have it.
func (r *reader) action(n *source.Node) map[string]any {
	r.requireMap(n, "an action")
	input, _ := n.Data(r.value).(map[string]any)
	return input
}
