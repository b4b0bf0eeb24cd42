package plan

import (
	"maps"
	"reflect"
	"slices"

	"github.com/cuaplan/cuaplan/internal/world"
)

// scope holds the values that a plan's stages, or one job's, have so far. The rehearsal and the run both fill one.
type scope struct {
	plan   *Plan
	parent *scope
	// blind hides every value, to check the types of a stage that will not run.
	blind    bool
	outcomes map[string]*outcome
	results  []Result

	jobKey string
	// job holds matrix, repeat and slot.
	job    map[string]any
	budget *budget
	world  world.World
	// dir is the scope's folder, relative to the run's.
	dir string
}

// outcome is what later stages can read of one stage.
type outcome struct {
	values map[string]any
	// open says that an output which is not in values is yet to come, or was left out by a dry run. Otherwise it was never made.
	open bool
	// wrong says that the plan has a mistake at the stage, which should not be reported again where it is read.
	wrong bool
}

func newScope(p *Plan) *scope { return &scope{plan: p, outcomes: map[string]*outcome{}} }

func (s *scope) child() *scope {
	inner := newScope(s.plan)
	inner.parent, inner.blind = s, s.blind
	return inner
}

func (s *scope) outcome(id string) *outcome {
	for ; s != nil; s = s.parent {
		if found := s.outcomes[id]; found != nil {
			return found
		}
	}
	return &outcome{}
}

func (s *scope) earlier() []Result {
	if s == nil {
		return nil
	}
	return slices.Concat(s.parent.earlier(), s.results)
}

// valuesOf lists the outputs in a stage's Out struct: those that are not zero, or all but nil handles.
func valuesOf(stage *Stage, out reflect.Value, zeroToo bool) map[string]any {
	values := map[string]any{}
	for _, field := range stage.Outputs {
		switch value := out.FieldByIndex(field.index); {
		case field.typ == extraType:
			maps.Copy(values, value.Interface().(Extra))
		case !value.IsZero() || zeroToo && !field.IsHandle():
			values[field.Name] = value.Interface()
		}
	}
	return values
}
