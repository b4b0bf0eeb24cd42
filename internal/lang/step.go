package lang

import (
	"cmp"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

// Step is an item of a plan's `stages`: a use of a stage, or a group.
type Step struct {
	// ID starts with those of the recipes that the step is in, as in desktop.reset.
	ID string
	// Dir is the folder of the step's file, absolute. Its paths and host commands start there.
	Dir  string
	node *source.Node
	// recipe is the one whose file has the step.
	recipe *recipe
	// Stage is nil for a group, and for a step that names no stage.
	Stage  *Signature
	Group  *Group
	Always bool
	// readsSlot says that an expression of the step reads `slot`.
	readsSlot atomic.Bool
	// readsPrivate says that one reads a private output, and takes has a takenHandle for each handle that it is given.
	readsPrivate atomic.Bool
	takes        sync.Map
	// earlier are the steps that it can read.
	earlier []*Step

	// ifs has the `if` of each recipe around the step, and then its own.
	ifs     []*condition
	expects []*condition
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

// seenFrom is the output as the file of r names it.
func (o outputRef) seenFrom(r *recipe) outputRef {
	return outputRef{strings.TrimPrefix(o.id, r.qualify("")), o.name}
}

var stepKeys = []string{"uses", "id", "with", "if", "expect", "timeout", "always"}

func idOf(node *source.Node) string {
	if id := node.Get("id"); id != nil {
		return id.Text
	} else if uses := node.Get("uses"); namesRecipe(uses) {
		return strings.ReplaceAll(strings.TrimSuffix(filepath.Base(uses.Text), filepath.Ext(uses.Text)), "-", "_")
	} else if uses != nil {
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
		at := within
		at.own = c.newStep(node, at.recipe)
		within.earlier = append(within.earlier, c.item(at.own, &at)...)
	}
	return within.earlier[len(outer.earlier):]
}

// newStep gives a step of r's file what it inherits from the use of r.
func (c *compiler) newStep(node *source.Node, r *recipe) *Step {
	s := &Step{
		ID: r.qualify(idOf(node)), Dir: c.plan.dirOf(r), node: node, recipe: r,
		templates: map[*source.Node]*template{}, conditions: map[*source.Node]*condition{},
	}
	if r != nil {
		s.Always, s.ifs = r.use.Always, slices.Clip(r.use.ifs)
		s.readsSlot.Store(r.use.ReadsSlot())
	}
	return s
}

// item compiles an item of `stages`, which gives several steps if it uses a recipe.
func (c *compiler) item(s *Step, at *surroundings) []*Step {
	c.checkID(s, at)
	s.earlier = at.earlier
	uses := s.node.Get("uses")
	isRecipe := namesRecipe(uses) && c.stages.Find(uses.Text) == nil
	switch {
	case uses == nil && (s.node.Get("stages") != nil || s.node.Get("matrix") != nil):
		c.groupStep(s, at)
	case !isRecipe:
		c.stageStep(s, at)
	}
	if test := s.node.Get("if"); test != nil {
		s.ifs = append(s.ifs, c.checkedCondition(test, at))
	}
	if isRecipe {
		return c.recipeSteps(s, at)
	}
	return []*Step{s}
}

// recordEndings are those of a run's own files. As the id of a recipe's stage, one could give a folder such a name.
var recordEndings = []string{"json", "jsonl", "yaml", "sig"}

func (c *compiler) checkID(s *Step, at *surroundings) {
	place, own := s.node.Pos, idOf(s.node)
	if id := s.node.Get("id"); id != nil {
		place = id.Pos
		c.checkName(place, "the id", own)
	} else if uses := s.node.Get("uses"); namesRecipe(uses) && isPlainText(uses) && !identifier.MatchString(own) {
		c.report(place, "the name of this recipe's file cannot be its id; give it an `id`")
	}
	for _, earlier := range at.earlier {
		// Ids name folders, and some file systems ignore case.
		if other := earlier.seenFrom(s.recipe); other != nil && own != "" && strings.EqualFold(other.ID, s.ID) {
			c.report(place, "the stage on line %d already has the id %q; give one of them another `id`",
				other.node.Line, idOf(other.node))
			return
		}
	}
	if reservedName(s.ID) {
		c.report(place, "%s is the name of a file in every run folder; choose another id", s.ID)
	} else if s.recipe != nil && slices.Contains(recordEndings, strings.ToLower(own)) {
		c.report(place, "the folder %s would be named as a run's own files are; choose another id", s.ID)
	}
}

// stageStep compiles a step that uses a stage.
func (c *compiler) stageStep(s *Step, at *surroundings) {
	if uses := s.node.Get("uses"); uses != nil {
		if s.Stage = c.stages.Find(uses.Text); s.Stage == nil && !c.plan.folder.Replayed() {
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
		if !c.plan.folder.Replayed() { // else its inputs may hold names that only the stage knows
			c.templates(s.node.Get("with"), at)
		}
		return
	}
	s.Outputs = slices.DeleteFunc(slices.Clone(s.Stage.Outputs), func(f Field) bool { return f.typ == extraType })
	c.plan.signatures[s.node] = s.Stage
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
