package lang

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

// maxClashes bounds the clashes of names that one matrix key lists.
const maxClashes = 100

// axis names each value of a matrix key, and reports the values that have no name or share one.
func (b *binder) axis(entry source.Entry, values []any) axis {
	found := axis{Pos: entry.Value.Pos, key: entry.Key, values: values}
	first, clashes := map[string]int{}, 0
	for i, value := range values {
		item := entry.Value
		if i < len(item.Items) {
			item = item.Items[i]
		}
		name, named := nameOf(value)
		earlier, twice := first[strings.ToLower(name)]
		switch {
		case !b.keepsDigits(item.Pos, item):
		case !named:
			b.report(item.Pos, "%s", unnamed(entry.Key, i, value))
			return found
		case twice:
			if clashes++; clashes <= maxClashes {
				b.report(item.Pos, "%s", clash(entry.Key, name, values, earlier, i))
			}
		default:
			first[strings.ToLower(name)] = i
		}
		found.names = append(found.names, name)
	}
	if clashes > maxClashes {
		b.report(entry.Value.Pos, "%d more values of the matrix key %s have the name of an earlier one",
			clashes-maxClashes, entry.Key)
	}
	return found
}

// nameOf names a value by itself, by the field that load() was told of, or by its id or name.
func nameOf(value any) (string, bool) {
	if origin := source.OriginOf(value); origin != nil && origin.Name != "" {
		value = origin.Name
	} else if object, ok := value.(map[string]any); ok {
		if value = object["id"]; value == nil {
			value = object["name"]
		}
	}
	name, ok := formula.Print(formula.Bare(value)) // stored runs key the JSON id 1.0 as 1
	return shorten(name, maxNameBytes), ok
}

func unnamed(key string, index int, value any) string {
	origin := source.OriginOf(value)
	if origin == nil {
		return fmt.Sprintf("value %d of the matrix key %s is %s with no `id` or `name`, "+
			"so its jobs would have no key; give it one", index+1, key, formula.Describe(value))
	}
	fields, likely := formula.FieldNames(value.(map[string]any)), "FIELD"
	endsInID := func(field string) bool { return strings.HasSuffix(strings.ToLower(field), "id") }
	if i := slices.IndexFunc(fields, endsInID); i >= 0 {
		likely = fields[i]
	}
	return fmt.Sprintf("the record at %s has no `id` or `name`, so its jobs would have no key; name the field that "+
		"is one, as in %s; it has %s", origin, loadNamedBy(likely), plain.List(fields))
}

// loadNamedBy writes a call of load() with the quotes that YAML needs around it.
func loadNamedBy(fields ...string) string {
	id := `"` + strings.Join(fields, `", "`) + `"`
	if len(fields) > 1 {
		id = "[" + id + "]"
	}
	return `'${{ load("PATTERN", {id: ` + id + `}) }}'`
}

func clash(key, name string, values []any, earlier, later int) string {
	a, b := source.OriginOf(values[earlier]), source.OriginOf(values[later])
	if a == nil || b == nil {
		return fmt.Sprintf("values %d and %d of the matrix key %s are both named %q, "+
			"so their jobs would have one key; give each its own, and use `repeat` to run one twice",
			earlier+1, later+1, key, name)
	}
	one, other := values[earlier].(map[string]any), values[later].(map[string]any)
	fields := b.NamedBy
	if fields == nil && other["id"] != nil {
		fields = []string{"id"}
	} else if fields == nil {
		fields = []string{"name"}
	}
	adding := func(place string) string {
		return "give each its own id, or add the " + place + " to it: " +
			loadNamedBy(append([]string{"_" + place}, fields...)...)
	}
	remedy := "give each its own id, or name another field, as in " + loadNamedBy("FIELD")
	switch {
	case a.File == b.File && reflect.DeepEqual(formula.Bare(one), formula.Bare(other)):
		remedy = "list it once, and use `repeat` to run it twice"
	case !reflect.DeepEqual(one["_folder"], other["_folder"]):
		remedy = adding("folder")
	case a.File != b.File:
		remedy = adding("file")
	}
	return fmt.Sprintf("the records at %s and %s are both named %q, so their jobs would have one key; %s",
		a, b, name, remedy)
}

// origins says where the job's loaded records stand, as " (tasks.csv:3)", leaving out those that message names.
func (j *Job) origins(message string) string {
	var places []string
	for _, label := range j.Values {
		origin := source.OriginOf(j.matrix[label.Key])
		if origin != nil && !strings.Contains(message, origin.String()) {
			places = append(places, origin.String())
		}
	}
	if places == nil {
		return ""
	}
	return " (" + strings.Join(places, ", ") + ")"
}
