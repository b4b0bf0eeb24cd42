package trace

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// schema is what the tags of a row or document type ask of a JSON object.
type schema struct {
	fields   []*field
	required fieldSet
}

// fieldSet has one bit for each field of a schema.
type fieldSet uint32

type field struct {
	name     string
	letters  string // the name without its underscores
	index    int
	bit      fieldSet
	kind     reflect.Kind
	nonempty bool
	// refuseTrue and refuseFalse are for a flag that may have only one value.
	refuseTrue, refuseFalse bool
}

// mustBe words each kind of field for a message.
var mustBe = map[reflect.Kind]phrase{
	reflect.String:  "must be a string",
	reflect.Bool:    "must be true or false",
	reflect.Int:     "must be a whole number from 0",
	reflect.Pointer: "must be a number",
	reflect.Slice:   "must be a list of strings, none of them blank",
}

var schemas = sync.OnceValue(func() map[reflect.Type]*schema {
	all := map[reflect.Type]*schema{}
	for _, value := range []any{
		Manifest{}, Protocol{}, Policy{}, Episode{}, Observation{}, Action{}, Verdict{},
		Transition{}, Recovery{}, Replay{}, Outcome{}, module{}, omission{},
	} {
		all[reflect.TypeOf(value)] = newSchema(reflect.TypeOf(value))
	}
	return all
})

func newSchema(t reflect.Type) *schema {
	s := &schema{}
	for tagged := range t.Fields() {
		if !tagged.IsExported() {
			continue
		}
		if len(s.fields) == reflect.TypeFor[fieldSet]().Bits() {
			panic("trace: " + t.Name() + " has more fields than a fieldSet has bits")
		}
		name, _, _ := strings.Cut(tagged.Tag.Get("json"), ",")
		options := strings.Split(tagged.Tag.Get("trace"), ",")
		f := &field{
			name: name, letters: wordSeparators.Replace(name),
			index: tagged.Index[0], bit: 1 << len(s.fields), kind: tagged.Type.Kind(),
			nonempty:   slices.Contains(options, "nonempty"),
			refuseTrue: slices.Contains(options, "false"), refuseFalse: slices.Contains(options, "true"),
		}
		if slices.Contains(options, "required") {
			s.required |= f.bit
		}
		s.fields = append(s.fields, f)
	}
	return s
}

// field returns nil for a name that the schema does not know.
func (s *schema) field(name string) *field {
	if i := slices.IndexFunc(s.fields, func(f *field) bool { return f.name == name }); i >= 0 {
		return s.fields[i]
	}
	return nil
}

// misspelt gives the bit of the optional field that name spells in another style, as Mock and oracleKind do, or 0.
// A required field needs no such care, since it is then reported as missing.
func (s *schema) misspelt(name string) fieldSet {
	letters := wordSeparators.Replace(name)
	for _, f := range s.fields {
		if f.bit&s.required == 0 && strings.EqualFold(letters, f.letters) {
			return f.bit
		}
	}
	return 0
}

var wordSeparators = strings.NewReplacer("_", "", "-", "", " ", "")

// denialFlags has the name of every flag that must be false in some schema. Such a flag may be true on no object.
var denialFlags = sync.OnceValue(func() map[string]bool {
	flags := map[string]bool{}
	for _, s := range schemas() {
		for _, f := range s.fields {
			if f.refuseTrue {
				flags[f.name] = true
			}
		}
	}
	return flags
})
