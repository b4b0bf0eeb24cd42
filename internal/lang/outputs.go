package lang

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/record"
)

// Outputs is what later stages can read of one stage. The zero value is that of a stage that made none.
type Outputs struct {
	values map[string]any
	// moreToCome says that an output which is not in values is yet to come, or was left out by a dry run.
	// Otherwise it was never made.
	moreToCome bool
	// mistaken says that the plan has a mistake at the stage, which should not be reported again where it is read.
	mistaken bool
}

// OutputsLeftOut are those of a stage that a dry run left out.
func OutputsLeftOut() *Outputs { return &Outputs{moreToCome: true} }

// OutputsOf gives the outputs in the struct that the step's stage returned.
func (s *Step) OutputsOf(out reflect.Value) *Outputs {
	return &Outputs{values: valuesOf(s.Stage, out, true)}
}

// valuesOf lists the outputs in a stage's Out struct: those that are not zero, or all but nil handles.
func valuesOf(stage *Signature, out reflect.Value, zeroToo bool) map[string]any {
	values := map[string]any{}
	for _, field := range stage.Outputs {
		switch value := out.FieldByIndex(field.index); {
		case field.typ == extraType:
			maps.Copy(values, value.Interface().(Extra))
		case !value.IsZero() || zeroToo && !field.IsHandle():
			values[field.Name] = value.Interface()
		}
	}
	return values
}

// maxOutputFileBytes is well above what a command may print.
const maxOutputFileBytes = 64 << 20

// recordedPath gives a path as run.json has it: relative to the run's folder if it is inside, so
// that the folder can move.
func recordedPath(runDir, path string) string {
	if inside, err := filepath.Rel(runDir, path); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return path
}

// Encode gives the outputs as a run in runDir records them.
func (s *Step) Encode(made *Outputs, runDir string) (map[string]jsontext.Value, error) {
	encoded := map[string]jsontext.Value{}
	for _, field := range s.Outputs {
		value, there := made.values[field.Name]
		if stored, ok := value.(Stored); ok {
			value = recordedPath(runDir, stored.Path())
		} else if !there || field.IsHandle() || field.file != "" {
			continue
		}
		var err error
		if encoded[field.Name], err = encodeValue(value); err != nil {
			return nil, fmt.Errorf("its output %s cannot be recorded: %w", field.Name, err)
		}
	}
	return encoded, nil
}

// GivesLiveHandle says that a stage gives a handle which cannot be opened again, and so must run in every run.
func (s *Step) GivesLiveHandle() bool {
	for _, field := range s.Outputs {
		if field.IsHandle() && !field.typ.Implements(storedType) {
			return true
		}
	}
	return false
}

var durationsFromText = json.WithUnmarshalers(json.UnmarshalFromFunc(decodeDuration))

func decodeDuration(decoder *jsontext.Decoder, d *time.Duration) error {
	token, err := decoder.ReadToken()
	if err == nil {
		*d, err = time.ParseDuration(token.String())
	}
	return err
}

// Recorded is what a run has on record of a stage's outputs.
type Recorded struct {
	Outputs map[string]jsontext.Value
	// Dir is the stage's folder, relative to the run's. It is empty if the stage never started.
	Dir     string
	LeftOut bool
}

// Decode makes recorded outputs readable again. One that the stage has gained since counts as never made.
func (s *Step) Decode(result Recorded, runDir string) (*Outputs, error) {
	made := &Outputs{moreToCome: result.LeftOut, values: map[string]any{}}
	var errs []error
	for _, field := range s.Outputs {
		if encoded, there := result.Outputs[field.Name]; there {
			value, err := decodeOutput(field, encoded, runDir)
			if errs = append(errs, err); err == nil {
				made.values[field.Name] = value
			}
		} else if field.file != "" && result.Dir != "" {
			path := filepath.Join(runDir, result.Dir, field.file)
			if text, err := record.ReadLimited(path, maxOutputFileBytes); err == nil {
				made.values[field.Name] = string(text)
			}
		}
	}
	return made, errors.Join(errs...)
}

func decodeOutput(field Field, encoded jsontext.Value, runDir string) (any, error) {
	switch {
	case field.IsHandle():
		var path string
		if err := json.Unmarshal(encoded, &path); err != nil {
			return nil, err
		}
		stored := reflect.New(field.typ.Elem()).Interface().(Stored)
		return stored, stored.Open(absolutePath(runDir, path))
	case field.typ == paramTypes["list"] || field.typ == paramTypes["map"]:
		return formula.DecodeJSON(encoded)
	}
	value := reflect.New(field.typ)
	err := json.Unmarshal(encoded, value.Interface(), durationsFromText)
	return value.Elem().Interface(), err
}
