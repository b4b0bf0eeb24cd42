package plan

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan/internal/formula"
)

// maxOutputFileBytes is well above what a command may print.
const maxOutputFileBytes = 64 << 20

// recorded gives a path as run.json has it: relative to the run's folder if it is inside, so that the folder can move.
func (r *runner) recorded(path string) string {
	if inside, err := filepath.Rel(r.Dir, path); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return path
}

func (r *runner) storedInputs(stage *Stage, inputs *binding) map[string]string {
	paths := map[string]string{}
	for _, field := range stage.Inputs {
		if value := inputs.value.FieldByIndex(field.index); field.typ.Implements(storedType) && !value.IsZero() {
			paths[field.Name] = r.recorded(value.Interface().(Stored).Path())
		}
	}
	return paths
}

func (r *runner) encodeOutputs(s *step, made *outcome) (map[string]jsontext.Value, error) {
	encoded := map[string]jsontext.Value{}
	for _, field := range s.outputs {
		value, there := made.values[field.Name]
		if stored, ok := value.(Stored); ok {
			value = r.recorded(stored.Path())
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

// givesLiveHandle says that a stage gives a handle which cannot be opened again, and so must run in every run.
func (s *step) givesLiveHandle() bool {
	for _, field := range s.outputs {
		if field.IsHandle() && !field.typ.Implements(storedType) {
			return true
		}
	}
	return false
}

var durationsFromText = json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, d *time.Duration) error {
	token, err := decoder.ReadToken()
	if err == nil {
		*d, err = time.ParseDuration(token.String())
	}
	return err
}))

// restore makes a recorded result's outputs readable again.
func (r *runner) restore(s *step, result Result) (*outcome, error) {
	made := &outcome{open: result.Status == NotRun, values: map[string]any{}}
	var errs []error
	for _, field := range s.outputs {
		if encoded, there := result.Outputs[field.Name]; there {
			value, err := r.decodeOutput(field, encoded)
			if errs = append(errs, err); err == nil {
				made.values[field.Name] = value
			}
		} else if field.file != "" && result.Dir != "" {
			if text, err := record.ReadLimited(filepath.Join(r.Dir, result.Dir, field.file), maxOutputFileBytes); err == nil {
				made.values[field.Name] = string(text)
			}
		}
	}
	return made, errors.Join(errs...)
}

func (r *runner) decodeOutput(field Field, encoded jsontext.Value) (any, error) {
	switch {
	case field.IsHandle():
		var path string
		if err := json.Unmarshal(encoded, &path); err != nil {
			return nil, err
		}
		stored := reflect.New(field.typ.Elem()).Interface().(Stored)
		return stored, stored.Open(absolute(r.Dir, path))
	case field.typ == paramTypes["list"] || field.typ == paramTypes["map"]:
		return formula.DecodeJSON(encoded)
	}
	value := reflect.New(field.typ)
	err := json.Unmarshal(encoded, value.Interface(), durationsFromText)
	return value.Elem().Interface(), err
}
