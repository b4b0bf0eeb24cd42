package lang

import (
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

// Path is an input that names a file or folder which exists. A stage gets it absolute.
type Path string

func absolutePath(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Value is an input that takes anything.
type Value struct {
	data  any
	given bool
}

// Given says whether the plan gave the input.
func (v Value) Given() bool { return v.given }

// Handle returns the value if it is a handle, or nil.
func (v Value) Handle() Handle {
	if opaque, ok := v.data.(formula.Opaque); ok {
		return opaque.Handle()
	}
	return nil
}

// Handles lists the handles in the value, those inside lists and maps too.
func (v Value) Handles() (handles []Handle) {
	source.Computed(v.data, source.Pos{}).Data(func(leaf *source.Node) any {
		if opaque, ok := leaf.Value.(formula.Opaque); ok {
			handles = append(handles, opaque.Handle())
		}
		return nil
	})
	return handles
}

// JSON encodes the value. A handle appears as it encodes itself.
func (v Value) JSON() ([]byte, error) { return encodeValue(v.data) }

var durationsAsText = json.WithMarshalers(json.MarshalToFunc(encodeDuration))

func encodeDuration(encoder *jsontext.Encoder, d time.Duration) error {
	return encoder.WriteToken(jsontext.String(d.String()))
}

func encodeValue(value any) ([]byte, error) {
	return json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), durationsAsText)
}

// Declared is an input with which a plan adds outputs to a stage: their names and param types.
type Declared struct {
	types map[string]reflect.Type
	dir   string
}

// Extra is the field of a stage's outputs that holds the Declared ones.
type Extra map[string]any

// Given says whether the plan declared any output.
func (d Declared) Given() bool { return len(d.types) > 0 }

// Read takes the declared outputs from a JSON object, which may hold others too.
func (d Declared) Read(data []byte) (Extra, error) {
	if !d.Given() {
		return nil, nil
	}
	names := slices.Sorted(maps.Keys(d.types))
	decoded, err := formula.DecodeJSON(data)
	object, isObject := decoded.(map[string]any)
	if err != nil {
		return nil, fmt.Errorf("the output must be one JSON object with %s, but is not JSON %s",
			strings.Join(names, ", "), plain.Private(err.Error()))
	} else if !isObject {
		return nil, fmt.Errorf("the output must be one JSON object with %s, but is %s",
			strings.Join(names, ", "), formula.Describe(decoded))
	}
	extra := Extra{}
	for _, name := range names {
		if object[name] == nil {
			return nil, fmt.Errorf("the output has no %q, which the plan declares", name)
		}
		value, problems := convert(d.dir, name, d.types[name], source.Computed(object[name], source.Pos{}))
		if len(problems) > 0 {
			return nil, fmt.Errorf("the output's %s is not of its declared type %s",
				name, plain.Private(problems[0].Message))
		}
		extra[name] = value
	}
	return extra, nil
}
