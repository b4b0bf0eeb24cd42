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
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/preflight"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// Verification is what a cold replay of a run's folder found.
type Verification struct {
	Verified bool   `json:"verified"`
	Seal     string `json:"seal"`
	// RunStatus is how the run itself ended. An honest record of a failed run verifies.
	RunStatus plan.Status `json:"run_status"`
	Mock      bool        `json:"mock"`
	Files     int         `json:"files"`
	Episodes  int         `json:"episodes"`
	Requests  int         `json:"requests"`
	Problems  []string    `json:"problems"`
	// Outside lists the contracts, preflights and bundles that the run took from elsewhere, and that were not read.
	Outside []string `json:"taken_from_outside"`
}

// Run checks a run's folder against its sums and, if one is given, a seal that was kept elsewhere.
// It then derives the built-in stages' records again. A false record is no error, but a Verification with problems.
func Run(ctx context.Context, dir, keptSeal string) (Verification, error) {
	seal, sums, err := record.CheckSeal(dir)
	if err == nil && keptSeal != "" && !strings.EqualFold(keptSeal, seal) {
		err = fmt.Errorf("the folder's seal is %s, not the one given; it is another run, or was changed or resumed since", seal)
	}
	found := Verification{Seal: seal, Files: len(sums)}
	var run plan.Run
	if err == nil {
		run, err = plan.Verify(dir)
	}
	if err == nil {
		found.RunStatus, found.Mock = run.Status, run.Mock
		err = newAudit(dir, run, sums).replay(ctx, &found)
	}
	if found.Verified = err == nil; !found.Verified {
		found.Problems = strings.Split(err.Error(), "\n")
	}
	return found, ctx.Err()
}

// audit is a sealed run whose run.json agrees with the runner's journal.
type audit struct {
	dir  string
	run  plan.Run
	sums record.Sums
	// results are in the order in which each job's stages ran.
	results []plan.Result
	// takers lists, in that order, the results that took the handle stored at a path.
	takers map[string][]plan.Result
	// files lists the names of the files in each folder.
	files map[string][]string
	// stopped has the folder of each attempt, and the run's, in which what may be a team's own check did not pass.
	stopped  map[string]bool
	accounts map[string]bool
	// conditions is readConditions, done once.
	conditions func() map[string][]string
	// episodes maps the salt of each episode replayed so far to its folder.
	episodes sync.Map
}

func newAudit(dir string, run plan.Run, sums record.Sums) *audit {
	a := &audit{
		dir: dir, run: run, sums: sums,
		takers: map[string][]plan.Result{}, files: map[string][]string{}, stopped: map[string]bool{}, accounts: map[string]bool{},
	}
	a.conditions = sync.OnceValue(a.readConditions)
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
		if result.Uses == builtin.IdentityStage && result.Status == plan.Passed {
			a.accounts[outputText(result, "account")] = true
		}
	}
	for name := range sums {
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
		if result.Uses == builtin.EpisodeStage && a.has(result.Dir, episode.RecordFile) {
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
func (a *audit) check(ctx context.Context, result plan.Result) (int, error) {
	if !filepath.IsLocal(result.Dir) {
		return 0, errors.New("this is not a folder of the run")
	}
	if (result.Status == plan.Skipped || result.Status == plan.NotRun) && a.holdsRecord(result.Dir) || result.CutOff && result.Status != plan.Error {
		return 0, fmt.Errorf("the stage ran or was cut off, but its status in %s is %s", plan.RunFile, result.Status)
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

// checkFolders finds a folder without its label, and a record that no stage of the run made.
func (a *audit) checkFolders() error {
	owned := map[string]bool{}
	for _, result := range a.results {
		owned[result.Dir] = true
	}
	label := record.Digest([]byte(record.TrainingUse + "\n"))
	var errs []error
	for _, dir := range slices.Sorted(maps.Keys(a.files)) {
		if !a.holdsRecord(dir) && dir != "." && !a.ofEpisode(dir) {
			continue // a command may keep what it likes in the run's folder
		}
		if a.sums[path.Join(dir, record.NoTrainingFile)] != label {
			errs = append(errs, fmt.Errorf("%s: its %s is missing or changed", dir, record.NoTrainingFile))
		}
		if !owned[dir] && dir != "." && !a.ofEpisode(dir) {
			errs = append(errs, fmt.Errorf("%s: it holds a record, but is the folder of no stage in %s", dir, plan.RunFile))
		}
	}
	return errors.Join(errs...)
}

func (a *audit) holdsRecord(dir string) bool {
	records := []string{builtin.IdentityFile, contract.FileName, preflight.FileName, episode.RecordFile, episode.VerdictFile, trace.RecordFile}
	return slices.ContainsFunc(records, func(name string) bool { return a.has(dir, name) })
}

// ofEpisode says that dir holds the screenshots or the bundle of an episode.
func (a *audit) ofEpisode(dir string) bool {
	name := path.Base(dir)
	return (name == episode.ScreenshotsDir || name == episode.BundleDir) && a.has(path.Dir(dir), episode.JournalFile)
}

func (a *audit) has(dir, name string) bool { return a.sums[path.Join(dir, name)] != "" }

func (a *audit) path(name ...string) string { return filepath.Join(a.dir, path.Join(name...)) }

// maxReadBytes is far above the largest record, which is the traj.jsonl of the longest episode.
const maxReadBytes = 256 << 20

func (a *audit) read(dir, name string) ([]byte, error) {
	data, err := record.ReadLimited(a.path(dir, name), maxReadBytes)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return data, nil
}
