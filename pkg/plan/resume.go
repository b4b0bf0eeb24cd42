package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/record"
)

// readEarlier replays the run that is to be resumed, and refuses one that this plan would not continue.
func (r *runner) readEarlier() (string, error) {
	seal, _, err := record.CheckSeal(r.Dir)
	if err != nil && !errors.Is(err, record.ErrUnsealed) {
		return "", fmt.Errorf("the run in %s cannot be resumed: %w", r.named, err)
	}
	earlier, err := readLedger(r.Dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(earlier.openings) == 0 {
		return "", r.clearFalseStart()
	} else if err != nil {
		return "", err
	}
	switch first := earlier.openings[0]; {
	case first.Mode != r.Mode:
		return "", fmt.Errorf("the run in %s has the mode %s, and this one %s; resume it with the flags that started it", r.named, first.Mode, r.Mode)
	case first.Fingerprint != r.plan.fingerprint:
		return "", fmt.Errorf("the run in %s had other stages, params or loaded files (its plan is in plan.yaml there); only %s may change", r.named, strings.Join(looseKeys, ", "))
	case first.Shard != r.Shard:
		return "", fmt.Errorf("the run in %s is shard %d/%d; resume it as that", r.named, first.Shard.Index, first.Shard.Count)
	}
	for id := range earlier.attempts {
		if s := r.plan.step(id); s == nil || s.group == nil {
			return "", fmt.Errorf("the journal in %s has jobs of %q, which is no group of its plan; start a new run", r.named, id)
		}
	}
	r.ledger = earlier
	return seal, nil
}

// clearFalseStart lets a resumption take a folder in which a run died before it did anything.
func (r *runner) clearFalseStart() error {
	entries, err := os.ReadDir(r.Dir)
	if err != nil {
		return err
	}
	// The label is the first thing that a run writes, so without it the files are someone else's.
	labelled := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.Contains(e.Name(), record.NoTrainingFile) })
	for _, e := range entries {
		if name := e.Name(); !labelled || name != journalFile && !strings.Contains(name, CopyFile) && !strings.Contains(name, record.NoTrainingFile) {
			return fmt.Errorf("there is no run to resume in %s", r.named)
		}
	}
	return os.RemoveAll(filepath.Join(r.Dir, journalFile))
}

// recoverUnfinished has each stage that a crash cut off finish its records.
func (r *runner) recoverUnfinished() error {
	for _, dir := range slices.Sorted(maps.Keys(r.ledger.unfinished)) {
		t := r.ledger.unfinished[dir]
		result := t.results[slices.IndexFunc(t.results, func(result Result) bool { return result.Dir == dir })]
		if s := r.plan.stepIn(t.group, result.ID); s != nil && s.stage != nil && s.stage.recover != nil {
			var err error
			if result.SpentUSD, err = s.stage.recover(filepath.Join(r.Dir, dir)); err != nil {
				return fmt.Errorf("cannot recover %s: %w", dir, err)
			}
		}
		if err := r.ledger.add(r.ledger.journal.Append, entry{Attempt: t.dir, Ended: &result}); err != nil {
			return err
		}
	}
	return nil
}
