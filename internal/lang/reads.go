package lang

import (
	"reflect"
	"slices"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// noteRead remembers what an output that the step reads means for a run: a handle that the step takes, or text that
// no public message may quote.
func (s *Step) noteRead(from *Step, output string) {
	field, _ := findField(from.Outputs, output)
	_, declared := from.declared[output]
	if field.private || declared {
		s.readsPrivate.Store(true)
	}
	if field.typ != nil && field.IsHandle() && from != s {
		s.takes.Store(takenHandle{from, field.typ}, true)
	}
}

// inheritReads is noteRead for all that the value of a recipe's param reads.
func (s *Step) inheritReads(holder *Step) {
	s.readsPrivate.CompareAndSwap(false, holder.readsPrivate.Load())
	for taken := range holder.takes.Range {
		s.takes.Store(taken, true)
	}
}

// withoutPrivate keeps private the reason why an expression failed, if it may quote a private output.
func (s *Step) withoutPrivate(ev *evaluator) error {
	if len(ev.problems) > 0 && s.readsPrivate.Load() {
		first := &ev.problems[0]
		first.Message = "this cannot use what a stage gave " + plain.Private(first.Message)
	}
	return ev.failure()
}

// takenHandle is an earlier step's output that is a handle.
type takenHandle struct {
	from *Step
	typ  reflect.Type
}

// WouldTake gives a nil handle of each type that the step takes from a step that is not among others.
// It is known from the plan alone, and so for a step that never ran.
func (s *Step) WouldTake(others []*Step) (handles []Handle) {
	for key := range s.takes.Range {
		taken := key.(takenHandle)
		if handle, ok := reflect.Zero(taken.typ).Interface().(Handle); ok && !slices.Contains(others, taken.from) {
			handles = append(handles, handle)
		}
	}
	return handles
}
