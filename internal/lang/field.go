package lang

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Field is an input or an output, read from a struct field's tags. The comment on plan.Field lists them.
type Field struct {
	Name, Doc string
	Required  bool
	Default   string
	Enum      []string
	Min, Max  string

	// optional leaves a handle input nil where no earlier stage gives one.
	optional bool
	// takesPath lets a Stored input be given as a path.
	takesPath bool
	// file is where in its folder the stage saves a text output that is too long for run.json.
	file string
	// private marks an output that no public message may quote.
	private bool
	// loose marks an input that a resumed run may change.
	loose bool
	// isCommand marks a list that is a command, for this host or another.
	isCommand bool
	// isItem marks an item of a list of text, where any scalar is taken as its text.
	isItem bool
	typ    reflect.Type
	index  []int
	fields []Field
}

var (
	durationType  = reflect.TypeFor[time.Duration]()
	pathType      = reflect.TypeFor[Path]()
	addressType   = reflect.TypeFor[Address]()
	programType   = reflect.TypeFor[Program]()
	valueType     = reflect.TypeFor[Value]()
	conditionType = reflect.TypeFor[Condition]()
	declaredType  = reflect.TypeFor[Declared]()
	extraType     = reflect.TypeFor[Extra]()
)

// FieldsOf reads the tags of a struct. It panics if they are wrong, which is a bug in the stage.
func FieldsOf(t reflect.Type) []Field {
	var fields []Field
	for _, member := range reflect.VisibleFields(t) {
		tag, tagged := member.Tag.Lookup("plan")
		if !tagged && member.Type != extraType {
			continue
		}
		words := strings.Split(tag, ",")
		field := Field{
			Name: words[0], Doc: member.Tag.Get("doc"), Default: member.Tag.Get("default"),
			Min: member.Tag.Get("min"), Max: member.Tag.Get("max"), file: member.Tag.Get("file"),
			Required: slices.Contains(words[1:], "required"), optional: slices.Contains(words[1:], "optional"),
			takesPath: slices.Contains(words[1:], "path"), typ: member.Type, index: member.Index,
			private: slices.Contains(words[1:], "private"), loose: slices.Contains(words[1:], "loose"),
			isCommand: slices.Contains(words[1:], "command") || member.Type == programType,
		}
		if enum := member.Tag.Get("enum"); enum != "" {
			field.Enum = strings.Split(enum, ",")
		}
		if !member.IsExported() || field.takesPath && !member.Type.Implements(storedType) {
			panic(fmt.Sprintf("%s.%s must be exported, and a Stored handle if it takes a path", t, member.Name))
		}
		if inner := field.bare(); inner.Kind() == reflect.Struct && !field.IsHandle() {
			field.fields = FieldsOf(inner)
		}
		fields = append(fields, field)
	}
	return fields
}

// IsHandle says whether only a stage can make the field's value.
func (f Field) IsHandle() bool { return f.typ.Implements(handleType) }

// Fields lists the keys of an input that is a map with fixed keys.
func (f Field) Fields() []Field { return f.fields }

// bare is the field's type without the pointer that makes it nullable.
func (f Field) bare() reflect.Type {
	if f.typ.Kind() == reflect.Pointer && !f.IsHandle() {
		return f.typ.Elem()
	}
	return f.typ
}

// TypeName is the field's type as a plan's author knows it.
func (f Field) TypeName() string {
	if f.IsHandle() {
		name := f.handleName() + " handle"
		if f.takesPath {
			name += " or path"
		}
		return name
	}
	named := map[reflect.Type]string{
		durationType: "duration", pathType: "path", addressType: "URL or port", programType: "command",
		valueType: "any", conditionType: "condition", declaredType: "map of types",
	}
	if name, ok := named[f.bare()]; ok {
		return name
	}
	switch zero := reflect.Zero(f.bare()); {
	case zero.CanInt() || zero.CanUint():
		return "int"
	case zero.CanFloat():
		return "float"
	case zero.Kind() == reflect.Slice:
		return "list"
	case zero.Kind() == reflect.Struct || zero.Kind() == reflect.Map:
		return "map"
	}
	return f.bare().Kind().String()
}

// handleName names a handle's type. An input that takes several types is an interface, and goes by its own name.
func (f Field) handleName() string {
	if f.typ.Kind() == reflect.Interface {
		return f.Name
	}
	return reflect.Zero(f.typ).Interface().(Handle).HandleName()
}

func findField(fields []Field, name string) (Field, bool) {
	i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name })
	if i < 0 {
		return Field{}, false
	}
	return fields[i], true
}

func fieldNames(fields []Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}
