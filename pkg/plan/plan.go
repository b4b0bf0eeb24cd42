// Package plan is for those who write a stage, or run a plan from Go.
//
// To write a stage, start at Spec. To run a plan, start at Load and go on to Plan.Run.
// The work is done in internal/lang, internal/runner and internal/runlog; docs/architecture.md has the map.
package plan

import (
	"context"
	"path/filepath"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runner"
)

// Plan is a plan that has been checked and found sound.
type Plan struct {
	Name     string
	Forecast Forecast
	// Lacks lists the programs that this machine does not have. While there is one, only a dry run starts.
	Lacks Problems

	checked *lang.Plan
	stages  Registry
}

// Load reads a plan, gives it the values of --set, and checks all of it that can be checked without
// running it. Its error is always Problems.
func Load(path string, stages Registry, set map[string]string) (*Plan, error) {
	return load(record.SchemaVersion, path, stages, set)
}

// LoadToResume is Load for going on with the run in dir, whose stages keep the defaults of the release that began it.
func LoadToResume(dir, path string, stages Registry, set map[string]string) (*Plan, error) {
	began, err := record.Read[record.Header](filepath.Join(dir, runlog.RunFile))
	if err != nil {
		return Load(path, stages, set) // Run says what is wrong with the folder
	}
	return load(began.SchemaVersion, path, stages, set)
}

func load(format int, path string, stages Registry, set map[string]string) (*Plan, error) {
	checked, err := lang.LoadInFormat(format, path, stages.Signatures(), set)
	if err != nil {
		return nil, err
	}
	return &Plan{checked.Name, checked.Forecast, checked.Lacks, checked, stages}, nil
}

// Run runs the plan until it ends or ctx is cancelled, and then its `always` stages. How the stages
// ended is in the Outcome. The error is a Refusal, or says that the run could not keep its records.
func (p *Plan) Run(ctx context.Context, options Options) (Outcome, error) {
	return runner.Run(ctx, p.checked, p.stages, options)
}

// Batches is what the plan spends on, for the forecast of `cuaplan check`. Its form may change in any release.
func (p *Plan) Batches() []lang.Batch { return p.checked.Batches }

// JobKeys lists the keys of the plan's jobs, in the order in which they start.
func (p *Plan) JobKeys() []string { return p.checked.JobKeys() }

// Lines gives the line of each stage outside the groups, and of each group, by id.
func (p *Plan) Lines() map[string]int { return p.checked.Lines() }

type (
	// Forecast is the most that a plan can take: its Stages, Jobs and Cost.
	Forecast = lang.Forecast
	// Cost is the most model Calls and estimated USD that a stage or a plan can take.
	Cost = lang.Cost
	// Problem is a mistake in a plan: its File, Line, Column and Message, and the Source of that line.
	Problem = lang.Problem
	// Problems is every mistake in a plan, in the order of the file. It is an error.
	Problems = lang.Problems

	// Options says how to run a plan: in which Dir and Mode, whether to Resume, and in which World.
	// The zero value runs all of it, with no way to reach AWS; stages.RealWorld gives one.
	Options = runner.Options
	// Observer follows a run.
	Observer = runner.Observer
	// Tally counts the jobs of a group for an Observer.
	Tally = runner.Tally
	// GroupState is what a group and each of its slots is doing.
	GroupState = runner.GroupState
	// Outcome is a Run, its folder and its seal.
	Outcome = runner.Outcome
	// Refusal is the error of a run that did not start: nothing ran.
	Refusal = runner.Refusal
)
