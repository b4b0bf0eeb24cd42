package plan

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

// step is an item of a plan's `stages`: a use of a stage, or a group.
type step struct {
	id   string
	node *source.Node
	// stage is nil for a group, and for a step that names no stage.
	stage  *Stage
	group  *group
	always bool
	// readsSlot says that an expression of the step reads `slot`.
	readsSlot atomic.Bool

	condition *condition
	expects   []*condition
	// templates and conditions hold what is compiled of the scalars under the step.
	templates  map[*source.Node]*template
	conditions map[*source.Node]*condition
	// bound names the output behind each handle input that the plan left out; nil if there is none to be had.
	bound    map[string]*output
	declared map[string]reflect.Type
	// outputs are the stage's and the declared ones.
	outputs []Field
}

// output is one output of an earlier step.
type output struct{ id, name string }

func (o output) String() string { return "stages." + o.id + "." + o.name }

var stepKeys = []string{"uses", "id", "with", "if", "expect", "timeout", "always"}

func idOf(node *source.Node) string {
	if id := node.Get("id"); id != nil {
		return id.Text
	} else if uses := node.Get("uses"); uses != nil {
		return strings.ReplaceAll(uses.Text, "-", "_")
	}
	return ""
}

// steps compiles a list of stages, each of which sees those before it.
func (c *compiler) steps(list *source.Node, outer *setting) []*step {
	if len(list.Items) == 0 {
		c.report(list.Pos, "`stages` must be a list of at least one stage, each starting with \"- uses:\"")
		return nil
	}
	within := *outer
	within.earlier = slices.Clip(outer.earlier)
	for _, node := range list.Items {
		if node.Kind != source.Map {
			c.report(node.Pos, "a stage is a map; write \"- uses: %s\"", cmp.Or(node.Text, "NAME"))
			continue
		}
		s := &step{id: idOf(node), node: node, templates: map[*source.Node]*template{}, conditions: map[*source.Node]*condition{}}
		at := within
		at.own = s
		c.checkID(s, &at)
		if node.Get("uses") == nil && (node.Get("stages") != nil || node.Get("matrix") != nil) {
			c.group(s, &at)
		} else {
			c.use(s, &at)
		}
		if test := node.Get("if"); test != nil {
			s.condition = c.checkedCondition(test, &at)
		}
		within.earlier = append(within.earlier, s)
	}
	return within.earlier[len(outer.earlier):]
}

func (c *compiler) checkID(s *step, at *setting) {
	place := s.node.Pos
	if id := s.node.Get("id"); id != nil {
		place = id.Pos
		c.checkName(place, "the id", s.id)
	}
	// Ids name folders, and some file systems ignore case.
	if i := slices.IndexFunc(at.earlier, func(other *step) bool { return strings.EqualFold(other.id, s.id) }); i >= 0 && s.id != "" {
		c.report(place, "the stage on line %d already has the id %q; give one of them another `id`", at.earlier[i].node.Line, at.earlier[i].id)
	} else if reservedName(s.id) {
		c.report(place, "%s is the name of a file in every run folder; choose another id", s.id)
	}
}

// use compiles a step that uses a stage.
func (c *compiler) use(s *step, at *setting) {
	if uses := s.node.Get("uses"); uses != nil {
		if s.stage = c.registry.Find(uses.Text); s.stage == nil {
			c.report(uses.Pos, "there is no stage %q; %s", uses.Text, plain.Suggest(uses.Text, c.registry.Names()))
		}
	} else if !misspelt(s.node, "uses", stepKeys) {
		c.report(s.node.Pos, "a stage needs `uses`, the name of what it runs; `cuaplan stages` lists them")
	}
	c.knownKeys(s.node, "a stage", stepKeys, func(key string) string {
		switch {
		case s.stage != nil && slices.Contains(fieldNames(s.stage.Inputs), key):
			return "put this under `with`"
		case key == "name":
			return "call it by `id`"
		case slices.Contains(groupKeys, key):
			return "that belongs to a group, which has `stages` in place of `uses`"
		}
		return ""
	})
	if always := s.node.Get("always"); always != nil {
		s.always, _ = c.convert("", "always", reflect.TypeFor[bool](), always).(bool)
	}
	c.templates(s.node.Get("timeout"), at)
	if s.stage == nil {
		c.templates(s.node.Get("with"), at)
		return
	}
	s.outputs = slices.DeleteFunc(slices.Clone(s.stage.Outputs), func(f Field) bool { return f.typ == extraType })
	c.inputs(s, at)
	if expect := s.node.Get("expect"); expect != nil {
		after := *at
		after.seesOutputs = true
		tests := []*source.Node{expect}
		if len(expect.Items) > 0 {
			tests = expect.Items
		}
		for _, test := range tests {
			s.expects = append(s.expects, c.checkedCondition(test, &after))
		}
	}
}

