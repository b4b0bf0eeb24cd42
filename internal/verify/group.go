package verify

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// checkGroups holds each attempt to a job of the run, and each group's result to its attempts.
func (a *audit) checkGroups() error {
	var errs []error
	steps, _ := a.run.Log.Outline("")
	for _, group := range a.run.Log.Groups() {
		if !slices.ContainsFunc(steps, func(s runlog.Result) bool { return s.ID == group && s.Uses == "" }) {
			errs = append(errs, fmt.Errorf("the run's journal has jobs of %q, which is no group of its plan", group))
		}
	}
	for _, s := range steps {
		if s.Uses == "" {
			errs = append(errs, a.checkGroup(s.ID))
		}
	}
	return errors.Join(errs...)
}

func (a *audit) checkGroup(group string) error {
	_, jobs := a.run.Log.Outline(group)
	attempts := make(map[string][]*runlog.Track, len(jobs))
	for _, job := range jobs {
		if job.Shard == a.run.Shard.Index {
			attempts[job.Key] = nil
		}
	}
	for _, t := range slices.Concat(a.run.Log.Resets(group), a.run.Log.Tracks(group)) {
		earlier, listed := attempts[t.Job]
		switch {
		case !listed || t.Began.Openings == 0:
			return fmt.Errorf("%s: it is of no job that this run was to do", t.Dir)
		case t.ResetOnly:
			continue
		case t.Dir != path.Join(group, t.Job, strconv.Itoa(len(earlier)+1)):
			return fmt.Errorf("%s: it is not the folder of attempt %d at the job %s", t.Dir, len(earlier)+1, t.Job)
		case len(earlier) > 0 && a.wasMeasured(earlier[len(earlier)-1], t.Began):
			return fmt.Errorf("%s: the job had been measured, and so could not run again", t.Dir)
		}
		attempts[t.Job] = append(earlier, t)
	}
	if untried := countUntried(attempts); untried > 0 {
		a.believe("the group %s has no attempt at %d of its %d jobs, and nothing can show that none was made and removed",
			group, untried, len(attempts))
	}
	return a.checkGroupResult(group, attempts)
}

func countUntried(attempts map[string][]*runlog.Track) (count int) {
	for _, tracks := range attempts {
		if len(tracks) == 0 {
			count++
		}
	}
	return count
}

// wasMeasured says that an attempt had its result by then.
func (a *audit) wasMeasured(t *runlog.Track, then runlog.Mark) bool {
	soFar := *t
	if later := slices.IndexFunc(t.Marks, func(m runlog.Mark) bool { return m.Openings > then.Openings }); later >= 0 {
		soFar.Results = t.Results[:later]
	}
	return runs.Measured(a.run.Log.Attempt(&soFar))
}

// checkGroupResult holds a group that gave an answer to its jobs, of which none may be missing.
func (a *audit) checkGroupResult(group string, attempts map[string][]*runlog.Track) error {
	own := a.run.Log.Own()
	result, _ := own.Last(group)
	if !concluded(result) {
		return nil
	}
	newest := a.openings[len(a.openings)-1]
	picked := make(map[string]bool, len(newest.Only))
	for _, job := range newest.Only {
		picked[job] = true
	}
	missing, status := 0, runlog.Passed
	for key, tracks := range attempts {
		// Format 1 does not say what --only picked.
		wasToRun := newest.SchemaVersion > 1 && (len(picked) == 0 || picked[path.Join(group, key)])
		if len(tracks) == 0 && wasToRun {
			missing++
		} else if len(tracks) > 0 && a.run.Log.Attempt(tracks[len(tracks)-1]).Status != runlog.Passed {
			status = runlog.Failed
		}
	}
	if missing > 0 {
		return fmt.Errorf("%s: the group %s, but %d of its jobs have no attempt", group, result.Status, missing)
	} else if status != result.Status {
		return fmt.Errorf("%s: the group %s, which does not follow from its jobs", group, result.Status)
	}
	return nil
}
