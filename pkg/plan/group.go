package plan

import (
	"reflect"
	"slices"

	"github.com/cuaplan/cuaplan/internal/source"
)

// group is a step that runs its own steps once for each job.
type group struct {
	matrix, slots *source.Node
	// keys are the matrix's, in their order.
	keys  []string
	steps []*step
	// planned is the layout that the rehearsal found; it has no jobs if the group will be skipped.
	planned layout
	// sharedAddress is one that the group's stages use although it has no slots.
	sharedAddress Address
}

// groupSettings are the keys of a group that are single values.
type groupSettings struct {
	Repeat         int      `plan:"repeat" default:"1" min:"1" max:"100000" doc:"How many times each combination runs."`
	MaxErrors      int      `plan:"max_errors" default:"0" min:"0" doc:"No job starts after more than this many have ended in error."`
	MaxCostUSD     *float64 `plan:"max_cost_usd" min:"0" doc:"The group's budget in estimated US dollars. It is never overshot."`
	CallsPerMinute *float64 `plan:"calls_per_minute" min:"0.01" doc:"Paces the model calls of all slots together."`
	NeedsReset     bool     `plan:"needs_reset" default:"true" doc:"Set to false if a job leaves its slot fit for the next."`
	LocalSlots     bool     `plan:"local_slots" default:"false" doc:"Every machine of a sharded run has its own slots at the listed addresses."`
}

var (
	settingFields = fieldsOf(reflect.TypeFor[groupSettings]())
	groupKeys     = slices.Concat([]string{"id", "if", "matrix", "slots", "stages"}, fieldNames(settingFields))
)

// layout is a group with its expressions evaluated.
type layout struct {
	groupSettings
	jobs []*job
	// slots is nil if the group has none, or if an earlier stage is yet to give them.
	slots []*slot
}

func (c *compiler) group(s *step, at *setting) {
	g := &group{matrix: s.node.Get("matrix"), slots: s.node.Get("slots")}
	s.group = g
	if at.group != nil {
		c.report(s.node.Pos, "a group cannot hold another group; put both matrices' keys in one matrix")
		return
	}
	if s.id == "" {
		c.report(s.node.Pos, "a group needs an `id`, which names its folder")
	}
	c.knownKeys(s.node, "a group", groupKeys, func(key string) string {
		if slices.Contains(stepKeys, key) {
			return "put this on one of the group's stages"
		}
		return ""
	})
	for _, key := range append(fieldNames(settingFields), "matrix", "slots") {
		c.templates(s.node.Get(key), at.under(key))
	}
	if g.matrix != nil {
		if len(g.matrix.Entries) == 0 {
			c.report(g.matrix.Pos, "the matrix must be a map from keys to lists, such as arm: [vm, oci]")
		} else if len(g.matrix.Entries) > maxMatrixKeys {
			c.report(g.matrix.Pos, "the matrix has more than %d keys, which is the limit; make values that go together fields of one object", maxMatrixKeys)
		}
		for _, entry := range g.matrix.Entries {
			c.checkName(entry.Pos, "the matrix key", entry.Key)
			g.keys = append(g.keys, entry.Key)
		}
	}
	inside := *at
	inside.group = g
	if stages := s.node.Get("stages"); stages != nil {
		g.steps = c.steps(stages, &inside)
	} else if !misspelt(s.node, "stages", groupKeys) {
		c.report(s.node.Pos, "a group needs `stages`")
	}
}

// layOut evaluates a group's keys. The binder that it returns holds what was wrong.
func layOut(s *step, in *scope) (layout, *binder) {
	var l layout
	b := newBinder(s, in)
	for _, field := range settingFields {
		b.incomplete = false
		b.field(s.node.Get(field.Name), field, reflect.ValueOf(&l.groupSettings).Elem().FieldByIndex(field.index))
		if field.Name == "repeat" || field.Name == "needs_reset" {
			b.requireKnown(s.node.Get(field.Name))
		}
	}
	axes := b.axes(s.group)
	if len(b.problems) == 0 && !in.blind && len(axes) == len(s.group.keys) && len(axes) <= maxMatrixKeys {
		l.jobs = b.jobs(axes, l.Repeat)
	}
	if s.group.slots != nil {
		l.slots = b.slots(s.group, axes, l.jobs)
	}
	return l, b
}

// requireKnown reports a value that decides the jobs but waits for the run. What waits for a mistake is passed over.
func (b *binder) requireKnown(node *source.Node) {
	if b.incomplete && b.awaited && !b.scope.blind {
		b.report(node.Pos, "a group's jobs must be known before the run, but this reads what a stage will give; write the values to a file beforehand and load() it")
	}
}

// resetsSlot says whether the step is one of its group's resets.
func (s *step) resetsSlot() bool { return s.always && s.stage != nil && s.stage.resets }
