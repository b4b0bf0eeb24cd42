package lang

import (
	"reflect"
	"slices"
	"time"
)

// Signature is what the language knows of a stage.
type Signature struct {
	Name    string
	Summary string
	Inputs  []Field
	Outputs []Field
	// In is the type of the struct that holds the inputs.
	In reflect.Type
	// Resets says that, as an `always` stage of a group, the stage resets the slot.
	Resets bool
	// Timeout is the default of the plan's `timeout`.
	Timeout time.Duration
	// Check judges the inputs, and gives the outputs that follow from them alone.
	Check func(review *Review, in reflect.Value) (out reflect.Value)
}

// Signatures are those of the stages that a plan may use.
type Signatures []*Signature

// Find returns the stage of that name, or nil. Of two with one name, the later wins.
func (s Signatures) Find(name string) *Signature {
	for _, stage := range slices.Backward(s) {
		if stage.Name == name {
			return stage
		}
	}
	return nil
}

// Names lists the stages in their order.
func (s Signatures) Names() []string {
	names := make([]string, len(s))
	for i, stage := range s {
		names[i] = stage.Name
	}
	return names
}
