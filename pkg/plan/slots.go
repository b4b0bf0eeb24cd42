package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
	"github.com/cuaplan/cuaplan/pkg/plan/internal/formula"
)

// maxSlots bounds one group.
const maxSlots = 1024

// slot is a place where one job at a time can run.
type slot struct {
	source.Pos
	// name is the same in every run that lists the slot: its url, or else its fields.
	name    string
	address Address
	// fields is nil for the one slot of a group that lists none.
	fields map[string]any
	// kind holds the slot's values for the matrix keys that slots name.
	kind string
}

func (b *binder) slots(g *group, axes []axis, jobs []*job) []*slot {
	b.incomplete = false
	data := b.data(g.slots)
	if b.incomplete {
		return nil
	}
	items, _ := data.([]any)
	if len(items) == 0 || len(items) > maxSlots {
		b.report(g.slots.Pos, `slots must be a list of 1 to %d maps, such as {url: "http://127.0.0.1:5001"}`, maxSlots)
		return nil
	}
	before := len(b.problems)
	slots, first := make([]*slot, len(items)), map[string]int{}
	for i, item := range items {
		node := g.slots
		if i < len(node.Items) {
			node = node.Items[i]
		}
		slots[i] = b.slot(item, node.Pos, axes)
		if earlier, twice := first[slots[i].name]; twice && slots[i].name != "" {
			b.report(node.Pos, "slots %d and %d are both %s, and two jobs cannot share it; remove one", earlier+1, i+1, slots[i].name)
		}
		first[slots[i].name] = i
	}
	if len(b.problems) == before {
		b.matchSlots(g, slots, jobs)
	}
	if len(b.problems) > before {
		return nil
	}
	return slots
}

func (b *binder) slot(item any, at source.Pos, axes []axis) *slot {
	fields, isMap := item.(map[string]any)
	if _, scalar := formula.Print(item); scalar {
		fields = map[string]any{"url": item}
	} else if !isMap {
		b.report(at, "a slot must be a map of fields or a URL, not %s", formula.Describe(item))
		return &slot{}
	}
	s := &slot{Pos: at, fields: maps.Clone(fields)}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		text, _ := fields[name].(string)
		ownKey := slices.ContainsFunc(axes, func(a axis) bool { return a.key == name })
		for _, a := range axes {
			if text != "" && !ownKey && name != "url" && fields[a.key] == nil && slices.Contains(a.names, text) {
				b.report(at, "the slot's field %q is not a matrix key, so the slot would serve every %s; did you mean %[2]q?", name, a.key)
			}
		}
	}
	if url, given := fields["url"]; given {
		text, _ := formula.Print(url)
		var err error
		if s.address, err = parseAddress(text); err != nil {
			b.report(at, "the slot's url %s", err)
			return s
		}
		s.fields["url"], s.name = string(s.address), s.address.Server()
	} else {
		encoded, _ := encodeValue(fields) // at worst the name is blank
		s.name = string(encoded)
	}
	return s
}

// matchSlots gives each slot and job its kind, and reports a job that no slot serves.
func (b *binder) matchSlots(g *group, slots []*slot, jobs []*job) {
	named := slices.DeleteFunc(slices.Clone(g.keys), func(key string) bool {
		return !slices.ContainsFunc(slots, func(s *slot) bool { return s.fields[key] != nil })
	})
	served := map[string]bool{}
	for _, s := range slots {
		if i := slices.IndexFunc(named, func(key string) bool { return s.fields[key] == nil }); i >= 0 {
			b.report(s.Pos, "other slots say which %s they serve, and this one does not; give it the field `%s`", named[i], named[i])
			return
		}
		s.kind = kindOf(named, s.fields)
		served[s.kind] = true
	}
	for _, j := range jobs {
		if j.kind = kindOf(named, j.matrix); !served[j.kind] {
			b.report(g.slots.Pos, "no slot serves the jobs with %s; add one, or take that value out of the matrix", j.kind)
			return
		}
	}
}

func kindOf(keys []string, values map[string]any) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		name, _ := nameOf(values[key])
		parts[i] = fmt.Sprintf("%s: %q", key, name)
	}
	return strings.Join(parts, ", ")
}

// byKind sorts the layout's slots by the jobs that they serve. A group without slots has one that serves all.
func (l layout) byKind() map[string][]*slot {
	if l.slots == nil {
		return map[string][]*slot{"": {{}}}
	}
	kinds := map[string][]*slot{}
	for _, s := range l.slots {
		kinds[s.kind] = append(kinds[s.kind], s)
	}
	return kinds
}

// shareOfSlots returns the slots that a shard may use, of the kinds that have jobs.
func (l layout) shareOfSlots(shard Shard) ([]*slot, error) {
	needed := map[string]bool{}
	for _, j := range l.jobs {
		needed[j.kind] = true
	}
	var share []*slot
	kinds := l.byKind()
	for _, kind := range slices.Sorted(maps.Keys(needed)) {
		slots := kinds[kind]
		if l.LocalSlots || l.slots == nil {
			share = append(share, slots...)
			continue
		}
		if len(slots) < shard.Count {
			return nil, fmt.Errorf("%d shards cannot share %s, since a slot serves one shard; list more, use fewer shards, or say local_slots: true if every machine has its own",
				shard.Count, strings.TrimSuffix(plain.Count(len(slots), "slot")+" with "+kind, " with "))
		}
		for i := shard.Index; i < len(slots); i += shard.Count {
			share = append(share, slots[i])
		}
	}
	return share, nil
}

func findSlot(slots []*slot, name string) *slot {
	if i := slices.IndexFunc(slots, func(s *slot) bool { return s.name == name }); i >= 0 {
		return slots[i]
	}
	return nil
}

// find returns the job and the slot of an attempt. Either is nil if the layout no longer has it.
func (l layout) find(attempt began) (*job, *slot) {
	i := slices.IndexFunc(l.jobs, func(j *job) bool { return j.Key == attempt.Job })
	if i < 0 {
		return nil, nil
	} else if l.slots == nil {
		return l.jobs[i], findSlot(l.byKind()[""], attempt.Slot)
	}
	return l.jobs[i], findSlot(l.slots, attempt.Slot)
}

// enter returns the scope of a job on a slot.
func (j *job) enter(outer *scope, s *slot) *scope {
	in := outer.child()
	in.jobKey, in.job = j.Key, map[string]any{"matrix": j.matrix, "repeat": j.Repeat}
	if s.fields != nil {
		in.job["slot"] = s.fields
	}
	return in
}
