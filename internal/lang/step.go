package lang

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

// Step is an item of a plan's `stages`: a use of a stage, or a group.
type Step struct {
	ID   string
	node *source.Node
	// Stage is nil for a group, and for a step that names no stage.
	Stage  *Signature
	Group  *Group
	Always bool
	// readsSlot says that an expression of the step reads `slot`.
	readsSlot atomic.Bool

	condition *condition
	expects   []*condition
	// templates and conditions hold what is compiled of the scalars under the step.
	templates  map[*source.Node]*template
	conditions map[*source.Node]*condition
	// bound names the output behind each handle input that the plan left out; nil if there is none to be had.
	bound    map[string]*outputRef
	declared map[string]reflect.Type
	// Outputs are the stage's and the declared ones.
	Outputs []Field
}

// outputRef is one output of an earlier step.
type outputRef struct{ id, name string }

func (o outputRef) String() string { return "stages." + o.id + "." + o.name }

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
func (c *compiler) steps(list *source.Node, outer *surroundings) []*Step {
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
		s := &Step{ID: idOf(node), node: node, templates: map[*source.Node]*template{},
			conditions: map[*source.Node]*condition{}}
		at := within
		at.own = s
		c.checkID(s, &at)
		if node.Get("uses") == nil && (node.Get("stages") != nil || node.Get("matrix") != nil) {
			c.groupStep(s, &at)
		} else {
			c.stageStep(s, &at)
		}
		if test := node.Get("if"); test != nil {
			s.condition = c.checkedCondition(test, &at)
		}
		within.earlier = append(within.earlier, s)
	}
	return within.earlier[len(outer.earlier):]
}

func (c *compiler) checkID(s *Step, at *surroundings) {
	place := s.node.Pos
	if id := s.node.Get("id"); id != nil {
		place = id.Pos
		c.checkName(place, "the id", s.ID)
	}
	// Ids name folders, and some file systems ignore case.
	sameID := func(other *Step) bool { return strings.EqualFold(other.ID, s.ID) }
	if i := slices.IndexFunc(at.earlier, sameID); i >= 0 && s.ID != "" {
		c.report(place, "the stage on line %d already has the id %q; give one of them another `id`",
			at.earlier[i].node.Line, at.earlier[i].ID)
	} else if reservedName(s.ID) {
		c.report(place, "%s is the name of a file in every run folder; choose another id", s.ID)
	}
}

// stageStep compiles a step that uses a stage.
func (c *compiler) stageStep(s *Step, at *surroundings) {
	if uses := s.node.Get("uses"); uses != nil {
		if s.Stage = c.stages.Find(uses.Text); s.Stage == nil {
			c.report(uses.Pos, "there is no stage %q; %s", uses.Text, plain.Suggest(uses.Text, c.stages.Names()))
		}
	} else if !misspelt(s.node, "uses", stepKeys) {
		c.report(s.node.Pos, "a stage needs `uses`, the name of what it runs; `cuaplan stages` lists them")
	}
	c.knownKeys(s.node, "a stage", stepKeys, func(key string) string {
		switch {
		case s.Stage != nil && slices.Contains(fieldNames(s.Stage.Inputs), key):
			return "put this under `with`"
		case key == "name":
			return "call it by `id`"
		case slices.Contains(groupKeys, key):
			return "that belongs to a group, which has `stages` in place of `uses`"
		}
		return ""
	})
	if always := s.node.Get("always"); always != nil {
		s.Always, _ = c.convert("", "always", reflect.TypeFor[bool](), always).(bool)
	}
	c.templates(s.node.Get("timeout"), at)
	if s.Stage == nil {
		c.templates(s.node.Get("with"), at)
		return
	}
	s.Outputs = slices.DeleteFunc(slices.Clone(s.Stage.Outputs), func(f Field) bool { return f.typ == extraType })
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
