package lang

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

func (c *compiler) inputs(s *Step, at *surroundings) {
	with, names := s.node.Get("with"), fieldNames(s.Stage.Inputs)
	notAMap := with != nil && with.Kind != source.Map && !with.IsNull()
	withIsWrong := notAMap || with == nil && misspelt(s.node, "with", stepKeys)
	if notAMap {
		c.report(with.Pos, "`with` must be a map of inputs; %s takes %s", s.Stage.Name, plain.List(names))
	} else if with != nil {
		c.knownKeys(with, "the `with` of "+s.Stage.Name, names, func(key string) string {
			if slices.Contains(stepKeys, key) {
				return "move it out, to stand beside `with`"
			}
			return ""
		})
	}
	s.bound = map[string]*outputRef{}
	for _, field := range s.Stage.Inputs {
		switch node := with.Get(field.Name); {
		case node == nil && field.IsHandle() && !field.Required:
			c.bindHandle(s, field, at)
		case node == nil:
			misplaced := s.node.Get(field.Name) != nil || misspelt(with, field.Name, names)
			if field.Required && !misplaced && !withIsWrong {
				c.report(s.node.Pos, "%s needs the input `%s` under `with`%s",
					s.Stage.Name, field.Name, field.choices())
			}
		case field.typ == conditionType:
			s.conditions[node] = c.condition(node, at)
		case field.typ == declaredType:
			c.declare(s, node)
		default:
			within := at.under(s.Stage.isLooseInput(field.Name))
			within.inHostCommand = field.typ == programType
			c.templates(node, within)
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
func (c *compiler) bindHandle(s *Step, field Field, at *surroundings) {
	found, within := nearestOutputs(field.typ, at)
	unsure := slices.ContainsFunc(at.earlier, func(s *Step) bool { return s.Stage == nil && s.Group == nil })
	if len(found) == 0 && field.optional && !unsure {
		return
	}
	s.bound[field.Name] = nil
	switch {
	case len(found) == 1:
		s.bound[field.Name] = &found[0]
		s.noteRead(findStep(at.earlier, found[0].id), found[0].name)
	case len(found) > 1 && within != at.recipe:
		c.report(s.node.Pos, "%s takes `%s`, and both %s and %s are one; give the recipe a param of the type %s "+
			"to pass on under `with`", s.Stage.Name, field.Name, found[0], found[1], field.handleName())
	case len(found) > 1:
		first, second := found[0].seenFrom(within), found[1].seenFrom(within)
		c.report(s.node.Pos, "%s takes `%s`, and both %s and %s are one; choose under `with`, as in %s: ${{ %s }}",
			s.Stage.Name, field.Name, first, second, field.Name, first)
	case !unsure && s.node.Get(field.Name) == nil:
		c.report(s.node.Pos, "%s takes `%s`, which no earlier stage gives; %s",
			s.Stage.Name, field.Name, c.howToGet(field))
	}
}

// nearestOutputs lists the earlier outputs of a type in the nearest recipe that has any, or else in the whole plan.
func nearestOutputs(t reflect.Type, at *surroundings) (found []outputRef, within *recipe) {
	for within = at.recipe; ; within = within.use.recipe {
		for _, earlier := range at.earlier {
			for _, out := range earlier.Outputs {
				if out.typ.AssignableTo(t) && earlier.seenFrom(within) != nil {
					found = append(found, outputRef{earlier.ID, out.Name})
				}
			}
		}
		if len(found) > 0 || within == nil {
			return found, within
		}
	}
}

func (c *compiler) howToGet(field Field) string {
	var givers []string
	for _, stage := range c.stages {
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

func (c *compiler) declare(s *Step, node *source.Node) {
	if node.Kind != source.Map {
		c.report(node.Pos, "outputs are declared as a map from names to types, such as {count: int}")
	}
	s.declared = map[string]reflect.Type{}
	for _, entry := range node.Entries {
		c.checkName(entry.Pos, "the output name", entry.Key)
		if _, taken := findField(s.Outputs, entry.Key); taken {
			c.report(entry.Pos, "%s already gives %q; choose another name", s.Stage.Name, entry.Key)
		}
		if s.declared[entry.Key] = c.typeNamed(entry.Value, nil); s.declared[entry.Key] == nil {
			s.declared[entry.Key] = reflect.TypeFor[any]()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.declared)) {
		s.Outputs = append(s.Outputs, Field{Name: name, typ: s.declared[name]})
	}
}
