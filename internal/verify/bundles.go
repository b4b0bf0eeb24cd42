package verify

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// bundles is what the stages of a track, in one opening, have in common.
type bundles struct {
	track *runlog.Track
	// loaded is the bundle that was read last, from dir.
	loaded *trace.Bundle
	dir    string
	// objectors names, by bundle, a team's check that took its rows and did not pass.
	objectors map[string]string
}

// giversOf lists the standard checks whose rows a stage took.
func (a *audit) giversOf(result stage) (givers []*runlog.Result) {
	if result.inputs == nil {
		return nil
	}
	for _, dir := range result.inputs.Givers() {
		if giver := a.checks[dir]; giver != nil && !slices.Contains(givers, giver) {
			givers = append(givers, giver)
		}
	}
	return givers
}

func (a *audit) noteObjection(result stage) {
	if !result.Status.Stops() || builtin.IsValidatorStage(result.Uses) {
		return
	}
	for _, giver := range a.giversOf(result) {
		if result.bundles.objectors == nil {
			result.bundles.objectors = map[string]string{}
		}
		result.bundles.objectors[giver.Handles["bundle"]] = result.ID
	}
}

// runAgain holds a stage's status to what its check finds in the bundle, if that is in the run's folder.
func (a *audit) runAgain(ctx context.Context, result stage, dir string, find check) error {
	switch {
	case !concluded(result.Result), filepath.IsAbs(dir):
		return nil
	case a.ofEpisode(dir):
		return a.runOnEpisode(ctx, result, dir, find)
	case !filepath.IsLocal(dir):
		return fmt.Errorf("the stage %s, but names no bundle", result.Status)
	case result.follows(ctx, a.run.Path(dir), find) != nil:
		a.believeChanged(result)
	}
	return nil
}

// believeChanged is for a bundle that a command left in the run's folder, and that another may have changed since.
func (a *audit) believeChanged(result stage) {
	a.believe("the result of %s is NOT what its bundle gives now; only a command that changed the bundle later "+
		"could explain that", result.ID)
}

// runOnEpisode allows for the row that each checker adds to a bundle. The checks share one reading of it, so a stage
// saw at least the rows from before the first of them, and none from after itself.
func (a *audit) runOnEpisode(ctx context.Context, result stage, dir string, find check) error {
	checkers, err := a.checkersOf(path.Dir(dir))
	if err != nil {
		return err
	}
	results := result.bundles.track.Results
	first := slices.IndexFunc(results, func(r runlog.Result) bool { return r.Handles["bundle"] == dir })
	least, most := countIn(results[:max(first, 0)], checkers), len(checkers)-countIn(result.after, checkers)
	for n := most; ; n-- {
		if n == len(checkers) {
			err = result.follows(ctx, a.run.Path(dir), find)
		} else if history, unread := episode.Replay(a.run.Path(path.Dir(dir)), nil); unread != nil {
			return unread
		} else {
			err = inEarlierBundle(history, checkers[:n], func(dir string) error { return result.follows(ctx, dir, find) })
		}
		if err == nil || n <= least {
			return err
		}
	}
}

// countIn counts the checkers among results that ran to their end.
func countIn(results []runlog.Result, checkers []checker) (count int) {
	for _, c := range checkers {
		among := slices.ContainsFunc(results, func(r runlog.Result) bool { return r.Dir == c.result.Dir })
		if among && !c.result.CutOff {
			count++
		}
	}
	return count
}

// follows compares the stage's status with what a check finds in the bundle in dir.
func (s stage) follows(ctx context.Context, dir string, find check) error {
	if s.bundles.dir != dir {
		loaded, err := trace.Load(ctx, dir)
		if err != nil {
			return err
		}
		s.bundles.loaded, s.bundles.dir = loaded, dir
	}
	findings, err := find(s.bundles.loaded)
	switch {
	case err != nil:
		return err
	case findings.Count() > 0 && s.Status == runlog.Passed,
		findings.Count() == 0 && s.Status == runlog.Failed && !s.mayFailExpect:
		return fmt.Errorf("the stage %s, but its check gives %s", s.Status, plain.Count(findings.Count(), "finding"))
	}
	return nil
}
