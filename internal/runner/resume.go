package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// readEarlier reads the run that is to be resumed, and refuses one that this plan would not continue.
// It returns the folder's seal if it has one.
func (r *runner) readEarlier() (string, error) {
	earlier, err := runs.Open(r.Dir)
	_, brokenSeal := errors.AsType[runs.SealError](err)
	switch {
	case brokenSeal:
		return "", fmt.Errorf("the run in %s cannot be resumed: %w", r.dirAsNamed, err)
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, runs.ErrNotBegun):
		return "", r.clearFalseStart()
	case err != nil:
		return "", err
	case earlier.Mode != r.Mode:
		return "", fmt.Errorf("the run in %s has the mode %s, and this one %s; "+
			"resume it with the flags that started it", r.dirAsNamed, earlier.Mode, r.Mode)
	case earlier.Fingerprint != r.plan.Fingerprint:
		return "", r.refuseChanged(earlier)
	case earlier.Shard != r.Shard:
		return "", fmt.Errorf("the run in %s is shard %d/%d; resume it as that",
			r.dirAsNamed, earlier.Shard.Index, earlier.Shard.Count)
	}
	for _, id := range earlier.Log.Groups() {
		if s := r.plan.Step(id); s == nil || s.Group == nil {
			return "", fmt.Errorf("the journal in %s has jobs of %q, which is no group of its plan; start a new run",
				r.dirAsNamed, id)
		}
	}
	r.log = earlier.Log
	r.shared.recall(earlier.Run)
	return earlier.Seal, nil
}

// clearFalseStart lets a resumption take a folder in which a run died before it did anything.
func (r *runner) clearFalseStart() error {
	entries, err := os.ReadDir(r.Dir)
	if err != nil {
		return err
	}
	// The label is the first thing that a run writes, so without it the files are someone else's.
	isLabel := func(e fs.DirEntry) bool { return strings.Contains(e.Name(), record.NoTrainingFile) }
	labelled := slices.ContainsFunc(entries, isLabel)
	for _, e := range entries {
		isJournal := e.Name() == runlog.JournalFile || e.Name() == runlog.RecordingFile(1)
		writtenAtStart := isLabel(e) || isJournal || strings.Contains(e.Name(), runlog.CopyFile)
		if !labelled || !writtenAtStart {
			return fmt.Errorf("there is no run to resume in %s", r.dirAsNamed)
		}
	}
	return os.RemoveAll(filepath.Join(r.Dir, runlog.JournalFile))
}

// recoverUnfinished has each stage that a crash cut off finish its records.
func (r *runner) recoverUnfinished() error {
	for _, stage := range r.log.Unfinished() {
		result := stage.Result
		if s := r.plan.StepIn(stage.Track.Group, result.ID); s != nil && s.Stage != nil && r.stageOf(s).Recover != nil {
			var err error
			if result.SpentUSD, err = r.stageOf(s).Recover(filepath.Join(r.Dir, result.Dir)); err != nil {
				return fmt.Errorf("cannot recover %s: %w", result.Dir, err)
			}
		}
		if err := r.log.Append(runlog.Entry{Attempt: stage.Track.Dir, Ended: &result}); err != nil {
			return err
		}
	}
	return nil
}
