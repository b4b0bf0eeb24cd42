package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// conclude gives the group's result. It passes only if every job did: those that this run was to do, and those on record.
func (g *groupRun) conclude(ctx context.Context, slots []*slot) Result {
	counts, total, last := map[Status]int{}, 0, g.lastAttempts(g.step)
	for _, j := range g.layout.jobs {
		if t := last[j.Key]; t != nil {
			counts[g.ledger.attempt(t).Status]++
		} else if !g.selects(j) {
			continue
		}
		total++
	}
	result := g.step.ended(Passed, "%d of %s passed", counts[Passed], plain.Count(total, "job"))
	for _, status := range []Status{Failed, Error, Interrupted} {
		if counts[status] > 0 {
			result.Message += fmt.Sprintf(", %d %s", counts[status], strings.Replace(string(status), "error", "in error", 1))
		}
	}
	left := g.left()
	if counts[Error]+counts[Interrupted]+len(left) > 0 {
		result.Status, result.CutOff = Error, ctx.Err() != nil
	} else if counts[Failed] > 0 {
		result.Status = Failed
	}
	dirty, why := g.dirtySlots(slots)
	if len(dirty) > 0 {
		result.Message += strings.TrimSuffix("; dirty, since a reset did not pass: "+plain.List(dirty), ": ")
	}
	if len(left) > 0 {
		result.Message = joinMessages(fmt.Sprintf("%s; %d left: %s", result.Message, len(left), plain.List(left)), g.closedBecause())
	}
	if why != "" {
		result.Message += "\n" + why
	}
	if dropped := g.droppedSlots(slots); len(dropped) > 0 {
		result.Message += "\nnot reset, and no longer among this run's slots: " + plain.List(dropped) + "; reset each yourself before it is used again"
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
func (g *groupRun) dirtySlots(slots []*slot) (names []string, why string) {
	for _, on := range slots {
		if dirt := g.dirtOn(on.name); dirt != "" {
			names, why = append(names, on.name), cmp.Or(why, "in "+g.ledger.lastOn(on.name).dir+", "+dirt)
		}
	}
	return names, why
}

// droppedSlots names the slots that the group left dirty and that a resumption took off its list.
func (g *groupRun) droppedSlots(slots []*slot) (names []string) {
	for _, t := range g.ledger.attempts[g.step.id] {
		if g.ledger.lastOn(t.Slot) == t && g.step.group.dirt(t) != "" && findSlot(slots, t.Slot) == nil {
			names = append(names, cmp.Or(t.Slot, "the one of "+t.dir))
		}
	}
	return names
}
