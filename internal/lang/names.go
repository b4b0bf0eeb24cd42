package lang

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/plain"
)

// surroundings is what an expression can see from where it stands in a plan.
type surroundings struct {
	earlier []*Step
	own     *Step
	// recipe is the one whose file the expression is in.
	recipe *recipe
	// group is set for the stages inside one.
	group       *Group
	seesOutputs bool
	// loose is set under the keys that a resumed run may change.
	loose bool
	// inHostCommand is set under an input that is a Program.
	inHostCommand bool
}

func (s *surroundings) under(loose bool) *surroundings {
	inner := *s
	inner.loose = loose
	return &inner
}

// names gives the expressions at a setting their meaning, with the variables that a stage adds.
func (c *compiler) names(at *surroundings, vars Vars) formula.Scope {
	files := c.plan.files
	if at.loose {
		files = c.plan.looseFiles
	}
	scope := formula.Scope{Files: files, Dir: at.own.Dir, PlanDir: c.plan.Dir}
	scope.Resolve = func(path []string) (int, reflect.Type, error) {
		if value, ok := vars[path[0]]; ok {
			return 1, reflect.TypeOf(value), nil
		}
		switch root := path[0]; {
		case root == "params":
			return c.resolveParam(at, path)
		case root == "stages":
			return c.resolveStage(at, path)
		case root == "outputs" && at.seesOutputs:
			return resolveOutput(at.own, at.own, path, 1)
		case root == "outputs":
			return 0, nil, errors.New("only `expect` reads `outputs`; read an earlier stage's as stages.ID.OUTPUT")
		case root == stageDirName && at.inHostCommand:
			return 1, reflect.TypeFor[string](), nil
		case root == stageDirName:
			return 0, nil, errors.New("only the arguments of a host command, in `run`, can read `stage_dir`")
		case root == "matrix" || root == "slot" || root == "repeat":
			at.own.readsSlot.CompareAndSwap(false, root == "slot")
			return resolveJob(at.group, path)
		}
		return 0, nil, c.unknownName(at, vars, path[0])
	}
	return scope
}

func (c *compiler) unknownName(at *surroundings, vars Vars, name string) error {
	if _, isOutput := findField(at.own.Outputs, name); isOutput && at.seesOutputs {
		return fmt.Errorf("there is no name %q here; write outputs.%s", name, name)
	} else if c.plan.paramsOf(at.recipe)[name] != nil {
		return fmt.Errorf("there is no name %q here; write params.%s", name, name)
	} else if at.group != nil && slices.Contains(at.group.keys, name) {
		return fmt.Errorf("there is no name %q here; write matrix.%s", name, name)
	}
	roots := append(slices.Sorted(maps.Keys(vars)), "params", "stages")
	if at.seesOutputs {
		roots = append(roots, "outputs")
	}
	if at.group != nil {
		roots = append(roots, "matrix", "repeat", "slot")
	}
	if plain.Nearest(name, roots) == "" {
		return fmt.Errorf("there is no name %q here; put text in quotes, or start from %s", name, plain.List(roots))
	}
	return fmt.Errorf("there is no name %q here; %s", name, plain.Suggest(name, roots))
}

func (c *compiler) resolveParam(at *surroundings, path []string) (int, reflect.Type, error) {
	if len(path) < 2 {
		return 0, nil, errors.New("name one param, as in params.NAME")
	}
	params, owner := c.plan.paramsOf(at.recipe), "plan"
	if at.recipe != nil {
		owner = "recipe"
	}
	p := params[path[1]]
	if p == nil {
		return 1, nil, fmt.Errorf("the %s has no param %q; %s",
			owner, path[1], plain.Suggest(path[1], slices.Sorted(maps.Keys(params))))
	}
	if p.given != nil {
		at.own.readsSlot.CompareAndSwap(false, p.given.holder.ReadsSlot())
		at.own.inheritReads(p.given.holder)
	}
	if !at.loose && !p.pinned.Swap(true) && p.given != nil {
		p.given.pin()
	}
	if p.mayBeNil {
		return 2, nil, nil
	}
	return 2, p.typ, nil
}

func resolveJob(g *Group, path []string) (int, reflect.Type, error) {
	switch root := path[0]; {
	case g == nil:
		return 0, nil, fmt.Errorf("only the stages inside a group can read `%s`", root)
	case root == "repeat":
		return 1, reflect.TypeFor[int](), nil
	case root == "slot" && g.slots == nil:
		return 0, nil, errors.New("this group has no `slots` to read from; add them")
	case root == "matrix" && len(g.keys) == 0:
		return 0, nil, errors.New("this group has no `matrix` to read from; add one")
	case root == "matrix" && len(path) > 1 && !slices.Contains(g.keys, path[1]):
		return 1, nil, fmt.Errorf("the matrix has no key %q; %s", path[1], plain.Suggest(path[1], g.keys))
	}
	return 1, reflect.TypeFor[map[string]any](), nil
}
