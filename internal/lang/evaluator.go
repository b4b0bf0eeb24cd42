package lang

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/source"
)

// evaluator evaluates expressions in a scope and keeps what stood in their way.
type evaluator struct {
	mistakes
	scope *Scope
	// own is what `outputs` means.
	own *Outputs
	// incomplete says that some value was pending.
	incomplete bool
	// awaited says that one of them was the output of a stage.
	awaited bool
	// absent is the first output that was needed and never made.
	absent *source.Mistake
	// passed counts the values that recipes' params have given this evaluation.
	passed *int
}

// failure is the first thing that went wrong, for a run.
func (ev *evaluator) failure() error {
	first := ev.absent
	if len(ev.problems) > 0 {
		first = &ev.problems[0]
	}
	if first == nil {
		return nil
	} else if uses := first.File.Uses(); uses != "" {
		return fmt.Errorf("%s:%d: %s%s", first.File.Name, first.Line, first.Message, uses)
	}
	return fmt.Errorf("line %d: %s", first.Line, first.Message)
}

// notMade is the error of reading an output that its stage did not make.
type notMade struct{ message string }

func (u notMade) Error() string { return u.message }

func (ev *evaluator) lacks(at source.Pos, err error) {
	if _, isOutput := errors.AsType[notMade](err); !isOutput {
		ev.report(at, "%s", err)
	} else if ev.absent == nil {
		ev.absent = &source.Mistake{Pos: at, Message: err.Error()}
	}
}

// evaluate gives an expression's plain value, or pending.
func (ev *evaluator) evaluate(e *expression, vars Vars) any {
	if e.Formula == nil {
		ev.incomplete = true
		return pending{}
	}
	values, lacking, complete := make([]any, len(e.Refs)), map[int]error{}, true
	for i, ref := range e.Refs {
		var err error
		if values[i], err = ev.lookUp(e.recipe, ref, vars); err != nil {
			values[i], lacking[i] = formula.Hole{Ref: i}, err
		} else if _, later := values[i].(pending); later {
			complete = false
		}
	}
	if complete {
		value, err := e.Eval(values)
		if hole, reached := errors.AsType[formula.Hole](err); reached {
			ev.lacks(e.place(e.Refs[hole.Ref].Offsets[0]), lacking[hole.Ref])
		} else if err != nil {
			ev.report(e.place(0), "cannot evaluate %s: %s", e.Source, err)
		} else if !showsHandle(value, values) {
			return value
		}
	}
	// What cannot be evaluated yet can still be seen to lack something.
	for i, ref := range e.Refs {
		if !complete && lacking[i] != nil && !ref.Branched {
			ev.lacks(e.place(ref.Offsets[0]), lacking[i])
		}
	}
	ev.incomplete = true
	return pending{e.Type}
}

// lookUp gives the plain value of a name that names.go resolved, or pending.
func (ev *evaluator) lookUp(r *recipe, ref *formula.Ref, vars Vars) (any, error) {
	head, isVar := vars[ref.Head[0]]
	var err error
	switch root, last := ref.Head[0], ref.Head[len(ref.Head)-1]; {
	case isVar:
	case ev.scope.typesOnly:
		head = pending{}
	case root == "stages":
		id := r.qualify(strings.Join(ref.Head[1:len(ref.Head)-1], "."))
		head, err = ev.output(ev.scope.outputsOf(id), outputRef{id, last})
	case root == "outputs":
		head, err = ev.output(ev.own, outputRef{"this stage", last})
	case root == stageDirName && ev.scope.stageDir != "":
		head = ev.scope.stageDir
	case root == "params":
		head, err = ev.param(r, last)
	default:
		head = cmp.Or(ev.scope.job[root], any(pending{}))
	}
	if err != nil && ref.Lenient {
		return nil, nil
	} else if _, later := head.(pending); later {
		return head, err
	}
	return ref.Follow(head)
}

func (ev *evaluator) output(from *Outputs, out outputRef) (any, error) {
	if value, made := from.values[out.name]; made {
		return value, nil
	} else if !from.moreToCome {
		return pending{}, notMade{
			fmt.Sprintf("the %s of %s is needed, but that stage does not make it in this run", out.name, out.id),
		}
	}
	ev.awaited = ev.awaited || !from.mistaken
	return pending{}, nil
}
