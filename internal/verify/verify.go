// Package verify replays a sealed run from its files, offline, and finds any record that is false.
// Start with Run, and go on in audit.go. The plan is evaluated again in plan.go, scope.go, step.go and inputs.go.
// Each other file checks one kind of record against the journal that it follows from.
package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// Verification is what a cold replay of a run's folder found.
type Verification struct {
	Verified bool   `json:"verified"`
	Seal     string `json:"seal"`
	// RunStatus is how the run itself ended. An honest record of a failed run verifies.
	RunStatus runlog.Status `json:"run_status"`
	Mock      bool          `json:"mock"`
	Shard     runlog.Shard  `json:"shard"`
	Files     int           `json:"files"`
	Episodes  int           `json:"episodes"`
	Requests  int           `json:"requests"`
	Problems  []string      `json:"problems"`
	// NotProved says, a sentence each, what had to be taken on trust in this run. It names no value of the plan.
	NotProved []string `json:"not_proved"`
	// Outside lists the contracts, preflights and bundles that the run took from elsewhere, and that were not read.
	Outside []string `json:"taken_from_outside"`
}

// Run checks a run's folder against its sums and, if one is given, a seal that was kept elsewhere.
// It then evaluates the plan again, and derives the built-in stages' records again.
// A false record is no error, but a Verification with problems.
func Run(ctx context.Context, dir, keptSeal string, stages lang.Signatures) (Verification, error) {
	run, err := open(dir, keptSeal)
	if err != nil {
		return Verification{Seal: run.Seal, Files: run.Sums.Len(), Problems: strings.Split(err.Error(), "\n")}, ctx.Err()
	}
	a := newAudit(run, stages)
	a.ownsRun = true
	return a.verify(ctx)
}

// Folder is Run for a sealed folder that runs.Open has opened without an error.
func Folder(ctx context.Context, run *runs.Folder, stages lang.Signatures) (Verification, error) {
	return newAudit(run, stages).verify(ctx)
}

func (a *audit) verify(ctx context.Context) (Verification, error) {
	run, err := a.run, a.replay(ctx)
	found := Verification{
		Verified: err == nil, Seal: run.Seal, RunStatus: run.Status, Mock: run.Mock, Shard: run.Shard,
		Files: run.Sums.Len(), Episodes: int(a.episodes.Load()), Requests: int(a.requests.Load()),
		Outside: a.outside(),
	}
	if err != nil {
		found.Problems = strings.Split(err.Error(), "\n")
	}
	if len(found.Outside) > 0 {
		a.believe("the contracts, preflights or bundles that the run took from outside its folder were not read")
	}
	for sentence := range a.believed.Range {
		found.NotProved = append(found.NotProved, sentence.(string))
	}
	slices.Sort(found.NotProved)
	return found, ctx.Err()
}

// open is runs.Open for a folder that must be sealed. What is wrong with the seal comes before all else.
func open(dir, keptSeal string) (*runs.Folder, error) {
	run, err := runs.Open(dir)
	switch _, brokenSeal := errors.AsType[runs.SealError](err); {
	case brokenSeal:
	case !run.Sealed():
		err = record.ErrUnsealed
	case keptSeal != "" && !strings.EqualFold(keptSeal, run.Seal):
		err = fmt.Errorf("the folder's seal is %s, not the one given; "+
			"it is another run, or was changed or resumed since", run.Seal)
	}
	return run, err
}
