package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// jobCounts counts jobs by their last attempts. A job that is left in the queue is only in the total.
type jobCounts struct {
	total    int
	statuses map[runlog.Status]int
	outcomes map[runs.Outcome]int
	// unjudged counts the jobs that ran to their end and have no verdict.
	unjudged int
}

func (g *groupRun) countJobs(left []string) jobCounts {
	counts := jobCounts{statuses: map[runlog.Status]int{}, outcomes: map[runs.Outcome]int{}}
	last := g.lastAttempts(g.step)
	for _, j := range g.layout.Jobs {
		_, isLeft := slices.BinarySearch(left, j.Key)
		if t := last[j.Key]; t != nil && !isLeft {
			attempt := outcomeOf(g.log.Attempt(t))
			counts.statuses[attempt.Status]++
			counts.outcomes[attempt.Outcome]++
			if attempt.Status == runlog.Passed && attempt.Outcome == runs.NotMeasured {
				counts.unjudged++
			}
		} else if !g.selects(j) {
			continue
		}
		counts.total++
	}
	return counts
}

// describe goes by the verdicts if the jobs have episodes, since a job whose checker says no has the status passed.
// A dry run leaves out host checkers, and then does not use that word.
func (g *groupRun) describe(c jobCounts) string {
	passed, jobs := c.statuses[runlog.Passed], plain.Count(c.total, "job")
	failed := also(c.statuses[runlog.Failed], "failed")
	broken := also(c.statuses[runlog.Error], "in error") + also(c.statuses[runlog.Interrupted], "interrupted")
	hasEpisode := slices.ContainsFunc(g.step.Group.Steps, func(s *lang.Step) bool { return kindOf(s).IsEpisode() })
	switch {
	case g.Mode == runlog.DryRun && c.unjudged > 0:
		return fmt.Sprintf("%d of %s ran through, %d without a verdict%s%s", passed, jobs, c.unjudged, failed, broken)
	case !hasEpisode:
		return fmt.Sprintf("%d of %s passed%s%s", passed, jobs, failed, broken)
	case broken != "":
		broken = " (" + strings.TrimPrefix(broken, ", ") + ")"
	}
	return fmt.Sprintf("%d of %s passed%s%s%s", c.outcomes[runs.Passed], jobs,
		also(c.outcomes[runs.NotPassed], "not passed"), also(c.outcomes[runs.NotMeasured], "not measured"), broken)
}

func also(count int, words string) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(", %d %s", count, words)
}
