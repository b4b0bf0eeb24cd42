package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/preflight"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// checkEpisode replays an episode, and checks all that follows from it: its files, its result and its validations.
func (a *audit) checkEpisode(ctx context.Context, played stage) error {
	result := played.Result
	if absent, err := a.absent(result, episode.JournalFile); absent {
		return cmp.Or(err, a.noRecord(result, episode.RecordFile))
	}
	history, err := episode.Replay(a.run.Path(result.Dir), nil)
	if err != nil {
		return err
	}
	if other, twice := a.salts.LoadOrStore(history.Salt, result.Dir); twice && history.Salt != "" {
		return fmt.Errorf("it is the same episode as %s", other)
	}
	err = cmp.Or(a.checkHistory(played, history), a.checkUnlocked(result, history), a.checkOrigin(played, history))
	if err != nil {
		return err
	}
	a.requests.Add(int64(len(history.Steps)))
	whole, bundle := !cutShort(result), path.Join(result.Dir, episode.BundleDir)
	if !history.Ended() {
		if whole {
			return errors.New("its journal has no end")
		}
		return a.noRecord(result, episode.RecordFile)
	}
	if a.run.Has(result.Dir, episode.RecordFile) {
		a.episodes.Add(1)
	}
	checkers, err := a.checkDerived(result, history, whole)
	if err == nil && whole {
		derived := history.Record()
		err = cmp.Or(sameOutputs(a, result, builtin.EpisodeOutputsOf(derived)), sameSpend(result, derived.Bill),
			sameStatus(result, derived.Ending), gives(result, "episode", result.Dir), gives(result, "bundle", bundle))
	}
	for _, taker := range a.takers[bundle] {
		if err == nil && taker.Uses == builtin.ValidateStage {
			err = a.checkValidation(ctx, taker, history, checkers)
		}
	}
	return err
}

// checkOrigin finds an episode that was played for another job, or in another run, even with the same inputs.
func (a *audit) checkOrigin(played stage, history *episode.History) error {
	want := a.run.Log.Origin(played.Dir)
	if a.format == 1 {
		want = ""
	}
	if history.Hash != "" && history.Origin != want {
		return errors.New("it was played for another job, another plan or another run")
	} else if history.Ended() && history.Record().SchemaVersion != a.format {
		return errors.New("it is not in the format of the run that played it")
	}
	return nil
}

// leftToChecker says that an episode's ending is no failure in itself.
func leftToChecker(result runlog.Result) bool {
	outputs, err := runs.Outputs[builtin.EpisodeOutputs](result)
	return err == nil && episode.Ending(outputs.Ending).Counts() == episode.ByChecker
}

// checkUnlocked compares an episode with the preflight that its stage took, if that is in this run.
func (a *audit) checkUnlocked(result runlog.Result, history *episode.History) error {
	taken := result.Handles["preflight"]
	switch {
	case taken == "" || result.Handles["contract"] == "":
		return errors.New("it names no contract or no preflight")
	case !filepath.IsLocal(taken) || history.Hash == "":
		return nil
	case a.run.Sums.Of(taken) != history.PreflightSHA256:
		return fmt.Errorf("%s is not the preflight that it ran with", taken)
	}
	proof, err := preflight.Read(a.run.Path(taken))
	if err != nil {
		return err
	}
	return proof.Unlocks(history.Setup)
}

// checker is a verdict on an episode, by the name that it has in the bundle.
type checker struct {
	name    string
	verdict episode.Verdict
	result  *runlog.Result
}

func byName(checkers []checker) map[string]episode.Verdict {
	verdicts := map[string]episode.Verdict{}
	for _, c := range checkers {
		verdicts[c.name] = c.verdict
	}
	return verdicts
}

// checkersOf lists the verdicts on the episode in a folder, in their order.
func (a *audit) checkersOf(dir string) (all []checker, err error) {
	for _, taker := range a.takers[dir] {
		if taker.Uses != builtin.CheckerStage || !a.run.Has(taker.Dir, episode.VerdictFile) {
			continue
		}
		verdict, err := episode.ReadVerdict(a.run.Path(taker.Dir))
		if err != nil {
			return nil, err
		} else if !verdict.Control {
			all = append(all, checker{episode.CheckerName(dir, taker.Dir), verdict, taker})
		}
	}
	return all, nil
}

// checkDerived compares the episode's files with those that its journal and checkers give.
// It returns those checkers in their order.
func (a *audit) checkDerived(result runlog.Result, history *episode.History, whole bool) ([]checker, error) {
	all, err := a.checkersOf(result.Dir)
	if err != nil {
		return nil, err
	}
	finished := slices.DeleteFunc(slices.Clone(all), func(c checker) bool { return c.result.CutOff })
	err = a.sameDerived(result.Dir, history, all, whole)
	// A crash can come between a checker's record and its row in the bundle.
	if err != nil && len(finished) < len(all) && a.sameDerived(result.Dir, history, finished, whole) == nil {
		return finished, nil
	}
	return all, err
}

func (a *audit) sameDerived(dir string, history *episode.History, checkers []checker, whole bool) error {
	files, err := history.Derived(byName(checkers))
	prose := map[string][]string{episode.TrajectoryFile: {episode.ReasonField}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if whole || a.run.Has(dir, name) {
			err = cmp.Or(err, a.sameRecord(dir, name, files[name], prose[name]...))
		}
	}
	return cmp.Or(err, a.noOthers(dir, episode.BundleDir, maps.Keys(files)))
}

// sameStatus allows for an `expect`, which can make a stage that passed fail or err.
func sameStatus(result runlog.Result, ending episode.Ending) error {
	required := map[episode.Count]runlog.Status{episode.NotPassed: runlog.Failed, episode.NotMeasured: runlog.Error}
	if status, has := required[ending.Counts()]; has && result.Status != status {
		return fmt.Errorf("it ended %s, but its status in %s is %s", ending, runlog.RunFile, result.Status)
	}
	return nil
}
