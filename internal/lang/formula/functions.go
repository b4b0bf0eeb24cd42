package formula

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/vm/runtime"
)

// uniq takes the place of expr's, to which records from two lines would never be equal.
func uniq(args ...any) (any, error) {
	list, isList := Plain(args[0]).([]any)
	if !isList {
		return nil, fmt.Errorf("uniq() needs a list, and this is %s", Describe(Plain(args[0])))
	}
	kept, seen := []any{}, []any{}
	for _, item := range list {
		bare := Bare(item)
		if !slices.ContainsFunc(seen, func(earlier any) bool { return runtime.Equal(earlier, bare) }) {
			kept, seen = append(kept, item), append(seen, bare)
		}
	}
	return kept, nil
}

// walkers take the place of expr's functions of these names, which go through a map in a random order.
var walkers = map[string]func(key string, value any) any{
	"keys":    func(key string, _ any) any { return key },
	"values":  func(_ string, value any) any { return value },
	"toPairs": func(key string, value any) any { return []any{key, value} },
}

func walk(name string) func(args ...any) (any, error) {
	return func(args ...any) (any, error) {
		fields, isMap := Plain(args[0]).(map[string]any)
		if !isMap {
			return nil, fmt.Errorf("%s() needs a map, and this is %s; a file that holds one map is load(PATH)[0]",
				name, Describe(Plain(args[0])))
		}
		items := []any{}
		for _, key := range FieldNames(fields) {
			items = append(items, walkers[name](key, fields[key]))
		}
		return items, nil
	}
}
