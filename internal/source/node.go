// Package source reads YAML into a tree that remembers where each value stands. It closes the traps
// of the YAML library: duplicate keys, alias bombs, merge keys, second documents and numbers that
// are really names. Start with Parse.
package source

import (
	"maps"
	"slices"
)

// Pos is a place in a file: a line and a column in characters, both from 1. The zero Pos is no place.
type Pos struct {
	File         *File
	Line, Column int
}

// Kind is the shape of a Node.
type Kind int

// The shapes of a Node.
const (
	Scalar Kind = iota
	List
	Map
)

// Node is a value and its place. Aliases and merge keys are already resolved.
type Node struct {
	Pos
	Kind    Kind
	Items   []*Node
	Entries []Entry
	// Value is what a scalar means where no type is expected.
	Value any
	// Text is a scalar as it was written, which is what it means where text is expected.
	Text string
	// Written is false for a value that was computed, and so has no Text.
	Written bool
	// Comment follows an unquoted scalar on its line, and may be a part of it that YAML cut off.
	Comment string
	// computed is the value that Computed was given.
	computed any
}

// Entry is a key of a map and its value.
type Entry struct {
	Pos
	Key   string
	Value *Node
}

// Get returns the value of a key, or nil.
func (n *Node) Get(key string) *Node {
	if n != nil {
		for _, entry := range n.Entries {
			if entry.Key == key {
				return entry.Value
			}
		}
	}
	return nil
}

// IsNull says that the node holds nothing.
func (n *Node) IsNull() bool { return n.Kind == Scalar && n.Value == nil }

// Typed returns text as a person typed it outside a file.
func Typed(text string, at Pos) *Node {
	return &Node{Pos: at, Value: text, Text: text, Written: true}
}

// Computed returns plain data as a tree whose nodes all stand at one place.
func Computed(value any, at Pos) *Node {
	node := &Node{Pos: at, computed: value}
	switch value := value.(type) {
	case []any:
		node.Kind = List
		for _, item := range value {
			node.Items = append(node.Items, Computed(item, at))
		}
	case map[string]any:
		node.Kind = Map
		for _, key := range slices.Sorted(maps.Keys(Fields(value))) {
			node.Entries = append(node.Entries, Entry{at, key, Computed(value[key], at)})
		}
	case Spelled:
		node.Value = value.Value
	default:
		node.Value = value
	}
	return node
}

// Data returns the tree as plain data, taking each scalar's value from leaf.
func (n *Node) Data(leaf func(*Node) any) any {
	switch n.Kind {
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Data(leaf)
		}
		return items
	case Map:
		entries := make(map[string]any, len(n.Entries))
		for _, entry := range n.Entries {
			if (entry.Key == "id" || entry.Key == "name") && entry.Value.LosesDigits() {
				entries[entry.Key] = entry.Value.Text
			} else {
				entries[entry.Key] = entry.Value.Data(leaf)
			}
		}
		return entries
	}
	return leaf(n)
}

// Plain is Data with each scalar as it stands.
func (n *Node) Plain() any { return n.Data(func(n *Node) any { return n.Value }) }

// WasComputed says that the node is a value that an expression gave.
func (n *Node) WasComputed() bool { return n.computed != nil }

// Whole is Plain for a value that expressions will read: its numbers keep their spelling, and its records their origin.
func (n *Node) Whole() any {
	if n.WasComputed() {
		return n.computed
	}
	return n.Data(func(n *Node) any { return Spell(n.Value, n.Text) })
}

// CutRemedy is the message for a scalar that is CutByComment.
const CutRemedy = `YAML ends an unquoted value at " #"; put the whole value in quotes, or start a comment with "# "`

// CutByComment says that what YAML took for a comment looks like the rest of the text, as in: Open issue #3.
func (n *Node) CutByComment() bool {
	_, text := n.Value.(string)
	return text && len(n.Comment) > 1 && n.Comment[1] != ' ' && n.Comment[1] != '#'
}
