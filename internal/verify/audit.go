package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// audit is a sealed run whose run.json agrees with the runner's journal.
type audit struct {
	run *runs.Folder
	// ownsRun says that nobody reads the run after the audit.
	ownsRun  bool
	stages   lang.Signatures
	openings []runlog.Opening
	tracks   []*runlog.Track
	// takers lists the results that took the handle stored at a path, in the order in which a job's stages ran.
	takers map[string][]*runlog.Result
	// stopped has the folder of each attempt, and the run's, in which what may be a team's own check did not pass.
	stopped map[string]bool
	// checks has the result of each standard check by its folder.
	checks   map[string]*runlog.Result
	accounts map[string]bool
	// passesWhen gives what a plan of format 1 has for that input, by stage id.
	passesWhen func() map[string][]lang.Condition

	// opening is the one that is being checked, with its format and, unless that is 1, its plan.
	opening, format int
	plan            *replayed
	// views maps each groupAt to a function that gives its groupView.
	views sync.Map
	// salts maps the salt of each episode replayed so far to its folder.
	salts sync.Map
	// believed has the sentences of Verification.NotProved.
	believed           sync.Map
	episodes, requests atomic.Int64
}

func newAudit(run *runs.Folder, stages lang.Signatures) *audit {
	a := &audit{
		run: run, stages: stages, openings: run.Log.Openings(), tracks: []*runlog.Track{run.Log.Own()},
		takers: map[string][]*runlog.Result{}, stopped: map[string]bool{}, accounts: map[string]bool{},
		checks: map[string]*runlog.Result{},
	}
	a.passesWhen = sync.OnceValue(func() map[string][]lang.Condition {
		text, _ := a.read(".", runlog.CopyFile) // without it no condition matches, and that is reported
		return lang.WrittenConditions(text, stages, "passes_when")
	})
	for _, group := range run.Log.Groups() {
		a.tracks = slices.Concat(a.tracks, run.Log.Resets(group), run.Log.Tracks(group))
	}
	for _, t := range a.tracks {
		for i := range t.Results {
			a.index(&t.Results[i])
		}
	}
	return a
}

func (a *audit) index(result *runlog.Result) {
	for _, handle := range result.Handles {
		a.takers[handle] = append(a.takers[handle], result)
	}
	if builtin.IsStandardCheck(result.Uses) {
		a.checks[result.Dir] = result
	}
	if result.Status.Stops() && result.Dir != "" && !builtin.IsValidatorStage(result.Uses) {
		a.stopped[path.Dir(result.Dir)] = true
	} else if result.Status == runlog.Skipped && !result.SkippedByIf() && builtin.MayBeTeamCheck(result.Uses) {
		a.stopped["."] = true // a stage that never started has no folder to place it by
	}
	if result.Uses == builtin.IdentityStage && result.Status == runlog.Passed {
		// Outputs that cannot be decoded name no account, and checkIdentity reports them.
		if caller, err := runs.Outputs[builtin.IdentityOutputs](*result); err == nil {
			a.accounts[caller.Account] = true
		}
	}
}

// believe notes something that could not be proved. It must name no value of the plan.
func (a *audit) believe(format string, args ...any) {
	a.believed.Store(fmt.Sprintf(format, args...), true)
}

// believeUnknown notes a key of a step that reads what is not on record. A dry run did not know it either.
func (a *audit) believeUnknown(id, key string) {
	if a.run.Mode != runlog.DryRun {
		a.believe("the `%s` of %s reads what is not on record, and is taken on trust", key, id)
	}
}

// replay checks the shape of the run, on which the rest relies, and then what each of its openings did.
func (a *audit) replay(ctx context.Context) error {
	errs := []error{a.takeUp(1), a.checkGroups()}
	for _, t := range a.tracks {
		errs = append(errs, a.checkOrder(t))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	errs = a.checkTracks(ctx)
	for opening := 2; opening <= len(a.openings) && ctx.Err() == nil; opening++ {
		if err := a.takeUp(opening); err != nil {
			return errors.Join(append(errs, err)...)
		}
		errs = append(errs, a.checkTracks(ctx)...)
	}
	return errors.Join(append(errs, a.checkFolders(), ctx.Err())...)
}

// checkTracks checks, side by side, the results that the opening added to each track.
func (a *audit) checkTracks(ctx context.Context) []error {
	errs := make([]error, len(a.tracks))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range a.tracks {
		if slices.ContainsFunc(t.Marks, a.ofOpening) && ctx.Err() == nil {
			workers.Go(func() error {
				errs[i] = a.checkTrack(ctx, t)
				a.release(t)
				return nil
			})
		}
	}
	_ = workers.Wait()
	return slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

// release lets go of the outputs of an attempt that has been checked, which are a third of a large run's memory.
func (a *audit) release(t *runlog.Track) {
	if a.ownsRun && t.Dir != "" && a.ofOpening(t.Marks[len(t.Marks)-1]) {
		for i := range t.Results {
			t.Results[i].Outputs, t.Marks[i].Inputs = nil, nil
		}
	}
}

func (a *audit) ofOpening(mark runlog.Mark) bool { return mark.Openings == a.opening }

// outside lists the handles that the run took from elsewhere.
func (a *audit) outside() (paths []string) {
	for handle := range a.takers {
		if !filepath.IsLocal(handle) {
			paths = append(paths, handle)
		}
	}
	slices.Sort(paths)
	return paths
}

// checkRecords checks a stage that started. Of other stages than these, only the plan and the runner's journal speak.
func (a *audit) checkRecords(ctx context.Context, result stage) error {
	if result.Status == runlog.NotRun && a.hasRecord(result.Dir) || result.CutOff && result.Status != runlog.Error {
		return fmt.Errorf("the stage ran or was cut off, but its status in %s is %s", runlog.RunFile, result.Status)
	}
	switch result.Uses {
	case builtin.IdentityStage:
		return a.checkIdentity(result)
	case builtin.FreezeStage:
		return a.checkContract(result)
	case builtin.PreflightStage:
		return a.checkPreflight(result)
	case builtin.EpisodeStage:
		return a.checkEpisode(ctx, result)
	case builtin.CheckerStage:
		return a.checkVerdict(result)
	case builtin.CommandStage:
		return a.checkCommand(result)
	case builtin.LoadBundleStage:
		return cmp.Or(gives(result.Result, "bundle", result.Handles["bundle"]), a.checkStandard(ctx, result))
	case builtin.CheckRowsStage:
		return a.checkRows(ctx, result)
	case builtin.ValidateStage:
		a.checkLeftBundle(ctx, result)
		return cmp.Or(a.checkValidationOutputs(result.Result), a.checkBlocked(result))
	}
	if builtin.IsStandardCheck(result.Uses) {
		return a.checkStandard(ctx, result)
	} else if result.Status != runlog.NotRun {
		a.believe("the stage %q is not run again, so its result is taken on trust", result.Uses)
	}
	return nil
}
