package plan

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/rs/zerolog"

	"github.com/cuaplan/cuaplan/internal/record"
)

// Outcome is a run's record and its seal.
type Outcome struct {
	Run
	// Dir is the run's folder, as it was named.
	Dir string
	// Seal is empty if the folder could not be finished.
	Seal string
	// Unchanged says that a resumption found nothing left to do.
	Unchanged bool
	// Blocked says that a stage stopped the plan which no resumption will try again.
	Blocked bool
}

type runner struct {
	Options
	plan *Plan
	// named is the run's folder as the user knows it; Dir is absolute.
	named  string
	ledger *ledger
	locks  locks
	log    zerolog.Logger
	// halt stops the run when a record cannot be kept.
	halt     context.CancelFunc
	haltOnce sync.Once
	halted   error
	// stale says that a stage which is not repeatable was reused in place of being run.
	stale bool
}

// Run runs the plan until it ends or ctx is cancelled, and then its `always` stages. How the stages
// ended is in the Outcome. The error is a Refusal, or says that the run could not keep its records.
func (p *Plan) Run(ctx context.Context, options Options) (Outcome, error) {
	r := &runner{Options: options.withDefaults(), plan: p, ledger: newLedger(), locks: locks{held: map[string]*flock.Flock{}}}
	defer r.locks.release()
	earlierSeal, err := r.prepare()
	if err != nil {
		return Outcome{}, Refusal{err}
	}
	if earlierSeal != "" && r.finished() {
		outcome := r.outcome()
		outcome.Seal, outcome.Unchanged = earlierSeal, true
		return outcome, nil
	}
	ctx, r.halt = context.WithCancel(ctx)
	defer r.halt()
	events, err := r.open(earlierSeal)
	if err != nil {
		return Outcome{Dir: r.named}, err
	}
	top := newScope(p)
	top.budget = newBudget(groupSettings{}, r.Options, 0)
	top.world = r.World
	r.sequence(ctx, p.steps, top, r.reuseOwn)
	return r.close(events)
}

// open starts the journal and the event log, and leaves a run.json that is true if the process dies.
func (r *runner) open(earlierSeal string) (events *os.File, err error) {
	if err := errors.Join(os.Chmod(r.Dir, 0o700), os.RemoveAll(filepath.Join(r.Dir, record.SumsFile)), record.Mend(r.Dir)); err != nil {
		return nil, &record.WriteError{Err: err}
	}
	if r.ledger.journal, err = record.OpenJournal[entry](filepath.Join(r.Dir, journalFile)); err != nil {
		return nil, err
	}
	digest := record.Digest(r.plan.file.Data)
	if err := record.WriteFile(filepath.Join(r.Dir, r.ledger.planFile(digest)), r.plan.file.Data); err != nil {
		return nil, err
	}
	opened := entry{Opened: &opening{record.NewHeader(r.Mode != Real), r.plan.Name, r.Mode, r.plan.fingerprint, digest, r.Shard, time.Now().UTC(), earlierSeal}}
	entries := []entry{opened}
	if len(r.ledger.openings) == 0 {
		entries = append(r.plan.outline(r.Shard), opened) // last, so that a journal with an opening has the whole outline
	}
	if err := r.ledger.add(r.ledger.journal.Append, entries...); err != nil {
		return nil, err
	}
	if err := r.recoverUnfinished(); err != nil {
		return nil, err
	}
	if err := record.WriteJSON(filepath.Join(r.Dir, RunFile), r.ledger.run()); err != nil {
		return nil, err
	}
	if events, err = record.OpenLines(filepath.Join(r.Dir, "events.jsonl")); err != nil {
		return nil, err
	}
	r.log = zerolog.New(eventWriter{events, r}).With().Timestamp().Logger()
	r.log.Info().Str("event", "run_started").Str("plan", r.plan.Name).Str("mode", string(r.Mode)).Bool("resumed", r.Resume).Str("training_use", record.TrainingUse).Send()
	return events, nil
}

func (p *Plan) outline(shard Shard) (entries []entry) {
	for _, s := range p.steps {
		entries = append(entries, entry{Outlined: new(s.result())})
		if s.group == nil {
			continue
		}
		for _, inner := range s.group.steps {
			entries = append(entries, entry{Group: s.id, Outlined: new(inner.result())})
		}
		for _, j := range s.group.planned.jobs {
			planned := j.Job
			planned.Shard = j.share % shard.Count
			entries = append(entries, entry{Group: s.id, Planned: &planned})
		}
	}
	return entries
}

func (r *runner) outcome() Outcome {
	return Outcome{Run: r.ledger.run(), Dir: r.named, Blocked: slices.ContainsFunc(r.plan.steps, r.blocks)}
}

func (r *runner) close(events *os.File) (Outcome, error) {
	r.keep(r.ledger.add(r.ledger.journal.Append, entry{Closed: new(time.Now().UTC())}))
	outcome := r.outcome()
	r.log.Info().Str("event", "run_ended").Str("status", string(outcome.Status)).Bool("mock", outcome.Mock).Float64("spent_usd", outcome.SpentUSD).Send()
	r.keep(errors.Join(events.Sync(), events.Close(), r.ledger.journal.Close()))
	if r.halted != nil {
		outcome.Status = Interrupted
	}
	r.keep(record.WriteJSON(filepath.Join(r.Dir, RunFile), outcome.Run))
	if r.halted == nil {
		seal, err := record.Seal(r.Dir)
		if r.keep(err) {
			outcome.Seal = seal
			return outcome, nil
		}
	}
	outcome.Status = Interrupted
	return outcome, r.halted
}

// keep halts the run on a failure to write, and says whether all is well.
func (r *runner) keep(err error) bool {
	if err != nil {
		r.haltOnce.Do(func() { r.halted = err })
		r.halt()
	}
	return err == nil
}

// eventWriter halts the run where zerolog would print the error and go on.
type eventWriter struct {
	file   *os.File
	runner *runner
}

func (w eventWriter) Write(line []byte) (int, error) {
	if _, err := w.file.Write(line); err != nil {
		w.runner.keep(&record.WriteError{Err: err})
	}
	return len(line), nil
}
