package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"gopkg.in/yaml.v3"
)

// Limits of one YAML file. The last two count what aliases repeat.
const (
	MaxBytes     = 2 << 20
	maxDepth     = 64
	maxValues    = 500_000
	maxTextBytes = 16 << 20
)

// Mistake is something wrong at a place.
type Mistake struct {
	Pos
	Message string
}

// Parse reads the file's one document. The tree is nil if nothing in it can be trusted.
func (f *File) Parse() (*Node, []Mistake) {
	start := Pos{f, 1, 1}
	decoder := yaml.NewDecoder(bytes.NewReader(f.Data))
	var document yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, []Mistake{{start, "the file is empty"}}
	} else if err != nil {
		return nil, f.syntaxMistakes(err)
	}
	reader := treeReader{file: f, read: map[*yaml.Node]*measured{}}
	for {
		var next yaml.Node
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, f.syntaxMistakes(err)
		}
		if next.Content[0].Tag != "!!null" {
			reader.report(&next,
				"a second YAML document starts here and would be ignored; remove the `---`, or give it its own file")
			break
		}
	}
	root := reader.node(document.Content[0], 0)
	if reader.refused {
		return nil, reader.mistakes
	}
	return root.Node, reader.mistakes
}

// measured is a node and its size once aliases are expanded.
type measured struct {
	*Node
	values, textBytes, depth int
}

type treeReader struct {
	file *File
	// read holds each anchored node once, and nil while it is being read.
	read     map[*yaml.Node]*measured
	mistakes []Mistake
	refused  bool
}

func (r *treeReader) pos(of *yaml.Node) Pos { return Pos{r.file, of.Line, of.Column} }

func (r *treeReader) report(at *yaml.Node, format string, args ...any) {
	r.mistakes = append(r.mistakes, Mistake{r.pos(at), fmt.Sprintf(format, args...)})
}

func (r *treeReader) refuse(at *yaml.Node, format string, args ...any) *measured {
	if !r.refused {
		r.report(at, format, args...)
	}
	r.refused = true
	return &measured{Node: &Node{}}
}

func (r *treeReader) node(raw *yaml.Node, depth int) *measured {
	if raw.Kind == yaml.AliasNode {
		target, seen := r.read[raw.Alias]
		if !seen {
			return r.node(raw.Alias, depth) // the anchor is on a key
		} else if target == nil {
			return r.refuse(raw, "the alias *%s is inside the value that it names", raw.Value)
		}
		return target
	}
	if r.refused || depth > maxDepth {
		return r.refuse(raw, "values are nested more than %d deep, which is the limit", maxDepth)
	}
	if raw.Style&yaml.TaggedStyle != 0 && raw.Tag != "!!str" {
		return r.refuse(raw, "YAML reads %s as a tag; put the whole value in quotes", raw.Tag)
	}
	if raw.Anchor != "" {
		r.read[raw] = nil
	}
	result := &measured{Node: &Node{Pos: r.pos(raw)}, values: 1, textBytes: len(raw.Value)}
	child := func(raw *yaml.Node) *Node {
		m := r.node(raw, depth+1)
		result.values, result.textBytes = result.values+m.values, result.textBytes+m.textBytes
		result.depth = max(result.depth, m.depth+1)
		if result.values > maxValues || result.textBytes > maxTextBytes || result.depth > maxDepth {
			return r.refuse(raw, "with its aliases expanded the file passes a limit: "+
				"%d values, %d MiB of text or %d levels", maxValues, maxTextBytes>>20, maxDepth).Node
		}
		return m.Node
	}
	switch raw.Kind {
	case yaml.SequenceNode:
		result.Kind = List
		for _, item := range raw.Content {
			result.Items = append(result.Items, child(item))
		}
	case yaml.MappingNode:
		result.Kind, result.Entries = Map, r.entries(raw, child)
	default:
		readScalar(raw, result.Node)
	}
	if raw.Anchor != "" {
		r.read[raw] = result
	}
	return result
}

// entries resolves merge keys: a key that is written out wins, and then the earlier merge.
func (r *treeReader) entries(raw *yaml.Node, child func(*yaml.Node) *Node) []Entry {
	var entries, merged []Entry
	lineOf := map[string]int{}
	for i := 0; i < len(raw.Content) && !r.refused; i += 2 {
		key, value := raw.Content[i], child(raw.Content[i+1])
		switch first, twice := lineOf[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			r.refuse(raw, "a key must be a plain name; "+
				"an expression is written ${{ ... }}, and text that starts with { needs quotes")
		case key.Tag == "!!merge":
			merged = append(merged, r.merge(key, value)...)
		case twice:
			r.report(key, "the key %q is already on line %d; keep one", key.Value, first)
		default:
			lineOf[key.Value] = key.Line
			entries = append(entries, Entry{r.pos(key), key.Value, value})
		}
	}
	for _, entry := range merged {
		if _, taken := lineOf[entry.Key]; !taken {
			lineOf[entry.Key] = entry.Line
			entries = append(entries, entry)
		}
	}
	return entries
}

func (r *treeReader) merge(key *yaml.Node, value *Node) (entries []Entry) {
	sources := []*Node{value}
	if value.Kind == List {
		sources = value.Items
	}
	for _, source := range sources {
		if source.Kind != Map {
			r.refuse(key, "`<<` merges a map or a list of maps, such as *name")
		}
		entries = append(entries, source.Entries...)
	}
	return entries
}

func readScalar(raw *yaml.Node, node *Node) {
	node.Text, node.Value, node.Written = raw.Value, raw.Value, true
	switch raw.Tag {
	case "!!null":
		node.Value = nil
	case "!!bool":
		node.Value = strings.EqualFold(raw.Value, "true")
	case "!!int", "!!float":
		node.Value = Number(raw.Value)
	}
	if raw.Style == 0 {
		node.Comment = raw.LineComment
	}
}
