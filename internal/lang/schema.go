package lang

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/source"
)

// schema is the part of JSON Schema (draft 7) that a plan needs.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Const       string             `json:"const,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     *float64           `json:"minimum,omitzero"`
	Maximum     *float64           `json:"maximum,omitzero"`
	Default     any                `json:"default,omitzero"`
	Items       *schema            `json:"items,omitzero"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Patterned   map[string]*schema `json:"patternProperties,omitempty"`
	// Others is false, or the *schema of the keys that are not named.
	Others      any                `json:"additionalProperties,omitzero"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	AllOf       []*schema          `json:"allOf,omitempty"`
	If          *schema            `json:"if,omitzero"`
	Then        *schema            `json:"then,omitzero"`
	Else        *schema            `json:"else,omitzero"`
	Definitions map[string]*schema `json:"definitions,omitempty"`
}

func ofType(names ...string) *schema { return &schema{Type: names} }
func ref(name string) *schema        { return &schema{Ref: "#/definitions/" + name} }

func (s schema) saying(description string) *schema {
	s.Description = description
	return &s
}

func object(required []string, properties map[string]*schema) *schema {
	return &schema{Type: []string{"object"}, Required: required, Properties: properties, Others: false}
}

// scalars are what a plan may write where text is expected: 007 and true are read as they are written.
var scalars = []string{"string", "number", "boolean"}

// Schema returns a JSON Schema of the plans that use these stages.
func (r Signatures) Schema() ([]byte, error) {
	param := object([]string{"type"}, map[string]*schema{
		"type":        {Enum: slices.Concat(paramTypeNames, slices.Sorted(maps.Keys(r.handleTypes())))},
		"default":     {Description: "Without a default, the param must be given with --set."},
		"description": ofType("string"),
	})
	root := object([]string{"stages"}, map[string]*schema{
		"name":        ofType(scalars...).saying("Names the run's folder and report. Default: the file's name."),
		"description": ofType("string"),
		"params":      {Type: []string{"object", "null"}, Others: param, Description: "Values that --set can change."},
		"stages": {Type: []string{"array"},
			Items: &schema{If: &schema{Required: []string{"stages"}}, Then: ref("group"), Else: ref("stage")}},
	})
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", "cuaplan plan"
	root.Patterned = map[string]*schema{"^x-": {}}
	root.Definitions = map[string]*schema{
		"expression": {Type: []string{"string"}, Pattern: `\$\{\{`},
		"stage":      r.stageSchema(),
		"group":      groupSchema(),
	}
	return record.Encode(root)
}

func sharedKeys(properties map[string]*schema) map[string]*schema {
	properties["id"] = &schema{Type: []string{"string"}, Pattern: identifier.String(),
		Description: "Names the folder, and the outputs as stages.ID.OUTPUT."}
	properties["if"] = ofType("string", "boolean").saying("A condition; if it is false, this is skipped.")
	return properties
}

func (r Signatures) stageSchema() *schema {
	recipe := &schema{Type: []string{"string"}, Pattern: `\.ya?ml$`,
		Description: "A recipe's file, relative to this one."}
	uses := &schema{AnyOf: []*schema{recipe}}
	stage := object([]string{"uses"}, sharedKeys(map[string]*schema{
		"uses": uses,
		"with": ofType("object", "null").saying("The stage's inputs, or the recipe's params."),
		"expect": {Type: []string{"string", "boolean", "array"},
			Description: "Conditions over the stage's own outputs; if one is false, the stage fails."},
		"timeout": timeoutField.schema().saying("How long the stage may take, such as 30s or 10m."),
		"always":  ofType("boolean").saying("Run the stage after a failure or Ctrl-C too."),
	}))
	for _, each := range r {
		uses.AnyOf = append(uses.AnyOf, &schema{Const: each.Name, Description: each.Summary})
		with := objectOf(each.Inputs)
		then := &schema{Properties: map[string]*schema{"with": with}}
		if len(with.Required) > 0 {
			then.Required = []string{"with"}
		} else {
			with.Type = append(with.Type, "null")
		}
		matches := &schema{Required: []string{"uses"}, Properties: map[string]*schema{"uses": {Const: each.Name}}}
		stage.AllOf = append(stage.AllOf, &schema{If: matches, Then: then})
	}
	return stage
}

func groupSchema() *schema {
	list := &schema{AnyOf: []*schema{ofType("array"), ref("expression")}}
	group := objectOf(settingFields)
	group.Required, group.Properties = []string{"id", "stages"}, sharedKeys(group.Properties)
	group.Properties["matrix"] = &schema{Type: []string{"object"}, Others: list,
		Description: "A list of values for each key; every combination is a job.",
		Properties: map[string]*schema{
			excludeKey: list.saying("Combinations to leave out: maps from some of the keys to a value of each."),
		}}
	group.Properties["slots"] = list.saying("Where jobs run side by side: " +
		"maps with a url, and the matrix values that each serves.")
	group.Properties["stages"] = &schema{Type: []string{"array"}, Items: ref("stage")}
	return group
}

func objectOf(fields []Field) *schema {
	result := object(nil, map[string]*schema{})
	for _, field := range fields {
		result.Properties[field.Name] = field.schema()
		if field.Required {
			result.Required = append(result.Required, field.Name)
		}
	}
	return result
}

func (f Field) schema() *schema {
	result := &schema{Description: f.Doc, AnyOf: []*schema{ref("expression")}}
	if f.Default != "" {
		result.Default = source.Number(f.Default)
		if f.bare().Kind() == reflect.Bool {
			result.Default = f.Default == "true"
		}
	}
	if written := f.writtenSchema(); written != nil {
		result.AnyOf = slices.Insert(result.AnyOf, 0, written)
	}
	return result
}

// writtenSchema is what the field takes other than an expression, or nil.
func (f Field) writtenSchema() *schema {
	switch name := f.TypeName(); {
	case f.IsHandle() && !f.takesPath:
		return nil
	case len(f.Enum) > 0:
		return &schema{Enum: f.Enum}
	case name == "any":
		return &schema{}
	case name == "bool":
		return ofType("boolean")
	case name == "int" || name == "float":
		return &schema{Type: []string{map[string]string{"int": "integer", "float": "number"}[name]},
			Minimum: bound(f.Min), Maximum: bound(f.Max)}
	case f.bare() == durationType:
		return &schema{Type: []string{"string", "integer"}, Pattern: `^([0-9.]+(ns|us|ms|s|m|h))+$|^0$`,
			Maximum: bound("0")}
	case f.bare() == declaredType:
		return &schema{Type: []string{"object"}, Others: &schema{Enum: paramTypeNames}}
	case f.bare().Kind() == reflect.Slice:
		return ofType("array")
	case len(f.fields) > 0:
		return objectOf(f.fields)
	}
	return ofType(scalars...)
}

func bound(text string) *float64 {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return &number
	}
	return nil
}
