package trace

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/record"
)

// usualModulesFile stands in the JSON Schema for whichever file the manifest's source_module_manifest names.
const usualModulesFile = "source_module_manifest.json"

// jsonSchema is the part of JSON Schema that describes a bundle.
type jsonSchema struct {
	Dialect     string                 `json:"$schema,omitempty"`
	Title       string                 `json:"title,omitempty"`
	Description string                 `json:"description,omitempty"`
	Type        []string               `json:"type,omitempty"`
	Enum        []any                  `json:"enum,omitempty"`
	Pattern     string                 `json:"pattern,omitempty"`
	Minimum     *int                   `json:"minimum,omitzero"`
	MinItems    int                    `json:"minItems,omitzero"`
	Items       *jsonSchema            `json:"items,omitzero"`
	Required    []string               `json:"required,omitempty"`
	Properties  map[string]*jsonSchema `json:"properties,omitempty"`
}

// fixedValues has the fields that the checks compare with a few words.
var fixedValues = map[string][]any{
	"verdict":          {Allow, Block, Review},
	"execution_status": {Executed, Blocked, ReviewRequired},
	"oracle_status":    {Pass, Blocked, ReviewRequired},
	"recovery_status":  {Recovered, Halted},
	"pass_label":       {Accepted, BlockedRecovered, BlockedHalted},
}

// JSONSchema describes one of a bundle's files or, if file is "", an object that has each file's content under its
// name. It is derived from the tags that the reader enforces. How rows fit together is left to Validate.
func JSONSchema(file string) ([]byte, error) {
	described, title := bundleSchema(), "A cuaplan trace bundle: each file's content under its name"
	if file != "" {
		files := described.Properties
		if described, title = files[file], file+" of a cuaplan trace bundle"; described == nil {
			names := strings.Join(slices.Sorted(maps.Keys(files)), ", ")
			return nil, fmt.Errorf("a bundle has no file named %q; its files are %s", file, names)
		}
	}
	described.Dialect, described.Title = "https://json-schema.org/draft/2020-12/schema", title
	described.Description = "Fields and their types. Only `cuaplan validate` checks that the rows agree."
	return record.Encode(described)
}

func bundleSchema() *jsonSchema {
	c := &content{}
	required := append(c.requiredSources(), c.manifestSource())
	optional := []*source{c.outcomes.source(), new(moduleList).source(usualModulesFile, nil)}
	bundle := newObjectSchema()
	for _, s := range slices.Concat(required, optional) {
		bundle.Properties[s.name] = fileSchema(s)
	}
	for _, s := range required {
		bundle.Required = append(bundle.Required, s.name)
	}
	return bundle
}

func fileSchema(s *source) *jsonSchema {
	if s.topLevel.IsValid() {
		return objectSchema(s.topLevel.Type())
	}
	file := newObjectSchema()
	file.Required = []string{s.requiredList}
	for name, table := range s.tables {
		list := &jsonSchema{Type: []string{"array"}, Items: objectSchema(table.rowType())}
		if name != s.requiredList {
			list.allowNull()
		}
		file.Properties[name] = list
	}
	return file
}

func newObjectSchema() *jsonSchema {
	return &jsonSchema{Type: []string{"object"}, Properties: map[string]*jsonSchema{}}
}

func objectSchema(t reflect.Type) *jsonSchema {
	object, tagged := newObjectSchema(), schemas()[t]
	for _, f := range tagged.fields {
		required := tagged.required&f.bit != 0
		object.Properties[f.name] = fieldSchema(f, required)
		if required {
			object.Required = append(object.Required, f.name)
		}
	}
	return object
}

func fieldSchema(f *field, required bool) *jsonSchema {
	const notBlank = `\S`
	s := &jsonSchema{Enum: fixedValues[f.name]}
	switch f.kind {
	case reflect.String:
		if s.Type = []string{"string"}; required && s.Enum == nil {
			s.Pattern = notBlank
		}
	case reflect.Bool:
		if s.Type = []string{"boolean"}; f.refuseTrue || f.refuseFalse {
			s.Enum = []any{f.refuseFalse}
		}
	case reflect.Int:
		s.Type, s.Minimum = []string{"integer"}, new(0)
	case reflect.Pointer:
		s.Type = []string{"number"}
	case reflect.Slice:
		s.Type, s.Items = []string{"array"}, &jsonSchema{Type: []string{"string"}, Pattern: notBlank}
		if f.nonempty {
			s.MinItems = 1
		}
	}
	if !required {
		s.allowNull()
	}
	return s
}

// allowNull is for an optional field, whose null the reader takes as absent.
func (s *jsonSchema) allowNull() {
	if s.Type = append(s.Type, "null"); s.Enum != nil {
		s.Enum = append(slices.Clip(s.Enum), nil)
	}
}
