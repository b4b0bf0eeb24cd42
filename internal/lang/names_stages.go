package lang

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// resolveStage resolves stages.ID.OUTPUT, where the id of a recipe is followed by that of one of its stages.
func (c *compiler) resolveStage(at *surroundings, path []string) (int, reflect.Type, error) {
	if len(path) < 2 {
		return 0, nil, errors.New("name one output, as in stages.ID.OUTPUT")
	}
	for n := 1; ; n++ {
		id := at.recipe.qualify(strings.Join(path[1:n+1], "."))
		if s := findStep(at.earlier, id); s != nil {
			return resolveOutput(at.own, s, path, n+1)
		}
		inner := idsAfter(id+".", at.earlier)
		switch {
		case len(inner) == 0 && n == 1:
			return 1, nil, c.noEarlierStage(at, path[1])
		case len(inner) == 0:
			known := idsAfter(strings.TrimSuffix(id, path[n]), at.earlier)
			return n, nil, fmt.Errorf("the recipe %s has no stage %q; %s",
				path[n-1], path[n], plain.Suggest(path[n], known))
		case n+1 == len(path):
			return n, nil, fmt.Errorf("%s is a recipe; name one of its stages and then an output: %s",
				path[n], plain.List(inner))
		}
	}
}

// idsAfter lists, for the steps whose ids start with prefix, the next name in each.
func idsAfter(prefix string, steps []*Step) (ids []string) {
	for _, s := range steps {
		if rest, has := strings.CutPrefix(s.ID, prefix); has {
			id, _, _ := strings.Cut(rest, ".")
			ids = append(ids, id)
		}
	}
	return slices.Compact(ids)
}

func (c *compiler) noEarlierStage(at *surroundings, id string) error {
	ids := c.ids
	if at.recipe != nil {
		ids = at.recipe.ids
	}
	switch node := ids[id]; {
	case at.recipe.qualify(id) == at.own.ID:
		return fmt.Errorf("%s is this stage itself; its `expect` reads its outputs as outputs.NAME", id)
	case node != nil && node.Line >= at.own.node.Line:
		return fmt.Errorf("the stage %s runs later (line %d), and a stage reads only those before it; "+
			"move one of them", id, node.Line)
	case node != nil:
		return fmt.Errorf("the stage %s is inside a group (line %d), and outputs do not leave a group; "+
			"move this stage into it", id, node.Line)
	case at.recipe != nil && c.ids[id] != nil:
		return fmt.Errorf("the stage %s is the plan's, and a recipe reads only its own; pass the output as a param", id)
	}
	return fmt.Errorf("no earlier stage has the id %q; %s",
		id, plain.Suggest(id, idsAfter(at.recipe.qualify(""), at.earlier)))
}

// resolveOutput resolves the output of s that path names at index.
func resolveOutput(reader, s *Step, path []string, index int) (int, reflect.Type, error) {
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
	reader.noteRead(s, field.Name)
	return index + 1, field.typ, nil
}
