package lang

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/source"
)

// Argument is a word of a host command.
type Argument struct {
	Value string
	// Name is the word with the plan's params left as written, and what can differ between jobs filled in.
	Name string
	// RecipeDir is where a recipe's command starts. It is empty for one of the plan's own.
	RecipeDir string
}

// FromPlan gives the argument as a command in the plan's folder would name the same file.
func (a Argument) FromPlan(planDir string) Argument {
	if a.RecipeDir == "" || filepath.IsAbs(a.Value) {
		return a
	}
	path, _ := filepath.Rel(planDir, filepath.Join(a.RecipeDir, a.Value)) // both are absolute
	if a.Name == a.Value {
		a.Name = path
	}
	return Argument{Value: path, Name: a.Name}
}

// HostCommand gives the program and the arguments that the stage runs on this host, if any.
func (b *Binding) HostCommand() (arguments []Argument) {
	field, node := b.step.commandField()
	if field.typ != programType {
		return nil
	}
	for i, value := range b.Value.FieldByIndex(field.index).Interface().(Program) {
		argument := Argument{Value: value, Name: b.argumentName(node, i, value)}
		if b.step.recipe != nil {
			argument.RecipeDir = b.step.Dir
		}
		arguments = append(arguments, argument)
	}
	return arguments
}

// argumentName gives the Name of the word at index i of a command.
func (b *binder) argumentName(command *source.Node, i int, value string) string {
	step := b.step
	for step.templates[command] != nil { // the whole command is one expression
		e := step.templates[command].expressions[0]
		given := e.passedOn()
		if e.readsOnlyPlanParams() {
			return fmt.Sprintf("${{ %s }}[%d]", e.Source, i)
		} else if given == nil {
			return value
		}
		step, command = given.holder, given.node
	}
	if i >= len(command.Items) || step.templates[command.Items[i]] == nil {
		return value
	}
	return b.nameOf(step.templates[command.Items[i]])
}

func (b *binder) nameOf(t *template) string {
	name, ev := t.texts[0], evaluator{scope: b.scope}
	for i, e := range t.expressions {
		part, _ := formula.Print(ev.evaluate(e, nil))
		if given := e.passedOn(); given != nil && given.holder.templates[given.node] != nil && part != "" {
			part = b.nameOf(given.holder.templates[given.node])
		} else if e.readsOnlyPlanParams() {
			part = "${{ " + e.Source + " }}"
		}
		name += part + t.texts[i+1]
	}
	return name
}

func (e *expression) readsOnlyPlanParams() bool {
	readsMore := func(ref *formula.Ref) bool { return ref.Head[0] != "params" }
	return e.Formula != nil && e.recipe == nil && !slices.ContainsFunc(e.Refs, readsMore)
}

// passedOn gives what a recipe was given for a param, if the expression is just that param.
func (e *expression) passedOn() *givenValue {
	if e.Formula == nil || e.recipe == nil {
		return nil
	} else if name, isParam := strings.CutPrefix(e.Source, "params."); isParam && e.recipe.params[name] != nil {
		return e.recipe.params[name].given
	}
	return nil
}
