package formula

import (
	"github.com/expr-lang/expr/ast"

	"github.com/cuaplan/cuaplan/internal/source"
)

// Bare returns a value without what is known of its source: numbers lose their spelling, and records their origin.
func Bare(value any) any {
	return rebuild(value, func(number source.Spelled) any { return number.Value })
}

// AsWritten returns a value as its file has it: records lose their origin, and numbers keep their spelling.
func AsWritten(value any) any {
	return rebuild(value, func(number source.Spelled) any { return number })
}

func rebuild(value any, number func(source.Spelled) any) any {
	switch value := value.(type) {
	case source.Spelled:
		return number(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = rebuild(item, number)
		}
		return items
	case map[string]any:
		entries := make(map[string]any, len(value))
		for key, entry := range source.Fields(value) {
			entries[key] = rebuild(entry, number)
		}
		return entries
	case map[any]any, map[any][]any: // from fromPairs() and groupBy()
		return rebuild(Plain(value), number)
	}
	return value
}

// outside is Bare for what does not look into a value.
func outside(value any) any {
	switch value := value.(type) {
	case source.Spelled:
		return value.Value
	case map[string]any:
		return source.Fields(value)
	}
	return value
}

// unwrapOperands keeps spellings and origins from the operators and functions that compute with a value.
// Those that only pass it on, such as ??, filter() and first(), pass them on too.
func unwrapOperands(node ast.Node) {
	through := func(guard string, places ...*ast.Node) {
		for _, place := range places {
			if predicate, ok := (*place).(*ast.PredicateNode); ok {
				place = &predicate.Node
			}
			if _, isText := (*place).(*ast.StringNode); *place != nil && !isText {
				*place = call(guard, *place)
			}
		}
	}
	switch node := node.(type) {
	case *ast.UnaryNode:
		through("$outside", &node.Node)
	case *ast.MemberNode:
		through("$outside", &node.Property)
	case *ast.SliceNode:
		through("$outside", &node.From, &node.To)
	case *ast.BinaryNode:
		if node.Operator != "??" {
			through("$outside", &node.Left, &node.Right)
		}
	case *ast.BuiltinNode:
		for i := range node.Arguments {
			if guard := argumentGuard(node, i); guard != "" {
				through(guard, &node.Arguments[i])
			}
		}
	}
}

func argumentGuard(function *ast.BuiltinNode, index int) string {
	switch function.Name {
	case "string", "toJSON":
		return "$written"
	case "max", "min", "sum", "mean", "median", "sort":
		return "$numbers"
	case "map", "reduce", "concat", "uniq":
		return ""
	case "get":
		if index == 0 {
			return ""
		}
	}
	return "$outside"
}

// numbers is outside for the items of a list.
func numbers(value any) any {
	list, isList := value.([]any)
	if number, isSpelled := value.(source.Spelled); isSpelled {
		return number.Value
	} else if !isList {
		return value
	}
	items := make([]any, len(list))
	for i, item := range list {
		items[i] = numbers(item)
	}
	return items
}
