package plan

import (
	"errors"
	"reflect"
	"strings"

	"github.com/cuaplan/cuaplan/pkg/plan/internal/formula"
)

// HoldsAlone evaluates a condition outside any run, within the usual limits. It judges none that needs more than vars.
func HoldsAlone(condition string, vars Vars) (holds, judged bool) {
	if parts, _ := formula.Split(strings.TrimSpace(condition)); formula.Holds(condition) && len(parts) == 1 {
		condition = parts[0].Text
	}
	// Without Files, glob() and load() fail.
	compiled, mistakes := formula.Compile(condition, formula.Scope{Resolve: func(path []string) (int, reflect.Type, error) {
		if value, isVar := vars[path[0]]; isVar {
			return 1, reflect.TypeOf(value), nil
		}
		return 0, nil, errors.New("it is a value of the plan")
	}})
	if mistakes != nil {
		return false, false
	}
	values := make([]any, len(compiled.Refs))
	for i, ref := range compiled.Refs {
		var err error
		if values[i], err = ref.Follow(vars[ref.Head[0]]); err != nil {
			return false, false
		}
	}
	value, _ := compiled.Eval(values)
	holds, judged = value.(bool)
	return holds, judged
}
