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
	// group is set for the stages inside one.
	group       *Group
	seesOutputs bool
	// loose is set under the keys that a resumed run may change.
	loose bool
	// inHostCommand is set under an input that is a Program.
	inHostCommand bool
}

// LooseKeys are left out of a plan's fingerprint: they say where and how far a plan runs, not what it does.
var LooseKeys = []string{
	"slots", "local_slots", "max_errors", "attempts", "max_cost_usd", "calls_per_minute", "patience",
}

func (s *surroundings) under(key string) *surroundings {
	inner := *s
	inner.loose = slices.Contains(LooseKeys, key)
	return &inner
}

// names gives the expressions at a setting their meaning, with the variables that a stage adds.
func (c *compiler) names(at *surroundings, vars Vars) formula.Scope {
	files := c.plan.files
	if at.loose {
		files = c.plan.looseFiles
	}
	return formula.Scope{Files: files, Resolve: func(path []string) (int, reflect.Type, error) {
		if value, ok := vars[path[0]]; ok {
			return 1, reflect.TypeOf(value), nil
		}
		switch root := path[0]; {
		case root == "params":
			return c.resolveParam(at, path)
		case root == "stages":
			return c.resolveStage(at, path)
		case root == "outputs" && at.seesOutputs:
			return resolveOutput(at.own, path, 1)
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
	}}
}

func (c *compiler) unknownName(at *surroundings, vars Vars, name string) error {
	if _, isOutput := findField(at.own.Outputs, name); isOutput && at.seesOutputs {
		return fmt.Errorf("there is no name %q here; write outputs.%s", name, name)
	} else if c.plan.params[name] != nil {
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
	p := c.plan.params[path[1]]
	if p == nil {
		return 1, nil, fmt.Errorf("the plan has no param %q; %s",
			path[1], plain.Suggest(path[1], slices.Sorted(maps.Keys(c.plan.params))))
	}
	if !at.loose {
		p.pinned.Store(true)
	}
	return 2, p.typ, nil
}

func (c *compiler) resolveStage(at *surroundings, path []string) (int, reflect.Type, error) {
	if len(path) < 2 {
		return 0, nil, errors.New("name one output, as in stages.ID.OUTPUT")
	}
	id := path[1]
	if s := findStep(at.earlier, id); s != nil {
		return resolveOutput(s, path, 2)
	}
	switch node := c.ids[id]; {
	case id == at.own.ID:
		return 1, nil, fmt.Errorf("%s is this stage itself; its `expect` reads its outputs as outputs.NAME", id)
	case node != nil && node.Line >= at.own.node.Line:
		return 1, nil, fmt.Errorf("the stage %s runs later (line %d), and a stage reads only those before it; "+
			"move one of them", id, node.Line)
	case node != nil:
		return 1, nil, fmt.Errorf("the stage %s is inside a group (line %d), and outputs do not leave a group; "+
			"move this stage into it", id, node.Line)
	}
	ids := make([]string, len(at.earlier))
	for i, s := range at.earlier {
		ids[i] = s.ID
	}
	return 1, nil, fmt.Errorf("no earlier stage has the id %q; %s", id, plain.Suggest(id, ids))
}

// resolveOutput resolves the output of s that path names at index.
func resolveOutput(s *Step, path []string, index int) (int, reflect.Type, error) {
	switch {
	case s.Group != nil:
		return index - 1, nil, fmt.Errorf("%s is a group, and outputs do not leave a group; move this stage into it",
			s.ID)
	case len(path) <= index:
		return index - 1, nil, fmt.Errorf("name one output of %s: %s", s.ID, plain.List(fieldNames(s.Outputs)))
	case s.Stage == nil:
		return index + 1, nil, nil // reported where the stage is named
	}
	field, found := findField(s.Outputs, path[index])
	if !found {
		return index, nil, fmt.Errorf("%s has no output %q; %s",
			s.ID, path[index], plain.Suggest(path[index], fieldNames(s.Outputs)))
	}
	return index + 1, field.typ, nil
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
