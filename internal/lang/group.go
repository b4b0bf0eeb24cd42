package lang

import (
	"reflect"
	"slices"

	"github.com/cuaplan/cuaplan/internal/source"
)

// Group is a step that runs its own steps once for each job.
type Group struct {
	matrix, slots *source.Node
	// axes are the matrix's entries other than `exclude`, and keys their keys, in their order.
	axes  []source.Entry
	keys  []string
	Steps []*Step
	// Planned is the layout that the rehearsal found; it has no jobs if the group will be skipped.
	Planned Layout
	// SharedAddress is one that the group's stages use although it has no slots.
	SharedAddress Address
	// MostForJobUSD is the most that one job can cost, and FirstCallUSD the most that a first call reserves.
	MostForJobUSD, FirstCallUSD float64
}

// GroupSettings are the keys of a group that are single values.
type GroupSettings struct {
	Repeat         int      `plan:"repeat" default:"1" min:"1" max:"100000" doc:"How many times each combination runs."`
	Attempts       int      `plan:"attempts" default:"1" min:"1" max:"100" doc:"How many attempts a job gets if it is lost after the model has answered."`
	MaxErrors      int      `plan:"max_errors" default:"0" min:"0" doc:"No job starts after more than this many have ended in error."`
	MaxCostUSD     *float64 `plan:"max_cost_usd" min:"0" doc:"The group's budget in estimated US dollars. It is never overshot."`
	CallsPerMinute *float64 `plan:"calls_per_minute" min:"0.01" doc:"Paces the model calls of all slots together."`
	NeedsReset     bool     `plan:"needs_reset" default:"true" doc:"Set to false if a job leaves its slot fit for the next."`
	LocalSlots     bool     `plan:"local_slots" default:"false" doc:"Every machine of a sharded run has its own slots at the listed addresses."`
}

var (
	settingFields = FieldsOf(reflect.TypeFor[GroupSettings]())
	groupKeys     = slices.Concat([]string{"id", "if", "matrix", "slots", "stages"}, fieldNames(settingFields))
)

// Layout is a group with its expressions evaluated.
type Layout struct {
	GroupSettings
	Jobs []*Job
	// Slots is nil if the group has none, or if an earlier stage is yet to give them.
	Slots []*Slot
}

func (c *compiler) groupStep(s *Step, at *surroundings) {
	g := &Group{matrix: s.node.Get("matrix"), slots: s.node.Get("slots")}
	s.Group = g
	if at.group != nil {
		c.report(s.node.Pos, "a group cannot hold another group; put both matrices' keys in one matrix")
		return
	}
	if s.Always {
		c.report(s.node.Pos, "a group cannot be `always`, and the recipe is used so; put that on its stages")
	}
	if idOf(s.node) == "" {
		c.report(s.node.Pos, "a group needs an `id`, which names its folder")
	}
	c.knownKeys(s.node, "a group", groupKeys, func(key string) string {
		if slices.Contains(stepKeys, key) {
			return "put this on one of the group's stages"
		}
		return ""
	})
	for _, key := range append(fieldNames(settingFields), "matrix", "slots") {
		c.templates(s.node.Get(key), at.under(isLooseKey(key)))
	}
	if g.matrix != nil {
		c.matrixKeys(g)
	}
	inside := *at
	inside.group = g
	if stages := s.node.Get("stages"); stages != nil {
		g.Steps = c.steps(stages, &inside)
	} else if !misspelt(s.node, "stages", groupKeys) {
		c.report(s.node.Pos, "a group needs `stages`")
	}
}

func (c *compiler) matrixKeys(g *Group) {
	for _, entry := range g.matrix.Entries {
		switch entry.Key {
		case excludeKey:
		case "include":
			c.report(entry.Pos, "a matrix has no `include`; list every value and `exclude` the combinations "+
				"that you do not want, or make values that go together fields of one object")
		default:
			c.checkName(entry.Pos, "the matrix key", entry.Key)
			g.axes, g.keys = append(g.axes, entry), append(g.keys, entry.Key)
		}
	}
	if len(g.keys) == 0 && g.matrix.Get("include") == nil {
		c.report(g.matrix.Pos, "the matrix must be a map from keys to lists, such as arm: [vm, oci]")
	} else if len(g.keys) > maxMatrixKeys {
		c.report(g.matrix.Pos, "the matrix has more than %d keys, which is the limit; "+
			"make values that go together fields of one object", maxMatrixKeys)
	}
}

// layOut evaluates a group's keys. The binder that it returns holds what was wrong.
func layOut(s *Step, in *Scope) (Layout, *binder) {
	var l Layout
	b := newBinder(s, in)
	for _, field := range settingFields {
		b.incomplete = false
		b.field(s.node.Get(field.Name), field, reflect.ValueOf(&l.GroupSettings).Elem().FieldByIndex(field.index))
		if field.Name == "repeat" || field.Name == "needs_reset" {
			b.requireKnown(s.node.Get(field.Name))
		}
	}
	axes := b.axes(s.Group)
	if len(b.problems) == 0 && !in.typesOnly && len(axes) == len(s.Group.keys) && len(axes) <= maxMatrixKeys {
		l.Jobs = jobsOf(b.combinations(axes, s.Group.matrix.Get(excludeKey), l.Repeat), axes, l.Repeat)
	}
	if s.Group.slots != nil {
		l.Slots = b.slots(s.Group, axes, l.Jobs)
	}
	return l, b
}

// requireKnown reports a value that decides the jobs but waits for the run. What waits for a mistake is passed over.
func (b *binder) requireKnown(node *source.Node) {
	if b.incomplete && b.awaited && !b.scope.typesOnly {
		b.report(node.Pos, "a group's jobs must be known before the run, but this reads what a stage will give; "+
			"write the values to a file beforehand and load() it")
	}
}

// ReadsSlot says whether an expression of the step reads `slot`.
func (s *Step) ReadsSlot() bool { return s.readsSlot.Load() }

// HasSlots says whether the plan gives the group `slots`.
func (g *Group) HasSlots() bool { return g.slots != nil }
