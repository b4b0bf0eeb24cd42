package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// result gives the group's result. It passes only if every job did: those that this run was to do, and those on record.
func (g *groupRun) result(ctx context.Context, slots []*lang.Slot) runlog.Result {
	counts, total, last := map[runlog.Status]int{}, 0, g.lastAttempts(g.step)
	for _, j := range g.layout.Jobs {
		if t := last[j.Key]; t != nil {
			counts[g.log.Attempt(t).Status]++
		} else if !g.selects(j) {
			continue
		}
		total++
	}
	result := resultOf(g.step, runlog.Passed, g.describePassed(counts[runlog.Passed], total))
	for _, status := range []runlog.Status{runlog.Failed, runlog.Error, runlog.Interrupted} {
		if counts[status] > 0 {
			ended := strings.Replace(string(status), "error", "in error", 1)
			result.Message += fmt.Sprintf(", %d %s", counts[status], ended)
		}
	}
	left := g.left()
	if counts[runlog.Error]+counts[runlog.Interrupted]+len(left) > 0 {
		result.Status, result.CutOff = runlog.Error, ctx.Err() != nil
	} else if counts[runlog.Failed] > 0 {
		result.Status = runlog.Failed
	}
	dirty, why := g.dirtySlots(slots)
	if len(dirty) > 0 {
		result.Message += strings.TrimSuffix("; dirty, since a reset did not pass: "+plain.List(dirty), ": ")
	}
	if len(left) > 0 {
		result.Message += joinMessages(fmt.Sprintf("; %d left: %s", len(left), plain.List(left)), g.closedBecause())
	}
	if why != "" {
		result.Message += "\n" + why
	}
	if dropped := g.droppedSlots(slots); len(dropped) > 0 {
		result.Message += "\nnot reset, and no longer among this run's slots: " + plain.List(dropped) +
			"; reset each yourself before it is used again"
	}
	return result
}

// left lists the jobs that were to start and did not.
func (g *groupRun) left() (keys []string) {
	for _, queue := range g.queues {
		for _, j := range queue {
			keys = append(keys, j.Key)
		}
	}
	slices.Sort(keys)
	return keys
}

// dirtySlots names the slots that are dirty, and says why the first is.
func (g *groupRun) dirtySlots(slots []*lang.Slot) (names []string, why string) {
	for _, on := range slots {
		if dirt := g.dirtOn(on.Name); dirt != "" {
			names, why = append(names, on.Name), cmp.Or(why, "in "+g.log.LastOn(on.Name).Dir+", "+dirt)
		}
	}
	return names, why
}

// droppedSlots names the slots that the group left dirty and that a resumption took off its list.
func (g *groupRun) droppedSlots(slots []*lang.Slot) (names []string) {
	for _, t := range g.log.Tracks(g.step.ID) {
		if g.log.LastOn(t.Slot) == t && dirtOf(g.step.Group, t) != "" && lang.FindSlot(slots, t.Slot) == nil {
			names = append(names, cmp.Or(t.Slot, "the one of "+t.Dir))
		}
	}
	return names
}
