package runner

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// MissedStage is a stage that the plan meant to run, and that was skipped or left out.
type MissedStage struct {
	runlog.Result
	// WouldTake has a nil handle of each type among its inputs.
	WouldTake []lang.Handle
}

// Missed lists such stages before this one. That of an earlier group counts only with handles from outside the group.
func (c *Call) Missed() (missed []MissedStage) {
	add := func(s *lang.Step, result runlog.Result, within []*lang.Step) {
		passedOver := result.Status == runlog.Skipped && !result.SkippedByIf()
		if s.Stage != nil && (passedOver || result.Status == runlog.NotRun) {
			result.ID, result.Uses = s.ID, s.Stage.Name
			missed = append(missed, MissedStage{result, s.WouldTake(within)})
		}
	}
	steps := c.runner.plan.Steps
	if group := c.runner.log.Track(c.in.dir).Group; group != "" {
		steps = slices.Concat(c.runner.plan.Step(group).Group.Steps, steps)
	}
	for _, ended := range c.Earlier() {
		s := steps[slices.IndexFunc(steps, func(s *lang.Step) bool { return s.ID == ended.ID })]
		if add(s, ended.Result, nil); s.Group == nil {
			continue
		}
		for _, inner := range s.Group.Steps {
			add(inner, ended.Result, s.Group.Steps)
			for _, track := range c.runner.log.Tracks(s.ID) {
				last, _ := track.Last(inner.ID)
				add(inner, last, s.Group.Steps)
			}
		}
	}
	return missed
}
