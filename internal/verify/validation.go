package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// checkValidationOutputs compares a result with its validation.json, wherever the bundle is.
func (a *audit) checkValidationOutputs(result runlog.Result) error {
	if absent, err := a.absent(result, trace.RecordFile); absent {
		return err
	}
	stored, err := record.Read[struct {
		record.Header
		Fields map[string]jsontext.Value `json:",embed"`
	}](a.run.Path(result.Dir, trace.RecordFile))
	if err != nil || !concluded(result) {
		return err
	}
	for name := range builtin.Fields(&builtin.ValidationOutputs{}) {
		if err := a.sameOutput(result, name, stored.Fields[name]); err != nil {
			return err
		}
	}
	outputs, err := runs.Outputs[builtin.ValidationOutputs](result)
	if err == nil && result.Status == runlog.Passed && outputs.Status != trace.Pass {
		return errors.New("the stage passed, but the bundle did not")
	}
	return err
}

// checkValidation validates an episode's bundle again, as it was when the stage saw it.
func (a *audit) checkValidation(
	ctx context.Context, result *runlog.Result, history *episode.History, checkers []checker,
) error {
	if !a.run.Has(result.Dir, trace.RecordFile) {
		return nil
	}
	name := path.Join(result.Dir, trace.RecordFile)
	stored, err := record.Read[trace.Record](a.run.Path(name))
	if err != nil {
		return err
	}
	var derived trace.Record
	validate := func(dir string) (err error) {
		derived, err = trace.Validate(ctx, dir)
		return err
	}
	err = validate(a.run.Path(result.Handles["bundle"]))
	// A checker that came later has added its row since.
	for n := len(checkers) - 1; n >= 0 && err == nil && derived.Fingerprint != stored.Fingerprint; n-- {
		err = inEarlierBundle(history, checkers[:n], validate)
	}
	if err != nil {
		return err
	}
	teamCheckStopped := a.stopped[path.Dir(result.Dir)] || a.stopped["."]
	if teamCheckStopped && stored.Status == trace.Blocked && stored.FindingCount > derived.FindingCount {
		// A team's own findings are not derived again. They can only block the record.
		derived.Status, derived.FindingCount = stored.Status, stored.FindingCount
		derived.FindingsByCode, derived.Findings = stored.FindingsByCode, stored.Findings
	}
	data, err := record.Encode(derived)
	if err == nil && a.sameRecord(result.Dir, trace.RecordFile, data, "meaning", "message") != nil {
		return fmt.Errorf("%s is not what validating its bundle gives", name)
	}
	return err
}

// checkLeftBundle checks the validation of a bundle in the run's folder that is no episode's.
func (a *audit) checkLeftBundle(ctx context.Context, result stage) {
	dir := result.Handles["bundle"]
	if filepath.IsLocal(dir) && !a.ofEpisode(dir) && a.checkValidation(ctx, &result.Result, nil, nil) != nil {
		a.believeChanged(result)
	}
}

// checkBlocked finds a record that passes over a team's own check.
func (a *audit) checkBlocked(result stage) error {
	objector := result.bundles.objectors[result.Handles["bundle"]]
	if objector != "" && string(result.Outputs["status"]) == strconv.Quote(trace.Pass) {
		return fmt.Errorf("its record passes, although %s did not", objector)
	}
	return nil
}

// inEarlierBundle gives use a folder with the episode's bundle as it was with only these checkers.
func inEarlierBundle(history *episode.History, checkers []checker, use func(dir string) error) error {
	dir, err := os.MkdirTemp("", "cuaplan-verify-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	files, err := history.Bundle(byName(checkers))
	if err := cmp.Or(err, record.WriteFiles(dir, files)); err != nil {
		return err
	}
	return use(dir)
}
