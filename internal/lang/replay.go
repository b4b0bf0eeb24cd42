package lang

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/source"
)

// This file is how the steps of a replayed plan are evaluated over what a run recorded. No handle is opened.

// handleOnRecord stands for a handle. Its path is as the run records it, and empty unless the handle is Stored.
// Any other handle has giver, the folder of the stage that made it.
type handleOnRecord struct{ path, giver string }

func (handleOnRecord) HandleName() string { return "handle" }

func asHandleOnRecord(value any) (handleOnRecord, bool) {
	opaque, _ := value.(formula.Opaque)
	handle, onRecord := opaque.Handle().(handleOnRecord)
	return handle, onRecord
}

// showsHandle says that text was made from values with a handle among them. What it showed is not on record.
func showsHandle(result any, from []any) bool {
	_, text := result.(string)
	return text && slices.ContainsFunc(from, func(value any) bool {
		_, onRecord := asHandleOnRecord(value)
		return onRecord
	})
}

// Uses names the step's stage, also one that this program lacks. It is empty for a group.
func (s *Step) Uses() string {
	if uses := s.node.Get("uses"); uses != nil {
		return uses.Text
	}
	return ""
}

// IsOpaque says that the step uses a stage which this program lacks.
func (s *Step) IsOpaque() bool { return s.Stage == nil && s.Group == nil }

// OnRecord is Decode for a replayed plan. Where the record leaves open whether an output was made, it is unknown.
func (s *Step) OnRecord(result Recorded, runDir string) (*Outputs, error) {
	if s.Stage == nil {
		return &Outputs{moreToCome: result.LeftOut || result.Dir != ""}, nil
	}
	values := result
	values.Outputs = maps.Clone(result.Outputs)
	handles := map[string]any{}
	for _, field := range s.Outputs {
		encoded, stored := result.Outputs[field.Name]
		var path string
		switch {
		case !field.IsHandle():
		case stored:
			if err := json.Unmarshal(encoded, &path); err != nil {
				return nil, err
			}
			handles[field.Name] = handleOnRecord{path: path}
			delete(values.Outputs, field.Name)
		case result.Dir != "" && !field.typ.Implements(storedType):
			handles[field.Name] = handleOnRecord{giver: result.Dir}
		}
	}
	made, err := s.Decode(values, runDir)
	maps.Copy(made.values, handles)
	return made, err
}

// Judge is If, and also says whether the `if` could be evaluated.
func (s *Step) Judge(in *Scope) (holds, judged bool, err error) {
	ev := evaluator{scope: in}
	holds, judged = ev.mayRun(s)
	return holds, judged, s.obstacle(&ev)
}

// Rebind is Bind without the stage's Check, whose rules a later release may have tightened.
func (s *Step) Rebind(in *Scope) (*Binding, error) {
	inputs := bindInputs(s, in)
	return inputs, s.obstacle(&inputs.evaluator)
}

// takeOnRecord notes where a handle of a replayed plan is stored, and says whether the node gives one.
func (b *binder) takeOnRecord(node *source.Node, field Field) bool {
	handle, onRecord := asHandleOnRecord(node.Value)
	if onRecord {
		b.taken[field.Name] = handle.path
		b.handles = append(b.handles, handle)
	} else if field.takesPath && b.scope.plan.folder.Replayed() && fits(node, field, pathType) {
		b.taken[field.Name] = recordedPath(b.scope.plan.recording.RunDir, absolutePath(b.dir, textOf(node)))
	}
	return onRecord
}

// Givers lists the folders of the stages that made those handles among the inputs which are not Stored.
func (b *Binding) Givers() (dirs []string) {
	for _, taken := range b.handles {
		if handle, _ := taken.(handleOnRecord); handle.giver != "" {
			dirs = append(dirs, handle.giver)
		}
	}
	return dirs
}

// OtherHandle names an input whose handle is not the one that a run recorded with StoredPaths, or is "".
func (b *Binding) OtherHandle(recorded map[string]string) string {
	for _, field := range b.step.Stage.Inputs {
		path, known := b.taken[field.Name]
		path = record.AsStored(path)
		// A plan may name a record by its folder.
		same := recorded[field.Name] == path || b.unknown[field.Name] && filepath.Dir(recorded[field.Name]) == path
		if field.typ.Implements(storedType) && !same && (known || !b.unknown[field.Name]) {
			return field.Name
		}
	}
	return ""
}

// Input gives the value of an input, or of one of its keys as in prices.input, if the plan gives it and it is known.
func (b *Binding) Input(name string) (value any, given bool) {
	name, key, nested := strings.Cut(name, ".")
	field, _ := findField(b.step.Stage.Inputs, name)
	if !b.given[name] || b.unknown[name] {
		return nil, false
	}
	found := b.Value.FieldByIndex(field.index)
	if inner, _ := findField(field.fields, key); nested {
		found = found.FieldByIndex(inner.index)
	}
	if found = reflect.Indirect(found); !found.IsValid() {
		return nil, false
	}
	return found.Interface(), true
}

// Knows says whether an input has its value: the plan's, or its default.
func (b *Binding) Knows(input string) bool { return !b.unknown[input] }

var withoutHandles = json.WithMarshalers(json.JoinMarshalers(json.MarshalToFunc(encodeDuration),
	json.MarshalToFunc(func(encoder *jsontext.Encoder, _ formula.Opaque) error { return encoder.WriteToken(jsontext.Null) }),
))

// Digests has a digest of each input that the plan writes, or "" where it is unknown. It covers the plan's own words
// and values, and no default or type of the stage's, so that a later release gets the same.
func (b *Binding) Digests() map[string]string {
	digests := map[string]string{}
	for _, entry := range cmp.Or(b.step.node.Get("with"), &source.Node{}).Entries {
		again := newBinder(b.step, b.scope)
		value := entry.Value.Data(func(leaf *source.Node) any {
			if leaf = again.resolve(leaf); leaf.Written {
				return leaf.Text
			}
			return formula.AsWritten(leaf.Whole())
		})
		encoded, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), withoutHandles)
		if digests[entry.Key] = ""; err == nil && !again.incomplete {
			digests[entry.Key] = record.Digest(encoded)[:32]
		}
	}
	return digests
}

// Serves says whether the slot is one for the job's values.
func (s *Slot) Serves(j *Job) bool {
	return !slices.ContainsFunc(j.Values, func(value Label) bool {
		name, _ := nameOf(s.fields[value.Key])
		return s.fields[value.Key] != nil && name != value.Name
	})
}

// Is says whether these are the outputs that a run recorded.
func (e Extra) Is(recorded map[string]jsontext.Value) bool {
	return maps.EqualFunc(e, recorded, func(value any, encoded jsontext.Value) bool {
		own, err := encodeValue(value)
		return err == nil && bytes.Equal(own, encoded)
	})
}

// MayReadOutputs says that a group's own keys may read what a stage gives, so that a run's layout can differ from Planned.
func (s *Step) MayReadOutputs() bool {
	readsStages := func(ref *formula.Ref) bool { return ref.Head[0] == "stages" }
	for _, t := range s.templates {
		for _, e := range t.expressions {
			if slices.ContainsFunc(e.Refs, readsStages) {
				return true
			}
		}
	}
	return s.recipe != nil // through a param
}
