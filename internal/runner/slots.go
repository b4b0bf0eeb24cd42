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
			return s.ID + " has not run"
		}
		why = fmt.Sprintf("%s %s: %s", s.ID, result.Status, result.Message)
		if result.CutOff || result.Status.Stops() || result.Unmet && s.ReadsSlot() {
			return why
		}
		clean = clean || result.Status != runlog.Skipped
	}
	if clean {
		return ""
	}
	return why
}

// dirtOn says why a slot is unfit for a job, whichever group used it last, or "".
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
