package formula

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/expr-lang/expr/types"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/source"
)

// Handle is a value that expressions pass along and cannot look into.
type Handle interface{ HandleName() string }

// Opaque carries a Handle through expr, which would otherwise follow its pointer.
type Opaque struct{ handle Handle }

// Handle returns what the value carries.
func (o Opaque) Handle() Handle { return o.handle }

// MarshalJSONTo writes the handle as it writes itself.
func (o Opaque) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, o.handle)
}

var (
	handleType = reflect.TypeFor[Handle]()
)

func isHandle(t reflect.Type) bool { return t.Implements(handleType) }

func deref(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

var fieldCache sync.Map // reflect.Type to map[string]reflect.StructField

// fieldsOf names a struct's fields as its JSON does.
func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.(map[string]reflect.StructField)
	}
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func member(owner any, name string) (any, bool) {
	if fields, ok := owner.(map[string]any); ok {
		value, found := fields[name]
		return value, found
	}
	switch value := reflect.Indirect(reflect.ValueOf(owner)); value.Kind() {
	case reflect.Struct:
		if field, found := fieldsOf(value.Type())[name]; found {
			return value.FieldByIndex(field.Index).Interface(), true
		}
	case reflect.Map:
		return member(Plain(owner), name)
	}
	return nil, false
}

// Plain turns a Go value into what expressions see: nil, bool, int, float64, string, time.Duration,
// source.Spelled, Opaque, []any or map[string]any. Other named types must not get through, since expr finds them
// unequal to literals.
func Plain(value any) any {
	switch value := value.(type) {
	case nil, bool, int, float64, source.Spelled, string, time.Duration, Opaque, []any, map[string]any:
		return value
	case Handle:
		return Opaque{value}
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Pointer && !v.IsNil():
		return Plain(v.Elem().Interface())
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.CanInt():
		return int(v.Int())
	case v.CanUint():
		return int(v.Uint())
	case v.CanFloat():
		return v.Float()
	case v.Kind() == reflect.String:
		return v.String()
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = Plain(v.Index(i).Interface())
		}
		return items
	case v.Kind() == reflect.Map:
		entries := make(map[string]any, v.Len())
		for key, entry := range v.Seq2() {
			entries[fmt.Sprint(key)] = Plain(entry.Interface())
		}
		return entries
	case v.Kind() == reflect.Struct:
		entries := map[string]any{}
		for name, field := range fieldsOf(v.Type()) {
			entries[name] = Plain(v.FieldByIndex(field.Index).Interface())
		}
		return entries
	}
	return nil
}

// Sample returns a plain value of the kind that t yields, to tell what an expression will fit before it has a value.
func Sample(t reflect.Type) any {
	switch {
	case t == nil || t.Kind() == reflect.Interface:
		return nil
	case t.Kind() == reflect.Pointer:
		return Plain(reflect.New(t.Elem()).Interface())
	case t.Kind() == reflect.Slice:
		return []any{}
	}
	return Plain(reflect.Zero(t).Interface())
}

func exprType(t reflect.Type, depth int) types.Type {
	const deepest = 8 // a type may contain itself
	sample := Sample(t)
	switch {
	case sample == nil || depth > deepest:
		return types.Any
	case isHandle(t):
		return types.TypeOf(sample)
	case deref(t).Kind() == reflect.Slice:
		return types.Array(exprType(deref(t).Elem(), depth+1))
	case deref(t).Kind() == reflect.Struct:
		fields := types.Map{}
		for name, field := range fieldsOf(deref(t)) {
			fields[name] = exprType(field.Type, depth+1)
		}
		return fields
	}
	return types.TypeOf(sample)
}

// Describe names the kind of a plain value for a user.
func Describe(value any) string {
	switch value := value.(type) {
	case bool:
		return "true or false"
	case int:
		return "a whole number"
	case float64, source.Spelled:
		return "a number"
	case string:
		return "text"
	case time.Duration:
		return "a duration"
	case []any:
		return "a list"
	case map[string]any:
		return "a map"
	case Opaque:
		return "the " + value.handle.HandleName() + " handle"
	}
	return "empty"
}

// DescribeType is Describe for the values of a type.
func DescribeType(t reflect.Type) string { return Describe(Sample(t)) }

// Print gives the text of a plain scalar.
func Print(value any) (string, bool) {
	switch value := value.(type) {
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	case bool, int, source.Spelled, string, time.Duration:
		return fmt.Sprint(value), true
	}
	return "", false
}
