package lang

import (
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/source"
)

// stageDirName is the name by which an input reads its own stage's folder. Only a run knows its value.
const stageDirName = "stage_dir"

// WrittenCommand is a command as the plan wrote it. It holds the value of no expression, so a public log may show it.
// A field of this type in a stage's inputs is set to the stage's own command.
type WrittenCommand string

var writtenCommandType = reflect.TypeFor[WrittenCommand]()

// commandField finds the input that is the step's command, on this host or elsewhere.
func (s *Step) commandField() (Field, *source.Node) {
	for _, field := range s.Stage.Inputs {
		if node := s.node.Get("with").Get(field.Name); node != nil && field.isCommand {
			return field, node
		}
	}
	return Field{}, nil
}

var plainWord = regexp.MustCompile(`^([\w./:=+@%,-]|\$\{\{[^{}\n]*\}\})+$`)

// Command shows the step's command so that the bounds of each argument are clear. It is "" if there is none.
func (s *Step) Command() WrittenCommand {
	_, node := s.commandField()
	if node == nil {
		return ""
	} else if node.Kind != source.List {
		return WrittenCommand(strings.Join(strings.Fields(node.Text), " "))
	}
	words := make([]string, len(node.Items))
	for i, item := range node.Items {
		if words[i] = item.Text; !plainWord.MatchString(item.Text) {
			words[i] = strconv.Quote(item.Text)
		}
	}
	return WrittenCommand(strings.Join(words, " "))
}

func (b *Binding) fillWrittenCommand() {
	for _, member := range reflect.VisibleFields(b.Value.Type()) {
		if member.Type == writtenCommandType {
			b.Value.FieldByIndex(member.Index).SetString(string(b.step.Command()))
		}
	}
}

// Argument is a word of a host command.
type Argument struct {
	Value string
	// Name is the word as the plan wrote it, with what differs between jobs filled in. A param is left as written.
	Name string
	// RecipeDir is where a recipe's command starts. It is empty for one of the plan's own.
	RecipeDir string
}

// FromPlan gives the path that a recipe's command would take the word for, relative to the plan's folder.
func (a Argument) FromPlan(planDir string) string {
	path, _ := filepath.Rel(planDir, absolutePath(a.RecipeDir, a.Value)) // both are absolute
	return path
}

// HostCommand gives the program and the arguments that the stage runs on this host, if any.
func (b *Binding) HostCommand() []Argument {
	field, node := b.step.commandField()
	if field.typ != programType {
		return nil
	}
	var arguments []Argument
	for i, value := range b.Value.FieldByIndex(field.index).Interface().(Program) {
		if b.step.recipe != nil { // its params can differ between jobs and between uses
			arguments = append(arguments, Argument{Value: value, Name: value, RecipeDir: b.step.Dir})
			continue
		}
		name := value
		if node.Kind == source.List {
			name = b.nameOf(node.Items[i], value)
		} else if whole := b.step.templates[node]; whole != nil && whole.expressions[0].readsOnlyParams() {
			name = fmt.Sprintf("%s[%d]", strings.TrimSpace(node.Text), i)
		}
		arguments = append(arguments, Argument{Value: value, Name: name})
	}
	return arguments
}

func (b *Binding) nameOf(item *source.Node, value string) string {
	t := b.step.templates[item]
	if t == nil {
		return value
	}
	name, ev := t.texts[0], evaluator{scope: b.scope}
	for i, e := range t.expressions {
		part := "${{ " + strings.TrimSpace(e.Source) + " }}"
		if !e.readsOnlyParams() {
			part, _ = formula.Print(ev.evaluate(e, nil))
		}
		name += part + t.texts[i+1]
	}
	return name
}

func (e *expression) readsOnlyParams() bool {
	return !slices.ContainsFunc(e.Refs, func(ref *formula.Ref) bool { return ref.Head[0] != "params" })
}

// WithStageDir returns a view of s for the inputs of a stage that is about to run in the folder dir.
func (s *Scope) WithStageDir(dir string) *Scope {
	view := *s
	view.stageDir = dir
	return &view
}
