// Package verify replays a sealed run from its files, offline, and finds any record that is false.
// Start with Run. Each other file checks one kind of record against the journal that it follows from.
package verify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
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
	Files     int           `json:"files"`
	Episodes  int           `json:"episodes"`
	Requests  int           `json:"requests"`
	Problems  []string      `json:"problems"`
	// Outside lists the contracts, preflights and bundles that the run took from elsewhere, and that were not read.
	Outside []string `json:"taken_from_outside"`
}

// Run checks a run's folder against its sums and, if one is given, a seal that was kept elsewhere.
// It then derives the built-in stages' records again. A false record is no error, but a Verification with problems.
func Run(ctx context.Context, dir, keptSeal string, stages lang.Signatures) (Verification, error) {
	run, err := open(dir, keptSeal)
	found := Verification{Seal: run.Seal, Files: len(run.Sums)}
	if err == nil {
		found.RunStatus, found.Mock = run.Status, run.Mock
		err = newAudit(run, stages).replay(ctx, &found)
	}
	if found.Verified = err == nil; !found.Verified {
		found.Problems = strings.Split(err.Error(), "\n")
	}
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

// audit is a sealed run whose run.json agrees with the runner's journal.
type audit struct {
	run *runs.Folder
	// results are in the order in which each job's stages ran.
	results []runlog.Result
	// takers lists, in that order, the results that took the handle stored at a path.
	takers map[string][]runlog.Result
	// files lists the names of the files in each folder.
	files map[string][]string
	// stopped has the folder of each attempt, and the run's, in which what may be a team's own check did not pass.
	stopped  map[string]bool
	accounts map[string]bool
	// passesWhen gives what the run's plan has for that input, by stage id.
	passesWhen func() map[string][]lang.Condition
	// episodes maps the salt of each episode replayed so far to its folder.
	episodes sync.Map
}

func newAudit(run *runs.Folder, stages lang.Signatures) *audit {
	a := &audit{
		run: run, takers: map[string][]runlog.Result{}, files: map[string][]string{},
		stopped: map[string]bool{}, accounts: map[string]bool{},
	}
	a.passesWhen = sync.OnceValue(func() map[string][]lang.Condition {
		text, _ := a.read(".", runlog.CopyFile) // without it no condition matches, and that is reported
		return lang.WrittenConditions(text, stages, "passes_when")
	})
	for result := range run.Results() {
		if result.Dir != "" && result.Uses != "" {
			a.results = append(a.results, result)
		}
		for _, handle := range result.Handles {
			a.takers[handle] = append(a.takers[handle], result)
		}
		if result.Status.Stops() && result.Dir != "" && !builtin.IsValidatorStage(result.Uses) {
			a.stopped[path.Dir(result.Dir)] = true
		}
		if result.Uses == builtin.IdentityStage && result.Status == runlog.Passed {
			// Outputs that cannot be decoded name no account, and checkIdentity reports them.
			if caller, err := runs.Outputs[builtin.IdentityOutputs](result); err == nil {
				a.accounts[caller.Account] = true
			}
		}
	}
	for name := range run.Sums {
		a.files[path.Dir(name)] = append(a.files[path.Dir(name)], path.Base(name))
	}
	return a
}

// replay checks the results side by side.
func (a *audit) replay(ctx context.Context, found *Verification) error {
	errs, requests := make([]error, len(a.results)), make([]int, len(a.results))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, result := range a.results {
		workers.Go(func() error {
			if ctx.Err() == nil {
				requests[i], errs[i] = a.check(ctx, result)
			}
			return nil
		})
	}
	_ = workers.Wait()
	for i, result := range a.results {
		found.Requests += requests[i]
		if result.Uses == builtin.EpisodeStage && a.run.Has(result.Dir, episode.RecordFile) {
			found.Episodes++
		}
		if errs[i] != nil {
			errs[i] = fmt.Errorf("%s: %w", result.Dir, errs[i])
		}
	}
	for _, handle := range slices.Sorted(maps.Keys(a.takers)) {
		if !filepath.IsLocal(handle) {
			found.Outside = append(found.Outside, handle)
		}
	}
	return errors.Join(append(errs, a.checkFolders(), ctx.Err())...)
}

// check gives how many requests it rebuilt. Of other stages than these, only the sums and the runner's journal speak.
func (a *audit) check(ctx context.Context, result runlog.Result) (int, error) {
	if !filepath.IsLocal(result.Dir) {
		return 0, errors.New("this is not a folder of the run")
	}
	saidNotRun := result.Status == runlog.Skipped || result.Status == runlog.NotRun
	if saidNotRun && a.hasRecord(result.Dir) || result.CutOff && result.Status != runlog.Error {
		return 0, fmt.Errorf("the stage ran or was cut off, but its status in %s is %s", runlog.RunFile, result.Status)
	}
	switch result.Uses {
	case builtin.IdentityStage:
		return 0, a.checkIdentity(result)
	case builtin.FreezeStage:
		return 0, a.checkContract(result)
	case builtin.PreflightStage:
		return a.checkPreflight(result)
	case builtin.EpisodeStage:
		return a.checkEpisode(ctx, result)
	case builtin.CheckerStage:
		return 0, a.checkVerdict(result)
	case builtin.ValidateStage:
		return 0, a.checkValidationOutputs(result)
	}
	return 0, nil
}
