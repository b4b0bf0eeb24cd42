package plan

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/cuaplan/cuaplan/pkg/plan/internal/formula"
	"github.com/cuaplan/cuaplan/pkg/plan/internal/source"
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

// reading evaluates expressions in a scope and keeps what stood in their way.
type reading struct {
	mistakes
	scope *scope
	// own is what `outputs` means.
	own *outcome
	// incomplete says that some value was pending.
	incomplete bool
	// awaited says that one of them was the output of a stage.
	awaited bool
	// absent is the first output that was needed and never made.
	absent *source.Mistake
}

// failure is the first thing that went wrong, for a run.
func (r *reading) failure() error {
	first := r.absent
	if len(r.problems) > 0 {
		first = &r.problems[0]
	}
	if first == nil {
		return nil
	}
	return fmt.Errorf("line %d: %s", first.Line, first.Message)
}

// evaluate gives an expression's plain value, or pending.
func (r *reading) evaluate(e *expression, vars Vars) any {
	if e.Formula == nil {
		r.incomplete = true
		return pending{}
	}
	values, complete := make([]any, len(e.Refs)), true
	for i, ref := range e.Refs {
		head := r.head(e, ref, vars)
		var err error
		if _, later := head.(pending); later {
			complete = false
		} else if values[i], err = ref.Follow(head); err != nil {
			r.report(e.place(ref.Offsets[0]), "%s", err)
			complete = false
		}
	}
	if complete {
		value, err := e.Eval(values)
		if err == nil {
			return value
		}
		r.report(e.place(0), "cannot evaluate %s: %s", e.Source, err)
	}
	r.incomplete = true
	return pending{e.Type}
}

// head looks up the part of a name that names.go resolved.
func (r *reading) head(e *expression, ref *formula.Ref, vars Vars) any {
	if value, ok := vars[ref.Head[0]]; ok {
		return value
	}
	var value any
	switch root := ref.Head[0]; {
	case r.scope.blind:
	case root == "params":
		value = r.scope.plan.params[ref.Head[1]].value
	case root == "stages" || root == "outputs":
		from, out := r.own, output{"this stage", ref.Head[len(ref.Head)-1]}
		if root == "stages" {
			from, out.id = r.scope.outcome(ref.Head[1]), ref.Head[1]
		}
		if _, made := from.values[out.name]; !made && !from.open && ref.Lenient {
			return nil
		}
		return r.output(from, out, func() source.Pos { return e.place(ref.Offsets[0]) })
	default:
		value = r.scope.job[root]
	}
	if value == nil {
		return pending{}
	}
	return value
}

func (r *reading) output(from *outcome, out output, place func() source.Pos) any {
	if value, made := from.values[out.name]; made {
		return value
	}
	r.awaited = r.awaited || !from.wrong
	if !from.open && r.absent == nil {
		r.absent = &source.Mistake{Pos: place(), Message: fmt.Sprintf("the %s of %s is needed, but that stage does not make it in this run", out.name, out.id)}
	}
	return pending{}
}
