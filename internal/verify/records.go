package verify

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/preflight"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// concluded says that a stage gave an answer, so that its record must be whole. One that met
// an error, or was cut off, may have left any part of it.
func concluded(result plan.Result) bool {
	return result.Status == plan.Passed || result.Status == plan.Failed
}

// cutShort says that a crash or a failed write came before the stage's result, so that its files may stop anywhere.
func cutShort(result plan.Result) bool { return result.CutOff && len(result.Outputs) == 0 }

// absent says that a stage left no such record, and is an error if its result needs one.
func (a *audit) absent(result plan.Result, name string) (bool, error) {
	if a.has(result.Dir, name) {
		return false, nil
	}
	if concluded(result) {
		return true, fmt.Errorf("the stage %s, but there is no %s", result.Status, name)
	}
	return true, nil
}

func (a *audit) checkIdentity(result plan.Result) error {
	if result.Status != plan.Passed {
		return nil
	}
	caller, err := record.Read[builtin.IdentityRecord](a.path(result.Dir, builtin.IdentityFile))
	switch {
	case err != nil:
		return err
	case caller.PrincipalKind == "root":
		return errors.New("the stage passed, but the caller is root")
	case caller.Mock != a.run.Mock || caller.Endpoint.IsMock() != a.run.Mock:
		return errOtherMode
	}
	return sameOutputs(a, result, builtin.IdentityOutputsOf(caller.Identity))
}

var errOtherMode = errors.New("its record and " + plan.RunFile + " disagree on whether the endpoint was the mock")

func (a *audit) checkContract(result plan.Result) error {
	if absent, err := a.absent(result, contract.FileName); absent {
		return err
	}
	file, err := contract.Read(a.path(result.Dir, contract.FileName))
	switch {
	case err != nil || !concluded(result):
		return err
	case file.Mock != a.run.Mock && (file.Mock || a.run.Mode != plan.Real): // a contract may be frozen before STS shows the endpoint to be the mock
		return errOtherMode
	}
	return sameOutputs(a, result, builtin.FreezeOutputs{Hash: file.Hash})
}

func (a *audit) checkPreflight(result plan.Result) (int, error) {
	if absent, err := a.absent(result, episode.JournalFile); absent {
		return 0, cmp.Or(err, a.noRecord(result, preflight.FileName))
	}
	derived, history, err := preflight.Replay(a.path(result.Dir))
	if err == nil {
		err = a.checkHistory(result, history)
	}
	if err != nil {
		return 0, err
	}
	if absent, err := a.absent(result, preflight.FileName); absent {
		return derived.Calls, err
	}
	stored, err := a.read(result.Dir, preflight.FileName)
	switch err = cmp.Or(err, derived.Matches(stored)); {
	case err != nil || cutShort(result):
		return derived.Calls, err
	case result.Status == plan.Passed && !derived.Passed:
		return derived.Calls, errors.New("the stage passed, but its preflight did not")
	}
	return derived.Calls, cmp.Or(sameOutputs(a, result, builtin.PreflightOutputsOf(derived)), sameSpend(result, derived.Bill))
}

// noRecord refuses a derived record, or outputs, with no journal behind them.
func (a *audit) noRecord(result plan.Result, name string) error {
	if a.has(result.Dir, name) {
		return fmt.Errorf("%s has no finished journal behind it", name)
	} else if len(result.Outputs) > 0 || result.SpentUSD > 0 && !result.CutOff {
		return fmt.Errorf("%s gives its outputs or its spend, but there is no finished journal behind them", plan.RunFile)
	}
	return nil
}

// checkHistory holds a journal to its images, its caller and the contract that its stage took.
func (a *audit) checkHistory(result plan.Result, history *episode.History) error {
	if history.Hash == "" {
		return nil // it was cut off before its first entry
	}
	switch {
	case history.Endpoint.IsMock() != a.run.Mock:
		return errOtherMode
	case !a.accounts[history.Account]:
		return errors.New("its account is not one that STS named in this run")
	case (history.PreflightTurns > 0) != (result.Uses == builtin.PreflightStage):
		return errors.New("its journal is that of another kind of stage")
	}
	if taken := result.Handles["contract"]; filepath.IsLocal(taken) {
		file, err := contract.Read(a.path(taken))
		if err != nil {
			return err
		} else if file.Hash != history.Hash {
			return fmt.Errorf("it ran under the contract %.12s, but %s is %.12s", history.Hash, taken, file.Hash)
		}
	}
	images := history.Images()
	if result.CutOff { // its last screenshot may not have reached the journal
		return a.sameFiles(result.Dir, images)
	}
	return cmp.Or(a.sameFiles(result.Dir, images), a.noOthers(result.Dir, episode.ScreenshotsDir, maps.Keys(images)))
}

// noOthers finds a file in one of an episode's folders that is not among those which its journal gives.
func (a *audit) noOthers(dir, folder string, given iter.Seq[string]) error {
	known := slices.Collect(given)
	for _, name := range slices.Sorted(slices.Values(a.files[path.Join(dir, folder)])) {
		if inner := path.Join(folder, name); !slices.Contains(known, inner) && name != record.NoTrainingFile {
			return fmt.Errorf("%s does not follow from the journal", inner)
		}
	}
	return nil
}

// sameFiles holds files to the digests that the journal gives for them.
func (a *audit) sameFiles(dir string, digests map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		if !a.has(dir, name) {
			return fmt.Errorf("%s is missing", name)
		} else if a.sums[path.Join(dir, name)] != digests[name] {
			return fmt.Errorf("%s is not what the journal gives", name)
		}
	}
	return nil
}

// sameRecord holds a file to the bytes that were derived for it, but for the wording of its prose.
func (a *audit) sameRecord(dir, name string, derived []byte, prose ...string) error {
	err := a.sameFiles(dir, map[string]string{name: record.Digest(derived)})
	if err != nil && len(prose) > 0 {
		if stored, _ := a.read(dir, name); stored != nil && episode.SameFacts(stored, derived, prose...) {
			return nil
		}
	}
	return err
}
