package plan

import (
	"context"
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
	r.ledger = earlier
	seal, _, err := record.CheckSeal(r.Dir)
	if err != nil && !errors.Is(err, record.ErrUnsealed) {
		return "", fmt.Errorf("the run in %s cannot be resumed: %w", r.named, err)
	}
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
		if name := e.Name(); !labelled || name != journalFile && !strings.Contains(name, "plan.yaml") && !strings.Contains(name, record.NoTrainingFile) {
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
		if stage := r.plan.stageAt(t.group, result.ID); stage != nil && stage.recover != nil {
			var err error
			if result.SpentUSD, err = stage.recover(filepath.Join(r.Dir, dir)); err != nil {
				return fmt.Errorf("cannot recover %s: %w", dir, err)
			}
		}
		if err := r.ledger.add(r.ledger.journal.Append, entry{Attempt: t.dir, Ended: &result}); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) stageAt(group, id string) *Stage {
	steps := p.steps
	for _, s := range p.steps {
		if s.group != nil && s.id == group {
			steps = s.group.steps
		}
	}
	if i := slices.IndexFunc(steps, func(s *step) bool { return s.id == id }); i >= 0 {
		return steps[i].stage
	}
	return nil
}

// mayRunAgain says whether running a stage a second time does no harm.
func (s *step) mayRunAgain() bool { return s.stage.repeatable || s.resetsSlot() }

// finished says that a resumption would find nothing to do.
func (r *runner) finished() bool {
	return !slices.ContainsFunc(r.plan.steps, func(s *step) bool {
		last, _ := r.ledger.tracks[""].last(s.id)
		if s.group != nil {
			waiting, _ := r.waitingJobs(s, s.group.planned)
			return last.CutOff || len(waiting) > 0 || len(r.unsettled(s, s.group.planned)) > 0
		}
		return last.Status == Skipped && last.CutOff || last.Status.Stops() && s.mayRunAgain()
	})
}

// reuseOwn decides what a resumption does with a stage outside the groups.
func (r *runner) reuseOwn(s *step, in *scope) (Result, bool) {
	last, ran := r.ledger.tracks[""].last(s.id)
	switch {
	case s.group != nil:
		return Result{}, false
	case !ran || last.Status == Skipped:
		if r.stale && !s.mayRunAgain() && len(r.plan.addresses) > 0 && !slices.ContainsFunc(in.results, stops) {
			// Since the stages before it ran, the slot may have been reset or used by others.
			refused := s.ended(Error, "a resumed run cannot know the state of %s, so it does not go on outside a group; start a new run", r.plan.addresses[0])
			r.keep(r.ledger.add(r.ledger.journal.Note, entry{Ended: &refused}))
			return refused, true
		}
		return Result{}, false
	case s.mayRunAgain() && (last.Status.Stops() || s.always && r.worked), last.Status == Passed && s.givesLiveHandle():
		return Result{}, false
	}
	r.stale = r.stale || !s.stage.repeatable
	return r.reused(s, in, last), true
}

func stops(result Result) bool { return result.Status.Stops() }

func (r *runner) reused(s *step, in *scope, last Result) Result {
	made, err := r.restore(s, last)
	in.outcomes[s.id] = made
	if last.Reused = true; err != nil && !last.Status.Stops() {
		last.Message = joinMessages(last.Message, "its outputs cannot be opened again: "+err.Error())
	}
	return last
}

// settle runs what is left of an attempt's `always` stages, and nothing else of it.
func (r *runner) settle(ctx context.Context, g *group, in *scope) {
	stopped, stop := context.WithCancel(ctx)
	stop()
	t := r.ledger.track(in.dir)
	r.sequence(stopped, g.steps, in, func(s *step, in *scope) (Result, bool) {
		last, ran := t.last(s.id)
		switch {
		case s.always && s.mayRunAgain() && (!ran || last.CutOff || s.resetsSlot() && last.Status.Stops()):
			return Result{}, false
		case ran:
			return r.reused(s, in, last), true
		case !s.always:
			return Result{}, false // the sequence skips it
		}
		result := s.ended(Skipped, "the run was interrupted")
		result.CutOff = true
		r.keep(r.ledger.add(r.ledger.journal.Note, entry{Attempt: in.dir, Ended: &result}))
		return result, true
	})
}

// unsettled returns, by slot, the last attempt of each slot that was cut off before its `always` stages or left dirty.
func (r *runner) unsettled(s *step, l layout) map[string]*track {
	last := map[string]*track{}
	for _, t := range r.ledger.attempts[s.id] {
		last[t.Slot] = t
	}
	maps.DeleteFunc(last, func(_ string, t *track) bool {
		return !s.group.leftDirty(l, t) && !slices.ContainsFunc(s.group.steps, func(inner *step) bool {
			result, ran := t.last(inner.id)
			return !ran || inner.always && inner.mayRunAgain() && result.CutOff
		})
	})
	return last
}
