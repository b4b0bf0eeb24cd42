// Package formula compiles and evaluates the expressions of a plan, on top of expr. It resolves
// every name itself, so that a misspelt one is an error with a remedy and never a silent nil, and
// it bounds the work of an evaluation. Start with Compile.
package formula

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/types"
	"github.com/expr-lang/expr/vm"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// Formula is a compiled expression.
type Formula struct {
	// Source is the start of the expression, for messages.
	Source string
	Refs   []*Ref
	// Type is what the expression yields, or nil if only its value will tell.
	Type    reflect.Type
	program *vm.Program
}

// Mistake is something wrong at a byte offset of an expression.
type Mistake struct {
	Offset  int
	Message string
}

// Scope is what an expression may name.
type Scope struct {
	// Resolve says how many leading names of a path stand for one value, and that value's type (nil for any).
	// With an error, the count is that of the names before the wrong one.
	Resolve func(path []string) (int, reflect.Type, error)
	Files   *Files
	// Dir is where the expression's patterns start, and PlanDir where those of Files do.
	Dir, PlanDir string
}

// unsteady builtins vary from call to call or from machine to machine; `repeat` is also a job's number.
var unsteady = []string{"now", "date", "timezone", "repeat"}

// Compile checks an expression's syntax, names and types.
func Compile(source string, scope Scope) (*Formula, []Mistake) {
	config := conf.CreateNew()
	for _, name := range unsteady {
		config.Disabled[name] = true
		delete(config.Builtins, name)
	}
	for name := range walkers {
		delete(config.Builtins, name)
		expr.Function(name, walk(name), new(func(any) []any))(config)
	}
	expr.Function("read", scope.within(scope.Files.read), new(func(string) string))(config)
	expr.Function("glob", scope.within(scope.Files.glob), new(func(string) []string))(config)
	expr.Function("osworld", scope.within(scope.Files.osworld),
		new(func(string, string, string, any) map[string]any))(config)
	expr.Function("load", scope.within(scope.Files.load),
		new(func(string) []any), new(func(string, any) []any))(config)
	if strings.TrimSpace(source) == "" {
		return nil, []Mistake{{0, "the expression is empty"}}
	}
	tree, err := parser.ParseWithConfig(source, config)
	if err != nil {
		return nil, []Mistake{libraryMistake(source, err, "cannot read this expression: ")}
	}
	refs, mistakes := resolveRefs(tree, source, config, scope)
	if mistakes != nil {
		return nil, mistakes
	}
	formula := &Formula{Source: plain.Short(strings.Join(strings.Fields(source), " "), 80), Refs: refs}
	if err := formula.build(tree, config); err != nil {
		return nil, []Mistake{libraryMistake(source, err, "")}
	}
	return formula, nil
}

func (f *Formula) build(tree *parser.Tree, config *conf.Config) (err error) {
	env := types.Map{}
	for _, ref := range f.Refs {
		env[ref.variable] = exprType(ref.Type, 0)
	}
	config.WithEnv(env)
	if f.Type, err = checker.Check(tree, config); err != nil {
		return err
	}
	if _, alone := tree.Node.(*ast.IdentifierNode); alone && len(f.Refs) == 1 {
		f.Type = f.Refs[0].Type
	} else if f.Type.Kind() == reflect.Interface || f.Type == reflect.TypeFor[Opaque]() {
		f.Type = nil
	}
	guard(tree, config)
	config.WithEnv(map[string]any{})
	f.program, err = compiler.Compile(tree, config)
	return err
}

// Hole takes the place of a value that is not there. It is the error of an evaluation that reaches it.
type Hole struct{ Ref int }

func (Hole) Error() string { return "a value is not there" }

// Eval computes the expression from the value of each of its Refs, in their order.
func (f *Formula) Eval(values []any) (any, error) {
	env := make(map[string]any, len(values)+1)
	env[meterName] = newMeter()
	for i, ref := range f.Refs {
		env[ref.variable] = values[i]
	}
	result, err := vm.Run(f.program, env)
	if hole, reached := errors.AsType[Hole](err); reached {
		return nil, hole
	} else if err != nil {
		return nil, errors.New(libraryMistake(f.Source, err, "").Message)
	}
	return Plain(result), nil
}

func mistakef(offset int, format string, args ...any) Mistake {
	return Mistake{offset, fmt.Sprintf(format, args...)}
}
