package runner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// dirtOf says why an attempt left its slot unfit for another job, or "".
func dirtOf(group *lang.Group, t *runlog.Track) string {
	if !group.Planned.NeedsReset {
		return ""
	}
	why, clean := "", !group.HasSlots()
	for _, s := range group.Steps {
		if !s.ResetsSlot() {
			continue
		}
		result, reached := t.Last(s.ID)
		if !reached {
			return fmt.Sprintf("in %s, %s has not run", t.Dir, s.ID)
		}
		why = faultIn(t.Dir, result)
		// Where no episode began, a reset that needs the set-up's outputs is excused, as it is before the first job.
		excused := result.Unmet && endedInSetUp(group, t)
		if result.CutOff || result.Status.Stops() || result.Unmet && s.ReadsSlot() && !excused {
			return why
		}
		clean = clean || excused || result.Status != runlog.Skipped
	}
	if clean {
		return ""
	}
	return why
}

// endedInSetUp says that the group has an episode, and that the attempt did not get to it.
func endedInSetUp(group *lang.Group, t *runlog.Track) bool {
	episodes := slices.DeleteFunc(slices.Clone(group.Steps), func(s *lang.Step) bool { return !kindOf(s).IsEpisode() })
	return len(episodes) > 0 && !slices.ContainsFunc(episodes, func(s *lang.Step) bool {
		result, _ := t.Last(s.ID)
		return result.Dir != ""
	})
}

// dirtOn says why a slot's last job left it unfit for another, whichever group that was in, or "".
func (r *runner) dirtOn(slotName string) string {
	if t := r.log.LastOn(slotName); t != nil {
		return dirtOf(r.plan.Step(t.Group).Group, t)
	}
	return ""
}

// shareOfSlots returns the slots that a shard may use, of the kinds that have jobs.
func shareOfSlots(l lang.Layout, shard runlog.Shard) ([]*lang.Slot, error) {
	needed := map[string]bool{}
	for _, j := range l.Jobs {
		needed[j.Kind] = true
	}
	var share []*lang.Slot
	kinds := l.SlotsByKind()
	for _, kind := range slices.Sorted(maps.Keys(needed)) {
		slots := kinds[kind]
		if l.LocalSlots || l.Slots == nil {
			share = append(share, slots...)
			continue
		}
		if len(slots) < shard.Count {
			return nil, fmt.Errorf("%d shards cannot share %s, since a slot serves one shard; "+
				"list more, use fewer shards, or say local_slots: true if every machine has its own",
				shard.Count, strings.TrimSuffix(plain.Count(len(slots), "slot")+" with "+kind, " with "))
		}
		for i := shard.Index; i < len(slots); i += shard.Count {
			share = append(share, slots[i])
		}
	}
	return share, nil
}

func addressesOf(slots []*lang.Slot) []lang.Address {
	addresses := make([]lang.Address, len(slots))
	for i, s := range slots {
		addresses[i] = s.Address
	}
	return addresses
}
