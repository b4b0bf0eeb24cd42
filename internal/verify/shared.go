package verify

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/preflight"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// sharedPreflight names the preflight.json of another stage that a preflight stage gave as its own, or is "".
func sharedPreflight(result runlog.Result) (file string) {
	if json.Unmarshal(result.Outputs["preflight"], &file) != nil || path.Dir(file) == result.Dir {
		return ""
	}
	return file
}

// checkSharedPreflight holds a stage to the preflight that it shares, which is replayed as its own stage's record.
func (a *audit) checkSharedPreflight(result stage, file string) error {
	switch {
	case path.Base(file) != preflight.FileName || !a.run.Has(file) || !a.run.Has(path.Dir(file), episode.JournalFile):
		return fmt.Errorf("it shares %s, which is no preflight of this run", file)
	case a.run.Has(result.Dir, record.NoTrainingFile):
		return errors.New("it shares another stage's preflight, but has records of its own")
	}
	proof, err := preflight.Read(a.run.Path(file))
	if err != nil {
		return err
	} else if result.Status == runlog.Passed && !proof.Passed {
		return fmt.Errorf("the stage passed, but %s did not", file)
	}
	if taken := result.Handles["contract"]; filepath.IsLocal(taken) {
		frozen, err := contract.Read(a.run.Path(taken))
		if err != nil {
			return err
		} else if frozen.Hash != proof.ContractHash {
			return fmt.Errorf("it shares %s, which is for another contract than %s", file, taken)
		}
	}
	return cmp.Or(sameOutputs(a, result.Result, builtin.SharedPreflightOutputs(proof)),
		sameSpend(result.Result, episode.Bill{}), result.sameInputs(map[string]any{"turns": proof.Turns}))
}
