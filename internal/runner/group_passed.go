package runner

import (
	"fmt"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// describePassed counts the jobs that passed. A dry run leaves out host checkers, and then does not use that word.
func (g *groupRun) describePassed(passed, total int) string {
	unjudged := 0
	if g.Mode == runlog.DryRun {
		for _, t := range g.lastAttempts(g.step) {
			if attempt := g.log.Attempt(t); attempt.Status == runlog.Passed && !runs.Measured(attempt) {
				unjudged++
			}
		}
	}
	if unjudged > 0 {
		return fmt.Sprintf("%d of %s ran through, %d without a verdict", passed, plain.Count(total, "job"), unjudged)
	}
	return fmt.Sprintf("%d of %s passed", passed, plain.Count(total, "job"))
}
