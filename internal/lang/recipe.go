package lang

import (
	"errors"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/source"
)

// Limits of a plan's recipes. A file's bytes count once for each use.
const (
	maxRecipeDepth = 8
	maxRecipeBytes = 8 << 20
)

var useKeys = []string{"uses", "id", "with", "if", "always"}

// recipe is one use of a recipe's file. Its stages become steps of the list that used it, named ID.STAGE.
// A nil *recipe stands for the plan's own file.
type recipe struct {
	// use stands for the item with `uses`: it has the recipe's full id, its `if`, and the recipe around it.
	use *Step
	// path is the file's, relative to the plan's folder, and dir the file's folder, absolute.
	path, dir string
	params    map[string]*param
	stages    *source.Node
	// ids is the compiler's ids, for this file.
	ids map[string]*source.Node
	// first is the step before which the rehearsal checks the params.
	first *Step
}

// qualify gives the full id of what the recipe's file calls id.
func (r *recipe) qualify(id string) string {
	if r == nil {
		return id
	}
	return r.use.ID + "." + id
}

func (p *Plan) dirOf(r *recipe) string {
	if r == nil {
		return p.Dir
	}
	return r.dir
}

// seenFrom gives the item of r's file that is the step or holds it, or nil if the step is outside r.
func (s *Step) seenFrom(r *recipe) *Step {
	for s.recipe != r {
		if s.recipe == nil {
			return nil
		}
		s = s.recipe.use
	}
	return s
}

// recipes lists those that the step is in, from the outermost.
func (s *Step) recipes() []*recipe {
	if s.recipe == nil {
		return nil
	}
	return append(s.recipe.use.recipes(), s.recipe)
}

// namesRecipe tells a file from the name of a stage.
func namesRecipe(uses *source.Node) bool {
	if uses == nil {
		return false
	}
	extension := strings.ToLower(filepath.Ext(uses.Text))
	return extension == ".yaml" || extension == ".yml" || strings.HasPrefix(uses.Text, ".")
}

// recipeSteps compiles an item that uses a recipe. If it cannot, the item itself stands in, as an unknown stage does.
func (c *compiler) recipeSteps(use *Step, at *surroundings) []*Step {
	c.knownKeys(use.node, "the use of a recipe", useKeys, func(key string) string {
		if slices.Contains(stepKeys, key) {
			return "put this on one of the recipe's stages"
		}
		return ""
	})
	if always := use.node.Get("always"); always != nil {
		use.Always, _ = c.convert("", "always", reflect.TypeFor[bool](), always).(bool)
	}
	r, root := c.openRecipe(use)
	if root == nil {
		c.templates(use.node.Get("with"), at)
		return []*Step{use}
	}
	c.recipeParams(r, root.Get("params"), at)
	if r.stages = c.stagesOf(root, "recipe", r.ids); r.stages == nil {
		return []*Step{use}
	}
	inside := *at
	inside.recipe = r
	steps := c.steps(r.stages, &inside)
	if len(steps) > 0 {
		r.first = steps[0]
	}
	c.plan.recipes[use.node] = r
	return steps
}

// openRecipe reads a recipe's file through the plan's folder, which records it. The tree is nil after a mistake.
func (c *compiler) openRecipe(use *Step) (*recipe, *source.Node) {
	uses := use.node.Get("uses")
	file := absolutePath(use.Dir, uses.Text)
	r := &recipe{use: use, dir: filepath.Dir(file), params: map[string]*param{}, ids: map[string]*source.Node{}}
	r.path, _ = filepath.Rel(c.plan.Dir, file) // without a folder, the file is not on record either
	if !isPlainText(uses) {
		c.report(uses.Pos, "`uses` cannot hold an expression; use each recipe under an `if`")
		return nil, nil
	} else if c.oversize || !c.mayNest(r) {
		return nil, nil
	}
	text, err := c.plan.folder.Read(r.path, MaxPlanBytes)
	if errors.Is(err, fs.ErrNotExist) {
		c.report(uses.Pos, "there is no recipe %s; its path is relative to the file that uses it", uses.Text)
		return nil, nil
	} else if err != nil {
		c.report(uses.Pos, "cannot read the recipe %s: %s", uses.Text, err)
		return nil, nil
	}
	if c.recipeBytes += len(text); c.recipeBytes > maxRecipeBytes {
		c.oversize = true
		c.report(uses.Pos, "with this one the plan's recipes pass the limit of %d MiB; "+
			"put the data in a file to load()", maxRecipeBytes>>20)
		return nil, nil
	}
	parsed := source.NewFile(absolutePath(filepath.Dir(uses.File.Name), uses.Text), text)
	parsed.UsedAt = uses.Pos
	root, problems := parsed.Parse()
	c.problems = append(c.problems, problems...)
	if root != nil && root.Kind != source.Map {
		c.report(root.Pos, "a recipe is a map with a list of `stages`, and may have `params`")
		return nil, nil
	}
	return r, root
}

// mayNest refuses a recipe that is inside itself, or too deep inside others.
func (c *compiler) mayNest(r *recipe) bool {
	chain := []string{filepath.Base(c.plan.recording.Path)}
	for _, outer := range r.use.recipes() {
		chain = append(chain, outer.path)
	}
	at, shown := r.use.node.Get("uses").Pos, strings.Join(append(slices.Clip(chain), r.path), " > ")
	switch {
	case slices.Contains(chain, r.path):
		c.report(at, "a recipe cannot use itself, and this one would: %s", shown)
	case len(chain) > maxRecipeDepth:
		c.oversize = true
		c.report(at, "recipes are nested more than %d deep, which is the limit: %s", maxRecipeDepth, shown)
	default:
		return true
	}
	return false
}
