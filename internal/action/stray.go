package action

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// notes are names under which a model explains a call. Any other unknown field might ask for something.
var notes = []string{"comment", "description", "explanation", "reason", "reasoning", "thought"}

// changesNothing says whether the action is the same with and without a field that its kind does not take.
func (a Action) changesNothing(name string, value jsontext.Value) bool {
	sendsNoInput := slices.Contains([]Kind{Screenshot, Wait, CursorPosition, Zoom}, a.Kind)
	switch name {
	case "duration":
		// With a key or a button that goes down, it asks for a hold.
		return a.Kind != Key && a.Kind != LeftMouseDown || holds(value, 0.0)
	case "repeat":
		return holds(value, 1.0)
	case "scroll_amount":
		return holds(value, 0.0)
	case "scroll_direction":
		return true // It takes an amount to scroll.
	case "text", "key":
		return sendsNoInput || holds(value, "") || a.Kind != Type && holds(value, a.Text)
	case "coordinate", "start_coordinate":
		return sendsNoInput || isEmptyList(value)
	case "region":
		return isEmptyList(value)
	}
	return slices.Contains(notes, name)
}

func holds[T comparable](value jsontext.Value, want T) bool {
	var got T
	return json.Unmarshal(value, &got) == nil && got == want
}

func isEmptyList(value jsontext.Value) bool { return holds(value, [0]int{}) }
