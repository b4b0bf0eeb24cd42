package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// result gives the group's result. It passes only if every job did: those that this run was to do, and those on record.
func (g *groupRun) result(ctx context.Context) runlog.Result {
	left := g.left()
	counts := g.countJobs(left)
	result := resultOf(g.step, runlog.Passed, g.describe(counts))
	if counts.statuses[runlog.Error]+counts.statuses[runlog.Interrupted]+len(left) > 0 {
		result.Status, result.CutOff = runlog.Error, ctx.Err() != nil
	} else if counts.statuses[runlog.Failed] > 0 {
		result.Status = runlog.Failed
	}
	dirty, aside, firstFault := g.troubledSlots()
	if len(dirty) > 0 {
		result.Message += strings.TrimSuffix("; dirty, since a reset did not pass: "+plain.List(dirty), ": ")
	}
	if len(aside) > 0 {
		result.Message += strings.TrimSuffix("; set aside: "+plain.List(aside), ": ")
	}
	faults := []string{firstFault}
	if len(left) > 0 {
		result.Trouble = cmp.Or(g.stoppedBy, runlog.SlotTrouble)
		result.Message += fmt.Sprintf("; %d left: %s; %s", len(left), plain.List(left), g.remedy(result.Trouble))
		faults = []string{g.refusals[g.stoppedBy], firstFault}
	}
	for _, fault := range slices.Compact(faults) {
		result.Message = strings.TrimSuffix(result.Message+"\n"+fault, "\n")
	}
	for _, name := range dirty { // what a reset could not do, such as stop a machine, is left to the user
		if dirt := g.dirtOn(name); !slices.Contains(faults, dirt) {
			result.Message += "\nleft dirty: " + dirt
		}
	}
	if dropped := g.droppedSlots(); len(dropped) > 0 {
		result.Message += "\nnot reset, and no longer among this run's slots: " + plain.List(dropped)
	}
	return result
}

func (g *groupRun) remedy(stoppedBy runlog.Trouble) string {
	return map[runlog.Trouble]string{
		runlog.BudgetSpent:        "the budget is spent; raise max_cost_usd",
		runlog.EndpointTrouble:    "the endpoint answered no call for 15 minutes",
		runlog.CredentialsTrouble: "the credentials stay expired; renew them",
		runlog.AccessTrouble:      "the endpoint would refuse every job",
		runlog.SlotTrouble:        "no slot for them works",
		runlog.Interruption:       "the run was interrupted",
		runlog.TooManyErrors: fmt.Sprintf(
			"more than max_errors (%d) ended in error; fix the cause or raise it", g.layout.MaxErrors),
	}[stoppedBy]
}

// left lists the jobs that were still in a queue.
func (g *groupRun) left() (keys []string) {
	for _, p := range g.pools {
		for _, j := range p.queue {
			keys = append(keys, j.Key)
		}
	}
	slices.Sort(keys)
	return keys
}

// troubledSlots names the slots that are dirty and the others that are set aside, and says how it began for the first.
func (g *groupRun) troubledSlots() (dirty, aside []string, firstFault string) {
	for _, on := range g.slots {
		if dirt := g.dirtOn(on.Name); dirt != "" {
			dirty, firstFault = append(dirty, on.Name), cmp.Or(firstFault, on.firstFault, dirt)
		} else if on.isAside() {
			aside, firstFault = append(aside, on.Name), cmp.Or(firstFault, on.firstFault)
		}
	}
	return dirty, aside, firstFault
}

// droppedSlots names the slots that the group left dirty and that a resumption took off its list.
func (g *groupRun) droppedSlots() (names []string) {
	for _, t := range g.log.Tracks(g.step.ID) {
		isListed := func(on *slotRun) bool { return on.Name == t.Slot }
		if g.log.LastOn(t.Slot) == t && dirtOf(g.step.Group, t) != "" && !slices.ContainsFunc(g.slots, isListed) {
			names = append(names, cmp.Or(t.Slot, "the one of "+t.Dir))
		}
	}
	return names
}
