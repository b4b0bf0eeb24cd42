// Package runner runs a checked plan: the order of its stages, its groups, slots and budgets, and resumption.
// It asks package lang to evaluate each step, and writes what happens to a runlog.Log.
//
// Start with Run, below. It goes through the steps in sequence.go, each of which is a stage (run_stage.go) or a
// group (group.go). What a resumption runs again is decided by the tables in resume_rules.go.
package runner

import (
	"context"
	"slices"
	"sync"

	"github.com/rs/zerolog"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// Outcome is a run's record and its seal.
type Outcome struct {
	runlog.Run
	// Dir is the run's folder, as it was named.
	Dir string
	// Seal is empty if the folder could not be finished.
	Seal string
	// Unchanged says that a resumption found nothing left to do.
	Unchanged bool
	// Blocked says that a stage stopped the plan which no resumption will try again.
	Blocked bool
}

type runner struct {
	Options
	plan   *lang.Plan
	stages Registry
	// dirAsNamed is the run's folder as the user knows it; Dir is absolute.
	dirAsNamed string
	log        *runlog.Log
	recorder   *lang.Recorder
	events     zerolog.Logger
	locks      locks
	occupants  occupants
	programs   programs
	shared     sharedWorks
	// halt stops the run when a record cannot be written, and haltedBy is the first such error.
	halt     context.CancelFunc
	haltOnce sync.Once
	haltedBy error
	// keptAnAction says that a resumption took a stage which is not repeatable from the record.
	keptAnAction bool
}

// Run runs a plan that was loaded with these stages until it ends or ctx is cancelled, and then its `always` stages.
// How the stages ended is in the Outcome. The error is a Refusal, or says that the run could not keep its records.
func Run(ctx context.Context, plan *lang.Plan, stages Registry, options Options) (Outcome, error) {
	r := &runner{Options: options.withDefaults(), plan: plan, stages: stages, log: runlog.New()}
	defer r.locks.release()
	earlierSeal, err := r.prepare()
	if err != nil {
		return Outcome{}, Refusal{err}
	}
	if earlierSeal != "" && r.nothingLeft() {
		outcome := r.outcome()
		outcome.Seal, outcome.Unchanged = earlierSeal, true
		return outcome, nil
	}
	if err := r.checkPrograms(); err != nil {
		return Outcome{}, Refusal{err}
	}
	ctx, r.halt = context.WithCancel(ctx)
	defer r.halt()
	events, err := r.open(earlierSeal)
	if err != nil {
		return Outcome{Dir: r.dirAsNamed}, err
	}
	own := &sequence{scope: lang.NewScope(plan), budget: newBudget(lang.GroupSettings{}, r.Options), world: r.World}
	r.runSteps(ctx, plan.Steps, own, r.resumeStep)
	return r.close(events)
}

func (r *runner) outcome() Outcome {
	return Outcome{Run: r.log.Run(), Dir: r.dirAsNamed, Blocked: slices.ContainsFunc(r.plan.Steps, r.blocks)}
}

// haltIfFailed stops the run on a failure to write, since nothing may happen unrecorded.
func (r *runner) haltIfFailed(err error) (failed bool) {
	if err != nil {
		r.haltOnce.Do(func() { r.haltedBy = err })
		r.halt()
	}
	return err != nil
}
