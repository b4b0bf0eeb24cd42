package verify

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// checkOrder finds a result that the runner could not have given at its place in a track, whatever the plan's values.
func (a *audit) checkOrder(t *runlog.Track) error {
	outline, _ := a.run.Log.Outline(t.Group)
	last := make([]*runlog.Result, len(outline))
	for i := range t.Results {
		result := &t.Results[i]
		place := slices.IndexFunc(outline, func(step runlog.Result) bool {
			return step.ID == result.ID && step.Uses == result.Uses && step.Always == result.Always
		})
		if place < 0 || t.Marks[i].Openings == 0 || result.Jobs != nil || result.Resets != nil {
			return fmt.Errorf("%s: it is no step of the plan", nameOf(t, *result))
		}
		if err := a.checkPlace(t, *result, last[:place], last[place]); err != nil {
			return fmt.Errorf("%s: %w", nameOf(t, *result), err)
		}
		last[place] = result
	}
	return nil
}

// nameOf names a result in a message: by its folder, or by the one that it would have.
func nameOf(t *runlog.Track, result runlog.Result) string {
	if result.Dir != "" {
		return result.Dir
	}
	return path.Join(t.Dir, result.ID)
}

// checkPlace is given the newest result, or nil, of each step before this one, and of this one itself.
func (a *audit) checkPlace(t *runlog.Track, result runlog.Result, before []*runlog.Result, earlier *runlog.Result) error {
	started, isGroup := result.Dir != "", result.Uses == ""
	stopped := slices.ContainsFunc(before, func(r *runlog.Result) bool { return r != nil && r.Status.Stops() })
	passedOver := result.Status == runlog.Skipped && !result.SkippedByIf() && !result.CutOff && !result.Unmet
	measures := result.Uses == builtin.EpisodeStage || result.Uses == builtin.CheckerStage
	hasRun := earlier != nil && (earlier.Dir != "" && measures || t.Dir != "" && !result.Always)
	statuses := []runlog.Status{runlog.Passed, runlog.Failed, runlog.Error, runlog.Skipped, runlog.NotRun}
	// A stage that ran again has a number after its id.
	number, named := strings.CutPrefix(result.Dir, path.Join(t.Dir, result.ID))
	inOwnFolder := named && strings.Trim(number, ".0123456789") == "" && (number == "" || number[0] == '.')
	switch {
	case !slices.Contains(statuses, result.Status), result.Status == runlog.NotRun && a.run.Mode != runlog.DryRun:
		return fmt.Errorf("no step of a run in the mode %s ends as %q", a.run.Mode, result.Status)
	case started && (isGroup || !inOwnFolder):
		return errors.New("it is not the folder of its stage")
	case started && result.Status == runlog.Skipped:
		return fmt.Errorf("the stage ran, but its status in %s is skipped", runlog.RunFile)
	case !started && (concluded(result) && !isGroup || len(result.Outputs) > 0 || result.SpentUSD != 0):
		return errors.New("the stage has a result, but never started")
	case started && hasRun:
		return errors.New("the stage ran a second time")
	case started && t.ResetOnly && (!result.Always || measures):
		return errors.New("the stage is no reset")
	case passedOver && (!stopped || result.Always), result.Unmet && !result.Always:
		return errors.New("it was skipped, but nothing had stopped the plan")
	case (started || concluded(result)) && !result.Always && (stopped || slices.Contains(before, nil)):
		return errors.New("it ran, although a step before it did not pass")
	}
	return nil
}
