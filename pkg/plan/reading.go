package plan

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/cuaplan/cuaplan/internal/source"
	"github.com/cuaplan/cuaplan/pkg/plan/internal/formula"
)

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

// unmade is the error of reading an output that its stage did not make.
type unmade output

func (u unmade) Error() string {
	return fmt.Sprintf("the %s of %s is needed, but that stage does not make it in this run", u.name, u.id)
}

func (r *reading) lacks(at source.Pos, err error) {
	if _, isOutput := errors.AsType[unmade](err); !isOutput {
		r.report(at, "%s", err)
	} else if r.absent == nil {
		r.absent = &source.Mistake{Pos: at, Message: err.Error()}
	}
}

// evaluate gives an expression's plain value, or pending.
func (r *reading) evaluate(e *expression, vars Vars) any {
	if e.Formula == nil {
		r.incomplete = true
		return pending{}
	}
	values, lacking, complete := make([]any, len(e.Refs)), map[int]error{}, true
	for i, ref := range e.Refs {
		var err error
		if values[i], err = r.lookUp(ref, vars); err != nil {
			values[i], lacking[i] = formula.Hole{Ref: i}, err
		} else if _, later := values[i].(pending); later {
			complete = false
		}
	}
	if complete {
		value, err := e.Eval(values)
		if hole, reached := errors.AsType[formula.Hole](err); reached {
			r.lacks(e.place(e.Refs[hole.Ref].Offsets[0]), lacking[hole.Ref])
		} else if err != nil {
			r.report(e.place(0), "cannot evaluate %s: %s", e.Source, err)
		} else {
			return value
		}
	}
	// What cannot be evaluated yet can still be seen to lack something.
	for i, ref := range e.Refs {
		if !complete && lacking[i] != nil && !ref.Branched {
			r.lacks(e.place(ref.Offsets[0]), lacking[i])
		}
	}
	r.incomplete = true
	return pending{e.Type}
}

// lookUp gives the plain value of a name that names.go resolved, or pending.
func (r *reading) lookUp(ref *formula.Ref, vars Vars) (any, error) {
	head, isVar := vars[ref.Head[0]]
	var err error
	switch root, last := ref.Head[0], ref.Head[len(ref.Head)-1]; {
	case isVar:
	case r.scope.blind:
		head = pending{}
	case root == "stages":
		head, err = r.output(r.scope.outcome(ref.Head[1]), output{ref.Head[1], last})
	case root == "outputs":
		head, err = r.output(r.own, output{"this stage", last})
	case root == "params":
		head = cmp.Or(r.scope.plan.params[last].value, any(pending{}))
	default:
		head = cmp.Or(r.scope.job[root], any(pending{}))
	}
	if err != nil && ref.Lenient {
		return nil, nil
	} else if _, later := head.(pending); later {
		return head, err
	}
	return ref.Follow(head)
}

func (r *reading) output(from *outcome, out output) (any, error) {
	if value, made := from.values[out.name]; made {
		return value, nil
	} else if !from.open {
		return pending{}, unmade(out)
	}
	r.awaited = r.awaited || !from.wrong
	return pending{}, nil
}
