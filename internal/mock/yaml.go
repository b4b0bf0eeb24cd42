package mock

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"gopkg.in/yaml.v3"

	"github.com/cuaplan/cuaplan/internal/plain"
)

const (
	maxFileBytes     = 1 << 20
	maxExpandedBytes = 4 << 20 // with every alias written out
	nodeBytes        = 16      // what a value counts as, besides its text
	maxDepth         = 32
	maxKeys          = 100
	maxProblems      = 20
)

// reader takes typed values from the nodes of one YAML file, and collects what is wrong with them.
type reader struct {
	path     string
	problems []problem
	expanded int
}

type problem struct {
	line int
	text string
}

func (r *reader) problem(n *yaml.Node, format string, args ...any) {
	r.problems = append(r.problems, problem{n.Line, plain.Short(fmt.Sprintf(format, args...), 400)})
}

var lineOfError = regexp.MustCompile(`line (\d+): (.*)`)

// relay passes on an error of the YAML library, with the line that it names if it names one.
func (r *reader) relay(n *yaml.Node, err error) {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	if parts := lineOfError.FindStringSubmatch(text); parts != nil {
		line, _ := strconv.Atoi(parts[1])
		n, text = &yaml.Node{Line: line}, parts[2]
	}
	if _, parsed := errors.AsType[*yaml.TypeError](err); !parsed {
		text += "; look here and just above for a tab, a no-break space or text that needs quotes"
	}
	r.problem(n, "this is not valid YAML: %s", text)
}

// err lists the problems in the order of the file, each once.
func (r *reader) err() error {
	slices.SortStableFunc(r.problems, func(a, b problem) int { return a.line - b.line })
	var all []error
	for i, p := range r.problems {
		if len(all) < maxProblems && !slices.Contains(r.problems[:i], p) {
			all = append(all, fmt.Errorf("%s:%d: %s", plain.Line(r.path), p.line, p.text))
		}
	}
	return errors.Join(all...)
}

// document gives the one document in data, or nil if there is none to read.
func (r *reader) document(data []byte) *yaml.Node {
	decoder, top := yaml.NewDecoder(bytes.NewReader(data)), &yaml.Node{Line: 1}
	var first, second yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		r.problem(top, "the scenario is empty; leave out --scenario to get the default one")
	} else if err != nil {
		r.relay(top, err)
	} else if err := decoder.Decode(&second); err != nil && !errors.Is(err, io.EOF) {
		r.relay(top, err)
	} else if err == nil && second.Content[0].Tag != "!!null" {
		r.problem(&second, "a scenario is one YAML document; remove this second one")
	} else if r.fits(&first, 0) {
		return first.Content[0]
	}
	return nil
}

// fits walks all that the aliases stand for, so that no later walk can be endless.
func (r *reader) fits(n *yaml.Node, depth int) bool {
	switch r.expanded += nodeBytes + len(n.Value); {
	case r.expanded > maxExpandedBytes:
		r.problem(n, "with its aliases written out the scenario is over the limit of %d MiB; use repeat", maxExpandedBytes>>20)
	case depth > maxDepth:
		r.problem(n, "this is nested more than %d deep, or is an alias that holds itself", maxDepth)
	case n.Kind == yaml.MappingNode && len(n.Content) > 2*maxKeys:
		r.problem(n, "this has more than %d keys", maxKeys)
	case n.Kind == yaml.AliasNode:
		return r.fits(n.Alias, depth+1)
	default:
		return !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !r.fits(child, depth+1) })
	}
	return false
}

func resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// mapping gives the values by key, with merge keys applied.
func (r *reader) mapping(n *yaml.Node, what string) map[string]yaml.Node {
	var values map[string]yaml.Node
	if n = resolved(n); n.Kind != yaml.MappingNode {
		r.problem(n, "%s should be keys with values, as in {key: value}", what)
		return nil
	}
	for i := 0; i < len(n.Content); i += 2 {
		if key := resolved(n.Content[i]); key.Kind != yaml.ScalarNode || key.Tag == "!!null" {
			r.problem(key, "a key should be a word")
			return nil
		}
	}
	if err := n.Decode(&values); err != nil {
		r.relay(n, err)
	}
	return values
}

// keys says what to do with each key that a mapping may have.
type keys map[string]func(value *yaml.Node)

func (r *reader) fields(n *yaml.Node, what string, known keys) {
	values := r.mapping(n, what)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		if read, ok := known[key]; ok {
			read(resolved(&value))
			continue
		}
		at := &value
		if i := slices.IndexFunc(resolved(n).Content, func(k *yaml.Node) bool { return k.Value == key }); i >= 0 {
			at = resolved(n).Content[i]
		}
		r.problem(at, "%s has no key %q; it takes %s", what, key, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	}
}

// list reads each item of a sequence.
func list[T any](r *reader, n *yaml.Node, what string, read func(*yaml.Node) T) []T {
	if n.Kind != yaml.SequenceNode {
		r.problem(n, `%s should be a list; start each item with "- ", or write [a, b]`, what)
		return nil
	}
	items := make([]T, len(n.Content))
	for i, item := range n.Content {
		items[i] = read(resolved(item))
	}
	return items
}

// text takes a scalar as it was written, so that 007 and no stay what they look like.
func (r *reader) text(n *yaml.Node) string {
	if n.Kind != yaml.ScalarNode || n.Value == "" {
		r.problem(n, "this should be text; put it in quotes")
	}
	return n.Value
}

func (r *reader) choice(n *yaml.Node, choices ...string) string {
	if !slices.Contains(choices, n.Value) {
		r.problem(n, "%q should be one of %s", n.Value, strings.Join(choices, ", "))
	}
	return n.Value
}

func (r *reader) whole(n *yaml.Node, least, most int) int {
	value, err := strconv.Atoi(strings.ReplaceAll(n.Value, "_", ""))
	if err != nil || value < least || value > most {
		r.problem(n, "%q should be a whole number from %d to %d", n.Value, least, most)
	}
	return value
}

func (r *reader) fraction(n *yaml.Node) *float64 {
	value, err := strconv.ParseFloat(n.Value, 64)
	if err != nil || math.IsNaN(value) || value < 0 || value > 1 {
		r.problem(n, "%q should be a number from 0 to 1, such as 0.25", n.Value)
	}
	return &value
}

func (r *reader) flag(n *yaml.Node) (value bool) {
	if n.Tag == "!!null" || n.Decode(&value) != nil {
		r.problem(n, "%q should be true or false", n.Value)
	}
	return value
}

// object gives a mapping as JSON would have it.
func (r *reader) object(n *yaml.Node, what string) map[string]any {
	object := map[string]any{}
	for key, value := range r.mapping(n, what) {
		object[key] = r.jsonValue(resolved(&value))
	}
	return object
}

func (r *reader) jsonValue(n *yaml.Node) (value any) {
	switch {
	case n.Kind == yaml.MappingNode:
		return r.object(n, "this")
	case n.Kind == yaml.SequenceNode:
		return list(r, n, "this", r.jsonValue)
	case slices.Contains([]string{"!!null", "!!bool", "!!int", "!!float"}, n.Tag) && jsontext.Value(n.Value).IsValid():
		if err := n.Decode(&value); err != nil {
			r.relay(n, err)
		}
		return value
	}
	return n.Value // what JSON would not read as a number, such as 007 or a date, is text
}
