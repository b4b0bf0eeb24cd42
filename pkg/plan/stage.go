package plan

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runner"
)

// Spec defines a stage as a function from In to Out. The fields of those two structs, with
// their tags, are the only statement of the stage's interface; see Field.
type Spec[In, Out any] struct {
	Name    string
	Summary string
	// Run does the work. The stage passes on a nil error, fails on one from Fail, is not run on one
	// from LeaveOut, and is an error on any other. Later stages get its outputs in every case.
	Run func(ctx context.Context, call *Call, in In) (Out, error)
	// Check judges the inputs that are known before the run, and all of them just before Run.
	// It must be cheap and change nothing. The outputs that it returns, if not zero, are known to later Checks.
	Check func(review *Review, in In) Out
	// Safe says that a dry run may run the stage.
	Safe bool
	// Unsafe takes the place of Safe where that depends on the inputs: it says what a dry run must leave out, or "".
	Unsafe func(in In) string
	// Repeatable lets a resumed run try the stage again if it did not pass.
	Repeatable bool
	// Resets says that, as an `always` stage of a group, the stage resets the slot.
	Resets bool
	// Timeout is the default of the plan's `timeout`.
	Timeout time.Duration
	// Describe gives the key result for the terminal.
	Describe func(out Out) string
	// Recover finishes the records that a crash left in the stage's folder, and says what was spent.
	Recover func(dir string) (spentUSD float64, err error)
}

// Stage is a Spec with its types erased. It has a Name, a Summary, Inputs and Outputs.
type Stage = runner.Stage

// NewStage makes a stage of spec. It panics if the tags of In or Out are wrong, which is a bug in the stage.
func NewStage[In, Out any](spec Spec[In, Out]) *Stage {
	in, out := reflect.TypeFor[In](), reflect.TypeFor[Out]()
	return &Stage{
		Signature: lang.Signature{
			Name: spec.Name, Summary: spec.Summary, In: in, Inputs: lang.FieldsOf(in), Outputs: lang.FieldsOf(out),
			Resets: spec.Resets, Timeout: spec.Timeout, Check: spec.check,
		},
		Run: spec.run, Unsafe: spec.unsafe, Repeatable: spec.Repeatable, Recover: spec.Recover,
	}
}

func (spec Spec[In, Out]) run(ctx context.Context, call *Call, in reflect.Value) (reflect.Value, string, error) {
	out, err := spec.Run(ctx, call, in.Interface().(In))
	if err != nil || spec.Describe == nil {
		return reflect.ValueOf(out), "", err
	}
	return reflect.ValueOf(out), spec.Describe(out), nil
}

func (spec Spec[In, Out]) check(review *Review, in reflect.Value) reflect.Value {
	var out Out
	if spec.Check != nil {
		out = spec.Check(review, in.Interface().(In))
	}
	return reflect.ValueOf(out)
}

func (spec Spec[In, Out]) unsafe(in reflect.Value) string {
	if spec.Unsafe != nil {
		return spec.Unsafe(in.Interface().(In))
	} else if spec.Safe {
		return ""
	}
	return "would run " + spec.Name + ", which is not marked safe in a dry run"
}

// Registry is the stages that a plan may use. Append to it to add one.
type Registry = runner.Registry

// Fail is the error of a stage that did its work and found that the answer is no.
func Fail(format string, args ...any) error { return runner.Failure{Err: fmt.Errorf(format, args...)} }

// LeaveOut is the error of a stage that a dry run cannot carry out. In any other run it is an ordinary error.
func LeaveOut(would string) error { return lang.LeftOut{Would: would} }
