package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/cuaplan/cuaplan/internal/lang"
)

// An episode outside the groups must not pass on what an earlier run left. So the resets that follow it also run
// before the plan's first stage that acts, which may be its set-up. A group does the same in serve.go.

// firstResets gives the resets that are to run before s.
func (r *runner) firstResets(s *lang.Step) (resets []*lang.Step) {
	acts := func(step *lang.Step) bool { return step.Stage != nil && !r.stageOf(step).Repeatable }
	if first := slices.IndexFunc(r.plan.Steps, acts); first < 0 || r.plan.Steps[first] != s {
		return nil
	}
	followsEpisode := false
	for _, step := range r.plan.Steps {
		// What follows a group is its tear-down.
		followsEpisode = kindOf(step).IsEpisode() || followsEpisode && step.Group == nil
		if followsEpisode && step.ResetsSlot() {
			resets = append(resets, step)
		}
	}
	return resets
}

// resetFirst runs the resets that are owed before s. One that needs an output which is yet to be made is left out.
func (r *runner) resetFirst(ctx context.Context, s *lang.Step, own *sequence) (fault error) {
	resets := r.firstResets(s)
	if len(resets) == 0 {
		return nil
	}
	if r.awaitCommands(ctx, nil, r.plan.Addresses...); ctx.Err() != nil {
		return nil
	}
	untilAbandoned, release := r.untilAbandoned(ctx)
	defer release()
	ahead := *own
	ahead.scope = own.scope.Child()
	for _, reset := range resets {
		result := r.runOrSkip(untilAbandoned, reset, &ahead, "").Result
		if result.Dir != "" {
			r.recordEnd(own, result)
			r.Observer.StageEnded("", result)
		}
		if fault == nil && result.Status.Stops() {
			fault = fmt.Errorf("the desktop may be as an earlier run left it, since %s did not pass first: %s\n"+
				"If the plan starts the desktop itself, have %[1]s read an output of the stage that does",
				reset.ID, result.Message)
		}
	}
	return fault
}
