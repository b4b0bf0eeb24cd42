package lang

import (
	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
)

// MatrixFields has, by a group's id, the fields of each matrix value that is an object. Lists and objects are JSON.
type MatrixFields map[string]map[Label]map[string]string

// RecordedFields evaluates only a plan's matrices, so it needs to know no stage.
func RecordedFields(recording Recording) MatrixFields {
	return NewScope(compiledAlone(recording)).matrixFields()
}

// WrittenFields serves where the params and loaded files are not known. It leaves out a key whose values read them.
func WrittenFields(text []byte) MatrixFields {
	return NewScope(compiledAlone(Recording{Text: text})).withTypesOnly().matrixFields()
}

func compiledAlone(recording Recording) *Plan {
	p := newPlan(recording, formula.ReplayFolder(recording.Files))
	p.compile(nil) // an unknown stage is a mistake, and leaves the groups whole
	return p
}

func (s *Scope) matrixFields() MatrixFields {
	found := MatrixFields{}
	for _, step := range s.plan.Steps {
		if step.Group == nil {
			continue
		}
		found[step.ID] = map[Label]map[string]string{}
		for _, axis := range newBinder(step, s).axes(step.Group) {
			for i, value := range axis.values {
				found[step.ID][Label{axis.key, axis.names[i]}] = fieldsAsText(value)
			}
		}
	}
	return found
}

func fieldsAsText(value any) map[string]string {
	object, _ := value.(map[string]any)
	fields := make(map[string]string, len(object))
	for name, field := range object {
		if text, isScalar := formula.Print(field); isScalar {
			fields[name] = text
		} else if encoded, err := json.Marshal(field, json.Deterministic(true)); field != nil && err == nil {
			fields[name] = string(encoded)
		}
	}
	return fields
}
