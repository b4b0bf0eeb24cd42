package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// stage is a result with what the plan, evaluated again, gives it.
type stage struct {
	runlog.Result
	// inputs is nil in format 1, and for an opaque stage.
	inputs *lang.Binding
	// mayFailExpect says that its `expect` is false, or is not known to be true.
	mayFailExpect bool
	// after has the track's results that came later.
	after []runlog.Result
	// bundles is shared with the other stages of its track.
	bundles *bundles
}

// checkTrack goes through a track as the opening did, and checks each stage's records on the way.
func (a *audit) checkTrack(ctx context.Context, t *runlog.Track) error {
	var scope *lang.Scope
	var errs []error
	seen := &bundles{track: t}
	for i, result := range t.Results {
		this, mark := stage{Result: result, mayFailExpect: true, after: t.Results[i+1:], bundles: seen}, t.Marks[i]
		var err error
		switch {
		case !a.ofOpening(mark):
			continue
		case a.format == 1 && mark.Inputs != nil:
			err = errors.New("the run says that it is of format 1, which recorded no inputs")
		case a.format > 1:
			// An attempt may be taken up again after more of the plan's own steps.
			if scope == nil || t.Dir != "" && mark.Own != t.Marks[i-1].Own {
				if scope, err = a.scopeAt(t, mark, t.Results[:i]); err != nil {
					return errors.Join(append(errs, fmt.Errorf("%s: %w", nameOf(t, result), err))...)
				}
			}
			err = a.evaluate(a.plan.StepIn(t.Group, result.ID), scope, &this, mark)
		}
		if result.Dir != "" && ctx.Err() == nil {
			err = cmp.Or(a.checkRecords(ctx, this), err) // what the records themselves show is the better message
			a.noteObjection(this)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", nameOf(t, result), err))
		}
	}
	return errors.Join(errs...)
}

// evaluate compares a result with its step's `if`, inputs and `expect`, and adds its outputs to the scope.
// Its errors leave out what an expression gave, which could be a secret.
func (a *audit) evaluate(s *lang.Step, scope *lang.Scope, this *stage, mark runlog.Mark) error {
	result := this.Result
	err := a.checkIf(s, scope, result)
	if err == nil && result.Dir != "" && s.Stage != nil {
		if this.inputs, err = s.Rebind(scope.WithStageDir(filepath.Join(a.plan.runDir, result.Dir))); err != nil {
			this.inputs, err = nil, errors.New("the stage ran, but the plan gives it no inputs")
		} else {
			err = a.checkInputs(result, this.inputs, mark)
		}
	}
	made, undecoded := a.setOutputs(scope, s, result)
	if err != nil || undecoded != nil || this.inputs == nil {
		return errors.Join(err, undecoded)
	}
	expectation, unevaluated := s.Expect(scope, made)
	this.mayFailExpect = expectation.False != "" || len(expectation.NotJudged) > 0
	return a.checkExpect(*this, expectation, unevaluated)
}

func (a *audit) checkIf(s *lang.Step, scope *lang.Scope, result runlog.Result) error {
	ran := result.Dir != "" || concluded(result) || result.Status == runlog.NotRun
	switch holds, judged, err := s.Judge(scope); {
	case !ran && !result.SkippedByIf():
	case err != nil || judged && holds != ran:
		return fmt.Errorf("its status is %s, which does not follow from its `if`", result.Status)
	case !judged:
		a.believeUnknown(s.ID, "if")
	}
	return nil
}

// checkInputs compares what the plan gives a stage with what the runner's journal says that it was given.
func (a *audit) checkInputs(result runlog.Result, inputs *lang.Binding, mark runlog.Mark) error {
	var recorded map[string]string
	planned := inputs.Digests()
	if json.Unmarshal(mark.Inputs, &recorded) != nil || len(recorded) != len(planned) {
		return errors.New("it was given other inputs than the plan writes")
	}
	for _, name := range slices.Sorted(maps.Keys(planned)) {
		if planned[name] == "" {
			a.believeUnknown(result.ID, name)
		} else if planned[name] != recorded[name] {
			return errOtherInput(name)
		}
	}
	if name := inputs.OtherHandle(result.Handles); name != "" {
		return errOtherInput(name)
	}
	return nil
}

// checkExpect holds a status to the stage's `expect`, which is evaluated only where the stage itself passed.
func (a *audit) checkExpect(result stage, expectation lang.Expectation, unevaluated error) error {
	want := runlog.Passed
	switch {
	case result.Status != runlog.Passed && !passedItself(result):
		return nil
	case unevaluated != nil:
		want = runlog.Error
	case expectation.False != "":
		want = runlog.Failed
	case len(expectation.NotJudged) > 0:
		a.believeUnknown(result.ID, "expect")
		return nil
	}
	if result.Status != want {
		return fmt.Errorf("its status is %s, but its outputs and its `expect` make it %s", result.Status, want)
	}
	return nil
}

// passedItself says that a stage which did not pass can have only its `expect` to blame.
func passedItself(result stage) bool {
	is := func(output, value string) bool { return string(result.Outputs[output]) == value }
	if result.Status != runlog.Failed {
		// A checker that has given its verdict on an episode has nothing left that could break.
		return result.Uses == builtin.CheckerStage && is("control", "false") && result.Status == runlog.Error
	}
	switch result.Uses {
	case builtin.CheckerStage, builtin.FreezeStage:
		return true
	case builtin.EpisodeStage:
		return leftToChecker(result.Result)
	case builtin.ValidateStage:
		return is("status", `"pass"`)
	case builtin.CommandStage: // it fails by itself only as a check of rows
		return len(result.inputs.Handles()) == 0 && result.inputs.Knows("stdin")
	}
	return false
}
