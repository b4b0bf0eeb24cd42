package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/rs/zerolog"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// open starts the journal and the event log, and leaves a run.json that is true if the process dies.
func (r *runner) open(earlierSeal string) (events *os.File, err error) {
	err = errors.Join(os.Chmod(r.Dir, 0o700), os.RemoveAll(filepath.Join(r.Dir, record.SumsFile)), record.Mend(r.Dir))
	if err != nil {
		return nil, &record.WriteError{Err: err}
	}
	if err := r.log.OpenJournal(r.Dir); err != nil {
		return nil, err
	}
	if err := r.recordOpening(earlierSeal); err != nil {
		return nil, err
	}
	if err := r.recoverUnfinished(); err != nil {
		return nil, err
	}
	if err := record.WriteJSON(filepath.Join(r.Dir, runlog.RunFile), r.log.Run()); err != nil {
		return nil, err
	}
	if events, err = record.OpenLines(filepath.Join(r.Dir, "events.jsonl")); err != nil {
		return nil, err
	}
	r.events = zerolog.New(eventWriter{events, r}).With().Timestamp().Logger()
	r.events.Info().Str("event", "run_started").Str("plan", r.plan.Name).Str("mode", string(r.Mode)).
		Bool("resumed", r.Resume).Str("training_use", record.TrainingUse).Send()
	return events, nil
}

// recordOpening saves the plan, and journals that this process has taken up the run.
func (r *runner) recordOpening(earlierSeal string) error {
	digest := record.Digest(r.plan.Text())
	if err := record.WriteFile(filepath.Join(r.Dir, r.log.PlanFile(digest)), r.plan.Text()); err != nil {
		return err
	}
	if err := r.startRecording(); err != nil {
		return err
	}
	var entries []runlog.Entry
	if len(r.log.Openings()) == 0 {
		entries = r.outline()
	}
	// The opening comes last, so that a journal with an opening has the whole outline.
	return r.log.Append(append(entries, runlog.Entry{Opened: &runlog.Opening{
		Header: record.NewHeader(r.Mode != runlog.Real), Name: r.plan.Name, Mode: r.Mode, Shard: r.Shard,
		Fingerprint: r.plan.Fingerprint, PlanDigest: digest, Time: time.Now().UTC(), EarlierSeal: earlierSeal,
		Only: r.picked(),
	}})...)
}

// outline lists the plan's steps and jobs, so that the journal alone shows what was never reached.
func (r *runner) outline() (entries []runlog.Entry) {
	for _, s := range r.plan.Steps {
		entries = append(entries, runlog.Entry{Outlined: new(outlineOf(s))})
		if s.Group == nil {
			continue
		}
		for _, inner := range s.Group.Steps {
			entries = append(entries, runlog.Entry{Group: s.ID, Outlined: new(outlineOf(inner))})
		}
		for _, job := range s.Group.Planned.Jobs {
			planned := &runlog.Job{Key: job.Key, Repeat: job.Repeat, Shard: job.Share % r.Shard.Count}
			for _, label := range job.Values {
				planned.Values = append(planned.Values, runlog.Label(label))
			}
			entries = append(entries, runlog.Entry{Group: s.ID, Planned: planned})
		}
	}
	return entries
}

// close ends the journal and the event log, writes run.json and seals the folder.
func (r *runner) close(events *os.File) (Outcome, error) {
	r.haltIfFailed(r.log.Append(runlog.Entry{Closed: new(time.Now().UTC())}))
	outcome := r.outcome()
	r.events.Info().Str("event", "run_ended").Str("status", string(outcome.Status)).
		Bool("mock", outcome.Mock).Float64("spent_usd", outcome.SpentUSD).Send()
	r.haltIfFailed(errors.Join(events.Sync(), events.Close(), r.recorder.Close(), r.log.CloseJournal()))
	if r.haltedBy != nil {
		outcome.Status = runlog.Interrupted
	}
	r.haltIfFailed(record.WriteJSON(filepath.Join(r.Dir, runlog.RunFile), outcome.Run))
	if r.haltedBy == nil {
		seal, err := tidyAndSeal(r.Dir)
		if !r.haltIfFailed(err) {
			outcome.Seal = seal
			return outcome, nil
		}
	}
	outcome.Status = runlog.Interrupted
	return outcome, r.haltedBy
}

// tidyAndSeal seals a folder in which the plan's commands may have left anything.
func tidyAndSeal(dir string) (seal string, err error) {
	if err = record.Tidy(dir); err == nil {
		seal, err = record.Seal(dir)
	}
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("%w; if a command left that as another user, move it away or make it yours", err)
	}
	return seal, err
}

// eventWriter halts the run where zerolog would print the error and go on.
type eventWriter struct {
	file   *os.File
	runner *runner
}

func (w eventWriter) Write(line []byte) (int, error) {
	if _, err := w.file.Write(line); err != nil {
		w.runner.haltIfFailed(&record.WriteError{Err: err})
	}
	return len(line), nil
}
