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
)

// checkEpisode replays an episode, and checks all that follows from it: its files, its result and its validations.
func (a *audit) checkEpisode(ctx context.Context, result runlog.Result) (int, error) {
	if absent, err := a.absent(result, episode.JournalFile); absent {
		return 0, cmp.Or(err, a.noRecord(result, episode.RecordFile))
	}
	history, err := episode.Replay(a.run.Path(result.Dir), nil)
	if err != nil {
		return 0, err
	}
	if err := cmp.Or(a.checkHistory(result, history), a.checkUnlocked(result, history)); err != nil {
		return 0, err
	}
	if other, twice := a.episodes.LoadOrStore(history.Salt, result.Dir); twice && history.Salt != "" {
		return 0, fmt.Errorf("it is the same episode as %s", other)
	}
	whole := !cutShort(result)
	if !history.Ended() {
		if whole {
			return 0, errors.New("its journal has no end")
		}
		return len(history.Steps), a.noRecord(result, episode.RecordFile)
	}
	checkers, err := a.checkDerived(result, history, whole)
	if err == nil && whole {
		derived := history.Record()
		err = cmp.Or(sameOutputs(a, result, builtin.EpisodeOutputsOf(derived)),
			sameSpend(result, derived.Bill), sameStatus(result, derived.Ending))
	}
	for _, taker := range a.takers[path.Join(result.Dir, episode.BundleDir)] {
		if err == nil && taker.Uses == builtin.ValidateStage {
			err = a.checkValidation(ctx, taker, history, checkers)
		}
	}
	return len(history.Steps), err
}

// checkUnlocked compares an episode with the preflight that its stage took, if that is in this run.
func (a *audit) checkUnlocked(result runlog.Result, history *episode.History) error {
	taken := result.Handles["preflight"]
	switch {
	case taken == "" || result.Handles["contract"] == "":
		return errors.New("it names no contract or no preflight")
	case !filepath.IsLocal(taken) || history.Hash == "":
		return nil
	case a.run.Sums[taken] != history.PreflightSHA256:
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
}

func byName(checkers []checker) map[string]episode.Verdict {
	verdicts := map[string]episode.Verdict{}
	for _, c := range checkers {
		verdicts[c.name] = c.verdict
	}
	return verdicts
}

// checkDerived compares the episode's files with those that its journal and checkers give.
// It returns those checkers in their order.
func (a *audit) checkDerived(result runlog.Result, history *episode.History, whole bool) ([]checker, error) {
	var all, finished []checker
	for _, taker := range a.takers[result.Dir] {
		if taker.Uses != builtin.CheckerStage || !a.run.Has(taker.Dir, episode.VerdictFile) {
			continue
		}
		verdict, err := episode.ReadVerdict(a.run.Path(taker.Dir))
		if err != nil {
			return nil, err
		} else if verdict.Control {
			continue
		}
		all = append(all, checker{episode.CheckerName(result.Dir, taker.Dir), verdict})
		if !taker.CutOff {
			finished = append(finished, all[len(all)-1])
		}
	}
	err := a.sameDerived(result.Dir, history, all, whole)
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
