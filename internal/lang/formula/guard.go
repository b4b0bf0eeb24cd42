package formula

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker/nature"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm/runtime"

	"github.com/cuaplan/cuaplan/internal/source"
)

// Limits of one evaluation. A unit is a step of a loop, or a value or 16 bytes of text that it builds.
const (
	maxWork = 5_000_000
	maxTime = 5 * time.Second
)

const meterName = "$meter"

var errTooMuchWork = fmt.Errorf("the expression passes the limit of %d steps or %s; prepare the data in a file instead",
	maxWork, maxTime)

// meter is used by value, since expr follows pointers.
type meter struct {
	work     *int
	deadline time.Time
}

func newMeter() meter { return meter{new(int), time.Now().Add(maxTime)} }

func (m meter) spend(units int) error {
	if *m.work += units; *m.work > maxWork || time.Now().After(m.deadline) {
		return errTooMuchWork
	}
	return nil
}

// weight counts a value's units, and gives up past limit.
func weight(value any, limit int) int {
	total := 1
	switch value := Plain(value).(type) {
	case string:
		total += len(value) / 16
	case []any:
		for i := 0; i < len(value) && total <= limit; i++ {
			total += weight(value[i], limit-total)
		}
	case map[string]any:
		for _, entry := range source.Fields(value) {
			if total += weight(entry, limit-total); total > limit {
				break
			}
		}
	}
	return total
}

var guards = map[string]func(args ...any) (any, error){
	"$weigh":   func(args ...any) (any, error) { return args[1], args[0].(meter).spend(weight(args[1], maxWork)) },
	"$numbers": func(args ...any) (any, error) { return numbers(args[0]), nil },
	"$written": func(args ...any) (any, error) { return AsWritten(args[0]), nil },
	"$outside": func(args ...any) (any, error) { return outside(args[0]), nil },
	"$uniq":    uniq,
	"$read": func(args ...any) (any, error) {
		if hole, missing := args[0].(Hole); missing {
			return nil, hole
		}
		return args[0], nil
	},
	"$square": func(args ...any) (any, error) {
		size := weight(args[1], maxWork)
		return args[1], args[0].(meter).spend(size * size / 64)
	},
	"$field": func(args ...any) (any, error) {
		name, named := args[1].(string)
		if !named {
			return runtime.Fetch(args[0], args[1]), nil
		}
		if value, found := member(args[0], name); found {
			return value, nil
		}
		return nil, noField("a value", Plain(args[0]), name)
	},
	"$equal": func(args ...any) (any, error) {
		if !comparableKinds(args[0], args[1]) {
			return nil, errors.New("it compares " + Describe(Plain(args[0])) + " with " +
				Describe(Plain(args[1])) + ", which are never equal")
		}
		return runtime.Equal(Bare(args[0]), Bare(args[1])), nil
	},
	"$in": func(args ...any) (any, error) {
		switch among := Plain(args[1]).(type) {
		case []any:
			args = []any{Bare(args[0]), Bare(among)}
			couldMatch := func(item any) bool { return comparableKinds(args[0], outside(item)) }
			if len(among) > 0 && !slices.ContainsFunc(among, couldMatch) {
				return nil, fmt.Errorf("it looks for %s in a list of which each is %s, and so can never find it; "+
					"convert it, as with string()", Describe(Plain(args[0])), Describe(among[0]))
			}
		case map[string]any:
			if _, text := args[0].(string); !text {
				return nil, errors.New("the keys of a map are text, and this is " + Describe(Plain(args[0])))
			}
		default:
			return nil, errors.New("`in` looks in a list or a map, and this is " + Describe(among) +
				"; for text use contains, and for what may be empty ?? []")
		}
		return runtime.In(args[0], args[1]), nil
	},
	"$text": func(args ...any) (any, error) {
		if _, text := args[0].(string); !text {
			return nil, errors.New("it needs text, and this is " + Describe(Plain(args[0])) +
				`; for a list use in, and for what may be empty ?? ""`)
		}
		return args[0], nil
	},
}

// comparableKinds says whether two values could be equal. Anything may be compared with nil.
func comparableKinds(a, b any) bool {
	kind := func(value any) reflect.Type {
		if _, whole := value.(int); whole {
			return reflect.TypeFor[float64]()
		}
		return reflect.TypeOf(value)
	}
	return a == nil || b == nil || kind(Plain(a)) == kind(Plain(b))
}

// guard rewrites a checked tree so that what expr lets pass at run time is an error: an absent
// field, a comparison or search that could never hold, and work without end.
func guard(tree *parser.Tree, config *conf.Config) {
	for name, function := range guards {
		expr.Function(name, function)(config)
	}
	lenient := lenientMembers(tree)
	metered := func(name string, args ...ast.Node) ast.Node {
		return call(name, append([]ast.Node{&ast.IdentifierNode{Value: meterName}}, args...)...)
	}
	ast.Walk(&tree.Node, visitor(func(place *ast.Node) {
		// A value that may be null has its element's type, so the compiler must not rely on types.
		(*place).SetNature(nature.Nature{})
		unwrapOperands(*place)
		switch node := (*place).(type) {
		case *ast.IdentifierNode:
			if strings.HasPrefix(node.Value, "$") {
				*place = call("$read", node)
			}
		case *ast.MemberNode:
			if !lenient[node] {
				*place = call("$field", node.Node, node.Property)
			}
		case *ast.PredicateNode:
			node.Node = &ast.SequenceNode{Nodes: []ast.Node{metered("$weigh", &ast.NilNode{}), node.Node}}
		case *ast.ArrayNode, *ast.MapNode:
			*place = metered("$weigh", node)
		case *ast.BuiltinNode:
			if node.Name == "uniq" { // it compares every pair in one step, so it pays first
				*place = call("$uniq", metered("$square", node.Arguments[0]))
			}
			*place = metered("$weigh", *place)
		case *ast.BinaryNode:
			switch node.Operator {
			case "+":
				*place = metered("$weigh", node)
			case "in":
				*place = call("$in", node.Left, node.Right)
			case "contains", "startsWith", "endsWith", "matches":
				node.Left = call("$text", node.Left)
				if node.Operator != "matches" { // a pattern that is written out is compiled beforehand
					node.Right = call("$text", node.Right)
				}
			case "==":
				*place = call("$equal", node.Left, node.Right)
			case "!=":
				*place = &ast.UnaryNode{Operator: "!", Node: call("$equal", node.Left, node.Right)}
			}
		}
	}))
}

func call(name string, args ...ast.Node) ast.Node {
	callee := &ast.IdentifierNode{Value: name}
	callee.SetType(reflect.TypeOf(guards[name]))
	return &ast.CallNode{Callee: callee, Arguments: args}
}

// lenientMembers finds the field accesses that ?. or ?? allow to be absent.
func lenientMembers(tree *parser.Tree) map[ast.Node]bool {
	lenient := map[ast.Node]bool{}
	ast.Walk(&tree.Node, visitor(func(place *ast.Node) {
		var last ast.Node
		if chain, ok := (*place).(*ast.ChainNode); ok {
			last = chain.Node
		} else if binary, ok := (*place).(*ast.BinaryNode); ok && binary.Operator == "??" {
			last = binary.Left
		}
		for access, ok := last.(*ast.MemberNode); ok; access, ok = access.Node.(*ast.MemberNode) {
			lenient[access] = true
		}
	}))
	return lenient
}
