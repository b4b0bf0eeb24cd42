package lang

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/source"
)

// isRule says that the step is given a handle to judge, as a command is given a check's rows.
func (s *Step) isRule() bool {
	return slices.ContainsFunc(s.Stage.Inputs, func(input Field) bool {
		return input.typ == valueType && s.namesHandle(s.node.Get("with").Get(input.Name))
	})
}

// namesHandle says that one of the step's values names a handle, at any depth or through a recipe's param.
func (s *Step) namesHandle(node *source.Node) bool {
	if node == nil {
		return false
	} else if t := s.templates[node]; t != nil {
		return slices.ContainsFunc(t.expressions, (*expression).namesHandle)
	}
	return slices.ContainsFunc(node.Items, s.namesHandle) ||
		slices.ContainsFunc(node.Entries, func(entry source.Entry) bool { return s.namesHandle(entry.Value) })
}

func (e *expression) namesHandle() bool {
	return e.Formula != nil && slices.ContainsFunc(e.Refs, func(ref *formula.Ref) bool {
		if ref.Type != nil && ref.Type.Implements(handleType) {
			return true
		} else if e.recipe == nil || ref.Path[0] != "params" {
			return false
		}
		given := e.recipe.params[ref.Path[1]].given
		return given != nil && given.holder.namesHandle(given.node)
	})
}
