package verify

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/preflight"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// concluded says that a stage gave an answer, so that its record must be whole. One that met
// an error, or was cut off, may have left any part of it.
func concluded(result runlog.Result) bool {
	return result.Status == runlog.Passed || result.Status == runlog.Failed
}

// cutShort says that a crash or a failed write came before the stage's result, so that its files may stop anywhere.
func cutShort(result runlog.Result) bool { return result.CutOff && len(result.Outputs) == 0 }

// absent says that a stage left no such record, and is an error if its result needs one.
func (a *audit) absent(result runlog.Result, name string) (bool, error) {
	if a.run.Has(result.Dir, name) {
		return false, nil
	}
	if concluded(result) {
		return true, fmt.Errorf("the stage %s, but there is no %s", result.Status, name)
	}
	return true, nil
}

// gives holds a stage that gave a stored handle to the path that it must have.
func gives(result runlog.Result, output, want string) error {
	if got, given := result.Outputs[output]; given && !sameJSON(got, want) {
		return fmt.Errorf("the %s that it gives is not its own", output)
	}
	return nil
}

func (a *audit) checkIdentity(result stage) error {
	if result.Status != runlog.Passed {
		return nil
	}
	caller, err := record.Read[builtin.IdentityRecord](a.run.Path(result.Dir, builtin.IdentityFile))
	switch {
	case err != nil:
		return err
	case caller.PrincipalKind == "root":
		return errors.New("the stage passed, but the caller is root")
	case caller.Mock != a.run.Mock:
		return errOtherMode
	}
	inputs := map[string]any{"region": caller.Region}
	if expected, _ := result.input("account"); expected != "" { // an empty one allows any account
		inputs["account"] = caller.Account
	}
	return cmp.Or(a.checkEndpoint(caller.Endpoint, stsAt, caller.Region),
		sameOutputs(a, result.Result, builtin.IdentityOutputsOf(caller.Identity)), result.sameInputs(inputs))
}

func (a *audit) checkContract(result stage) error {
	if absent, err := a.absent(result.Result, contract.FileName); absent {
		return cmp.Or(err, gives(result.Result, "contract", ""))
	}
	name := path.Join(result.Dir, contract.FileName)
	file, err := contract.Read(a.run.Path(name))
	switch {
	case err != nil || cutShort(result.Result):
		return err
	// A contract may be frozen before STS shows the endpoint to be the mock.
	case file.Mock != a.run.Mock && (file.Mock || a.run.Mode != runlog.Real):
		return errOtherMode
	}
	return cmp.Or(sameOutputs(a, result.Result, builtin.FreezeOutputs{Hash: file.Hash}),
		gives(result.Result, "contract", name), result.sameInputs(contractInputs(file.Contract)))
}

func (a *audit) checkPreflight(result stage) error {
	if file := sharedPreflight(result.Result); file != "" {
		return a.checkSharedPreflight(result, file)
	}
	if absent, err := a.absent(result.Result, episode.JournalFile); absent {
		return cmp.Or(err, a.noRecord(result.Result, preflight.FileName))
	}
	derived, history, err := preflight.Replay(a.run.Path(result.Dir))
	if err == nil {
		err = a.checkHistory(result, history)
	}
	if err != nil {
		return err
	}
	a.requests.Add(int64(derived.Calls))
	if absent, err := a.absent(result.Result, preflight.FileName); absent {
		return err
	}
	stored, err := a.read(result.Dir, preflight.FileName)
	switch err = cmp.Or(err, derived.Matches(stored)); {
	case err != nil || cutShort(result.Result):
		return err
	case result.Status == runlog.Passed && !derived.Passed:
		return errors.New("the stage passed, but its preflight did not")
	}
	outputs := builtin.PreflightOutputsOf(derived)
	return cmp.Or(sameOutputs(a, result.Result, outputs), sameSpend(result.Result, derived.Bill))
}

// noRecord refuses a derived record, or outputs, with no journal behind them.
func (a *audit) noRecord(result runlog.Result, name string) error {
	if a.run.Has(result.Dir, name) {
		return fmt.Errorf("%s has no finished journal behind it", name)
	} else if len(result.Outputs) > 0 || result.SpentUSD > 0 && !result.CutOff {
		return fmt.Errorf("%s gives its outputs or its spend, but there is no finished journal behind them",
			runlog.RunFile)
	}
	return nil
}

// checkHistory compares a journal with its images, its caller, and the contract and inputs that its stage took.
func (a *audit) checkHistory(result stage, history *episode.History) error {
	if history.Hash == "" {
		return nil // it was cut off before its first entry
	}
	switch err := a.checkEndpoint(history.Endpoint, bedrockAt, history.Contract.Region); {
	case err != nil:
		return err
	case !a.accounts[history.Account]:
		return errors.New("its account is not one that STS named in this run")
	case (history.PreflightTurns > 0) != (result.Uses == builtin.PreflightStage):
		return errors.New("its journal is that of another kind of stage")
	}
	if taken := result.Handles["contract"]; filepath.IsLocal(taken) {
		file, err := contract.Read(a.run.Path(taken))
		if err != nil {
			return err
		} else if file.Hash != history.Hash {
			return fmt.Errorf("it ran under the contract %.12s, but %s is %.12s", history.Hash, taken, file.Hash)
		}
	}
	err := cmp.Or(checkAnswers(history), result.sameInputs(setupInputs(history.Setup)))
	if err != nil {
		return err
	}
	images := history.Images()
	if result.CutOff { // its last screenshot may not have reached the journal
		return a.sameFiles(result.Dir, images)
	}
	return cmp.Or(a.sameFiles(result.Dir, images), a.noOthers(result.Dir, episode.ScreenshotsDir, maps.Keys(images)))
}
