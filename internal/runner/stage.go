package runner

import (
	"context"
	"reflect"
	"slices"

	"github.com/cuaplan/cuaplan/internal/lang"
)

// Stage is a plan.Spec with its types erased.
type Stage struct {
	lang.Signature
	// Run does the work, and gives the key result in words if it passed.
	Run func(ctx context.Context, call *Call, in reflect.Value) (out reflect.Value, summary string, err error)
	// Unsafe says what a dry run must leave out, or "".
	Unsafe func(in reflect.Value) string
	// Repeatable lets a resumed run try the stage again.
	Repeatable bool
	// Recover, if set, finishes the records that a crash left in the stage's folder, and says what was spent.
	Recover func(dir string) (spentUSD float64, err error)
}

// Registry is the stages that a plan may use.
type Registry []*Stage

// Signatures gives what the language needs to know of the stages.
func (r Registry) Signatures() lang.Signatures {
	signatures := make(lang.Signatures, len(r))
	for i, stage := range r {
		signatures[i] = &stage.Signature
	}
	return signatures
}

// Find returns the stage of that name, or nil. Of two with one name, the later wins.
func (r Registry) Find(name string) *Stage {
	for _, stage := range slices.Backward(r) {
		if stage.Name == name {
			return stage
		}
	}
	return nil
}

// Names lists the stages in their order.
func (r Registry) Names() []string { return r.Signatures().Names() }

// Schema returns a JSON Schema of the plans that use these stages.
func (r Registry) Schema() ([]byte, error) { return r.Signatures().Schema() }

// Failure is the error of a stage that did its work and found that the answer is no.
type Failure struct{ Err error }

func (f Failure) Error() string { return f.Err.Error() }
func (f Failure) Unwrap() error { return f.Err }

// stageOf gives the stage that a step uses.
func (r *runner) stageOf(s *lang.Step) *Stage { return r.stages.Find(s.Stage.Name) }
