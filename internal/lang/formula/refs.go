package formula

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

// Ref is a dotted name in an expression, such as matrix.task.instruction.
type Ref struct {
	Path []string
	// Head is the part of Path that the Scope resolved; the rest names fields of that value.
	Head []string
	// Lenient is set by ?. and ??, with which an absent value is nil.
	Lenient bool
	// Branched says that the name is in a branch of ?: or after ??, and so may never be read.
	Branched bool
	Type     reflect.Type
	// Offsets holds where each name of Path starts.
	Offsets  []int
	variable string
}

func (r *Ref) String() string { return strings.Join(r.Path, ".") }

// Follow goes from the value of the head to the plain value of the whole path.
func (r *Ref) Follow(head any) (any, error) {
	value := head
	for i := len(r.Head); i < len(r.Path); i++ {
		next, found := member(value, r.Path[i])
		if !found && r.Lenient {
			return nil, nil
		} else if !found {
			return nil, noField(strings.Join(r.Path[:i], "."), Plain(value), r.Path[i])
		}
		value = next
	}
	return Plain(value), nil
}

func noField(owner string, value any, name string) error {
	fields, isMap := value.(map[string]any)
	if !isMap {
		return fmt.Errorf("%s is %s, which has no field %q", owner, Describe(value), name)
	}
	if origin := source.OriginOf(value); origin != nil {
		owner += " (" + origin.String() + ")"
	}
	return fmt.Errorf("%s has no field %q (write ?.%s if it may be absent); %s",
		owner, name, name, plain.Suggest(name, FieldNames(fields)))
}

type visitor func(node *ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }

// refFinder folds each dotted name of a tree into one identifier.
type refFinder struct {
	source   string
	config   *conf.Config
	local    map[string]bool
	refs     []*Ref
	byNode   map[ast.Node]*Ref
	mistakes []Mistake
}

func resolveRefs(tree *parser.Tree, source string, config *conf.Config, scope Scope) ([]*Ref, []Mistake) {
	finder := refFinder{source: source, config: config, local: map[string]bool{}, byNode: map[ast.Node]*Ref{}}
	ast.Walk(&tree.Node, visitor(func(node *ast.Node) {
		if declaration, ok := (*node).(*ast.VariableDeclaratorNode); ok {
			finder.local[declaration.Name] = true
		}
	}))
	ast.Walk(&tree.Node, visitor(finder.visit))
	for _, ref := range finder.refs {
		wrong, err := ref.resolve(scope)
		if err == nil {
			continue
		}
		offset := ref.Offsets[min(wrong, len(ref.Path)-1)]
		if name := hyphenated.FindString(source[offset:]); name != "" {
			// What follows the hyphen was read as more names, all of them wrong.
			return nil, append(finder.mistakes, mistakef(offset, "a hyphen in an expression is a minus; "+
				"write %s, or [%q] for a field of that name", strings.ReplaceAll(name, "-", "_"), name))
		}
		finder.mistakes = append(finder.mistakes, Mistake{offset, err.Error()})
	}
	return finder.refs, finder.mistakes
}

var hyphenated = regexp.MustCompile(`^\w+(-[A-Za-z]\w*)+`)

func (f *refFinder) visit(place *ast.Node) {
	switch node := (*place).(type) {
	case *ast.IdentifierNode:
		if !f.local[node.Value] {
			variable := "$" + strconv.Itoa(len(f.byNode))
			ref := &Ref{Path: []string{node.Value}, Offsets: []int{f.offset(node)}, variable: variable}
			node.Value, f.byNode[node], f.refs = ref.variable, ref, append(f.refs, ref)
		}
	case *ast.MemberNode:
		name, named := node.Property.(*ast.StringNode)
		if ref := f.byNode[node.Node]; ref != nil && named && !node.Method {
			ref.Path, ref.Offsets = append(ref.Path, name.Value), append(ref.Offsets, f.offset(name))
			ref.Lenient = ref.Lenient || node.Optional
			*place = node.Node
		}
	case *ast.ChainNode:
		if f.byNode[node.Node] != nil {
			*place = node.Node
		}
	case *ast.BinaryNode:
		if ref := f.byNode[node.Left]; ref != nil && node.Operator == "??" {
			ref.Lenient = true
		}
		if node.Operator == "??" {
			f.branch(&node.Right)
		}
	case *ast.ConditionalNode:
		f.branch(&node.Exp1)
		f.branch(&node.Exp2)
	case *ast.CallNode:
		f.visitCall(node)
	}
}

func (f *refFinder) branch(root *ast.Node) {
	ast.Walk(root, visitor(func(node *ast.Node) {
		if ref := f.byNode[*node]; ref != nil {
			ref.Branched = true
		}
	}))
}

func (f *refFinder) visitCall(call *ast.CallNode) {
	ref := f.byNode[call.Callee]
	if ref == nil {
		f.mistakes = append(f.mistakes, mistakef(f.offset(call.Callee),
			"values have no methods; call a function, as in upper(x), or use an operator, as in x contains y"))
		return
	}
	f.refs = slices.DeleteFunc(f.refs, func(other *Ref) bool { return other == ref })
	name := ref.String()
	switch {
	case f.config.Functions[name] != nil:
		call.Callee.(*ast.IdentifierNode).Value = name
	case slices.Contains(unsteady, name):
		f.mistakes = append(f.mistakes, mistakef(ref.Offsets[0],
			"%s() is not available, so that a plan means the same on every run; pass the value in as a param", name))
	default:
		known := slices.Concat(slices.Sorted(maps.Keys(f.config.Functions)),
			slices.Sorted(maps.Keys(f.config.Builtins)))
		f.mistakes = append(f.mistakes, mistakef(ref.Offsets[0], "there is no function %q; %s",
			name, plain.Suggest(name, known)))
	}
}

func (f *refFinder) offset(node ast.Node) int { return byteOffset(f.source, node.Location().From) }

// resolve sets Head and Type, or says which name of the path is wrong.
func (r *Ref) resolve(scope Scope) (int, error) {
	used, current, err := scope.Resolve(r.Path)
	if err != nil {
		return used, err
	}
	r.Head = r.Path[:used]
	for i := used; i < len(r.Path) && current != nil; i++ {
		owner, name := strings.Join(r.Path[:i], "."), r.Path[i]
		switch container := deref(current); {
		case isHandle(current) || container.Kind() != reflect.Struct && container.Kind() != reflect.Map:
			return i, fmt.Errorf("%s is %s, which has no field %q", owner, DescribeType(current), name)
		case container.Kind() == reflect.Map:
			current = nil
		default:
			fields := fieldsOf(container)
			field, found := fields[name]
			if !found {
				return i, fmt.Errorf("%s has no field %q; %s",
					owner, name, plain.Suggest(name, slices.Sorted(maps.Keys(fields))))
			}
			current = field.Type
		}
	}
	r.Type = current
	return 0, nil
}
