package lang

import (
	"reflect"
	"regexp"
	"strconv"
	"strings"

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
	if s.Stage == nil {
		return Field{}, nil
	}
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
	for _, member := range VisibleFields(b.Value.Type()) {
		if member.Type == writtenCommandType {
			b.Value.FieldByIndex(member.Index).SetString(string(b.step.Command()))
		}
	}
}

// WithStageDir returns a view of s for the inputs of a stage that is about to run in the folder dir.
func (s *Scope) WithStageDir(dir string) *Scope {
	view := *s
	view.stageDir = dir
	return &view
}
