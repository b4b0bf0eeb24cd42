package lang

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/source"
)

// maxSlots bounds one group.
const maxSlots = 1024

// Slot is a place where one job at a time can run.
type Slot struct {
	source.Pos
	// Name is the same in every run that lists the slot: its url, or else its fields.
	Name    string
	Address Address
	// fields is nil for the one slot of a group that lists none.
	fields map[string]any
	// Kind holds the slot's values for the matrix keys that slots name.
	Kind string
}

func (b *binder) slots(g *Group, axes []axis, jobs []*Job) []*Slot {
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
	slots, first := make([]*Slot, len(items)), map[string]int{}
	for i, item := range items {
		node := g.slots
		if i < len(node.Items) {
			node = node.Items[i]
		}
		slots[i] = b.slot(item, node.Pos, axes)
		if earlier, twice := first[slots[i].Name]; twice && slots[i].Name != "" {
			b.report(node.Pos, "slots %d and %d are both %s, and two jobs cannot share it; remove one",
				earlier+1, i+1, slots[i].Name)
		}
		first[slots[i].Name] = i
	}
	if len(b.problems) == before {
		b.matchSlots(g, slots, jobs)
	}
	if len(b.problems) > before {
		return nil
	}
	return slots
}

func (b *binder) slot(item any, at source.Pos, axes []axis) *Slot {
	fields, isMap := item.(map[string]any)
	if _, scalar := formula.Print(item); scalar {
		fields = map[string]any{"url": item}
	} else if !isMap {
		b.report(at, "a slot must be a map of fields or a URL, not %s", formula.Describe(item))
		return &Slot{}
	}
	s := &Slot{Pos: at, fields: maps.Clone(fields)}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		text, _ := fields[name].(string)
		ownKey := slices.ContainsFunc(axes, func(a axis) bool { return a.key == name })
		for _, a := range axes {
			if text != "" && !ownKey && name != "url" && fields[a.key] == nil && slices.Contains(a.names, text) {
				b.report(at, "the slot's field %q is not a matrix key, so the slot would serve every %s; "+
					"did you mean %[2]q?", name, a.key)
			}
		}
	}
	if url, given := fields["url"]; given {
		text, _ := formula.Print(url)
		var err error
		if s.Address, err = parseAddress(text); err != nil {
			b.report(at, "the slot's url %s", err)
			return s
		}
		s.fields["url"], s.Name = string(s.Address), s.Address.Server()
	} else {
		encoded, _ := encodeValue(fields) // at worst the name is blank
		s.Name = string(encoded)
	}
	return s
}

// matchSlots gives each slot and job its kind, and reports a job that no slot serves.
func (b *binder) matchSlots(g *Group, slots []*Slot, jobs []*Job) {
	named := slices.DeleteFunc(slices.Clone(g.keys), func(key string) bool {
		return !slices.ContainsFunc(slots, func(s *Slot) bool { return s.fields[key] != nil })
	})
	served := map[string]bool{}
	for _, s := range slots {
		if i := slices.IndexFunc(named, func(key string) bool { return s.fields[key] == nil }); i >= 0 {
			b.report(s.Pos, "other slots say which %s they serve, and this one does not; give it the field `%s`",
				named[i], named[i])
			return
		}
		s.Kind = kindOf(named, s.fields)
		served[s.Kind] = true
	}
	for _, j := range jobs {
		if j.Kind = kindOf(named, j.matrix); !served[j.Kind] {
			b.report(g.slots.Pos, "no slot serves the jobs with %s; add one, or take that value out of the matrix",
				j.Kind)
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

// SlotsByKind sorts the layout's slots by the jobs that they serve. A group without slots has one that serves all.
func (l Layout) SlotsByKind() map[string][]*Slot {
	if l.Slots == nil {
		return map[string][]*Slot{"": {{}}}
	}
	kinds := map[string][]*Slot{}
	for _, s := range l.Slots {
		kinds[s.Kind] = append(kinds[s.Kind], s)
	}
	return kinds
}

// FindSlot returns the slot of that name, or nil.
func FindSlot(slots []*Slot, name string) *Slot {
	if i := slices.IndexFunc(slots, func(s *Slot) bool { return s.Name == name }); i >= 0 {
		return slots[i]
	}
	return nil
}

// Find returns the job and the slot of an attempt. Either is nil if the layout no longer has it.
func (l Layout) Find(jobKey, slotName string) (*Job, *Slot) {
	i := slices.IndexFunc(l.Jobs, func(j *Job) bool { return j.Key == jobKey })
	if i < 0 {
		return nil, nil
	} else if l.Slots == nil {
		return l.Jobs[i], FindSlot(l.SlotsByKind()[""], slotName)
	}
	return l.Jobs[i], FindSlot(l.Slots, slotName)
}

// Enter returns the scope of a job on a slot.
func (j *Job) Enter(outer *Scope, s *Slot) *Scope {
	in := outer.Child()
	in.job = map[string]any{"matrix": j.matrix, "repeat": j.Repeat}
	if s.fields != nil {
		in.job["slot"] = s.fields
	}
	return in
}