func (c *compiler) inputs(s *step, at *setting) {
	with, names := s.node.Get("with"), fieldNames(s.stage.Inputs)
	if with != nil && with.Kind != source.Map && !with.IsNull() {
		c.report(with.Pos, "`with` must be a map of inputs; %s takes %s", s.stage.Name, plain.List(names))
	} else if with != nil {
		c.knownKeys(with, "the `with` of "+s.stage.Name, names, func(key string) string {
			if slices.Contains(stepKeys, key) {
				return "move it out, to stand beside `with`"
			}
			return ""
		})
	}
	s.bound = map[string]*output{}
	for _, field := range s.stage.Inputs {
		switch node := with.Get(field.Name); {
		case node == nil && field.IsHandle() && !field.Required:
			c.bindHandle(s, field, at)
		case node == nil:
			misplaced := s.node.Get(field.Name) != nil || misspelt(with, field.Name, names) || with == nil && misspelt(s.node, "with", stepKeys)
			if field.Required && !misplaced && (with == nil || with.Kind == source.Map || with.IsNull()) {
				c.report(s.node.Pos, "%s needs the input `%s` under `with`%s", s.stage.Name, field.Name, field.choices())
			}
		case field.typ == conditionType:
			s.conditions[node] = c.condition(node, at)
		case field.typ == declaredType:
			c.declare(s, node)
		default:
			c.templates(node, at.under(field.Name))
		}
	}
}

func (f Field) choices() string {
	if len(f.Enum) == 0 {
		return ""
	}
	return ": one of " + plain.List(f.Enum)
}

// bindHandle finds the one earlier output that a handle input which was left out can mean.
func (c *compiler) bindHandle(s *step, field Field, at *setting) {
	var found []output
	unsure := false
	for _, earlier := range at.earlier {
		unsure = unsure || earlier.stage == nil && earlier.group == nil
		for _, out := range earlier.outputs {
			if out.typ.AssignableTo(field.typ) {
				found = append(found, output{earlier.id, out.Name})
			}
		}
	}
	if len(found) == 0 && field.optional && !unsure {
		return
	}
	s.bound[field.Name] = nil
	switch {
	case len(found) == 1:
		s.bound[field.Name] = &found[0]
	case len(found) > 1:
		c.report(s.node.Pos, "%s takes `%s`, and both %s and %s are one; choose under `with`, as in %s: ${{ %s }}",
			s.stage.Name, field.Name, found[0], found[1], field.Name, found[0])
	case !unsure && s.node.Get(field.Name) == nil:
		c.report(s.node.Pos, "%s takes `%s`, which no earlier stage gives; %s", s.stage.Name, field.Name, c.howToGet(field))
	}
}

func (c *compiler) howToGet(field Field) string {
	var givers []string
	for _, stage := range c.registry {
		if slices.ContainsFunc(stage.Outputs, func(out Field) bool { return out.typ.AssignableTo(field.typ) }) {
			givers = append(givers, stage.Name)
		}
	}
	remedy := "put " + strings.Join(givers, " or ") + " before it"
	if field.takesPath {
		remedy += ", or give a path under `with`"
	}
	return remedy
}

func (c *compiler) declare(s *step, node *source.Node) {
	if node.Kind != source.Map {
		c.report(node.Pos, "outputs are declared as a map from names to types, such as {count: int}")
	}
	s.declared = map[string]reflect.Type{}
	for _, entry := range node.Entries {
		c.checkName(entry.Pos, "the output name", entry.Key)
		if _, taken := findField(s.outputs, entry.Key); taken {
			c.report(entry.Pos, "%s already gives %q; choose another name", s.stage.Name, entry.Key)
		}
		if s.declared[entry.Key] = c.typeNamed(entry.Value); s.declared[entry.Key] == nil {
			s.declared[entry.Key] = reflect.TypeFor[any]()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.declared)) {
		s.outputs = append(s.outputs, Field{Name: name, typ: s.declared[name]})
	}
}
