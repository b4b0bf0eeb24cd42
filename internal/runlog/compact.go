package runlog

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// A large run has many results that are alike. This file lets a log that was read keep what they share once.

// compactor remembers what it has seen, up to a bound, since what is unique to each result would only add to it.
type compactor struct {
	texts  map[string]string
	values map[string]jsontext.Value
	// handles and outputs have whole maps by their content. Nothing changes those of a result that has ended.
	handles map[string]map[string]string
	outputs map[string]map[string]jsontext.Value
}

func newCompactor() compactor {
	return compactor{
		map[string]string{}, map[string]jsontext.Value{},
		map[string]map[string]string{}, map[string]map[string]jsontext.Value{},
	}
}

// sharedMap gives the first small map that had the same content.
func sharedMap[V any](known map[string]map[string]V, given map[string]V) map[string]V {
	if len(given) == 0 || len(given) > 4 {
		return given
	}
	content := fmt.Sprintf("%q", any(given))
	if first, seen := known[content]; seen {
		return first
	} else if len(known) < maxRemembered && len(content) < 256 {
		known[content] = given
	}
	return given
}

const maxRemembered = 2000

func (c compactor) text(text string) string {
	if known, seen := c.texts[text]; seen {
		return known
	} else if len(c.texts) < maxRemembered {
		c.texts[text] = text
	}
	return text
}

func (c compactor) value(value jsontext.Value) jsontext.Value {
	if known, seen := c.values[string(value)]; seen {
		return known
	} else if len(c.values) < maxRemembered && len(value) < 256 {
		c.values[string(value)] = slices.Clip(value)
	}
	return slices.Clip(value)
}

func (c compactor) entry(e *Entry) {
	if e.Inputs != nil {
		e.Inputs = c.value(e.Inputs)
	}
	if result := e.Ended; result != nil {
		result.ID, result.Uses, result.Status = c.text(result.ID), c.text(result.Uses), Status(c.text(string(result.Status)))
		result.Message, result.Command = c.text(result.Message), c.text(result.Command)
		for _, name := range slices.Collect(maps.Keys(result.Outputs)) {
			result.Outputs[c.text(name)] = c.value(result.Outputs[name]) // this replaces the key too
		}
		result.Handles, result.Outputs = sharedMap(c.handles, result.Handles), sharedMap(c.outputs, result.Outputs)
	}
}

// reserve gives a new attempt room for its stages and no more, where append would nearly double it.
func (l *Log) reserve(t *Track) {
	if stages := len(l.outlines[t.Group]); stages <= 100 {
		t.Results, t.Marks = make([]Result, 0, stages), make([]Mark, 0, stages)
	}
}
