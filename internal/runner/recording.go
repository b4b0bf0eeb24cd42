package runner

import (
	"errors"
	"path"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// This file is what a run records so that its plan can be evaluated again.

// startRecording saves the params and loaded files of the opening that is about to be journalled.
func (r *runner) startRecording() (err error) {
	name := runlog.RecordingFile(len(r.log.Openings()) + 1)
	r.recorder, err = r.plan.Record(filepath.Join(r.Dir, name), r.Dir)
	return err
}

// recordStart journals that a stage starts, and with which inputs. The files that those read are saved first.
func (r *runner) recordStart(in *sequence, result runlog.Result, inputs *lang.Binding) error {
	digests, err := json.Marshal(inputs.Digests(), json.Deterministic(true))
	return errors.Join(err, r.recorder.CatchUp(),
		r.log.Append(runlog.Entry{Attempt: in.dir, Started: &result, Inputs: digests}))
}

// picked lists the jobs that --only picks, if it was given.
func (r *runner) picked() (jobs []string) {
	for _, s := range r.plan.Steps {
		if s.Group == nil || r.Only == "" {
			continue
		}
		for _, job := range s.Group.Planned.Jobs {
			if r.selects(job) {
				jobs = append(jobs, path.Join(s.ID, job.Key))
			}
		}
	}
	return jobs
}
