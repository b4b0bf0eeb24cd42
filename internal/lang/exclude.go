package lang

import (
	"maps"
	"slices"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

// excludeKey is the one key of a matrix that is not an axis.
const excludeKey = "exclude"

// maxExclusions bounds the work of leaving combinations out, which is done for each of them.
const maxExclusions = 1000

// exclusion is an item of `exclude`. For each axis that it names, it has the names of the values that it matches.
type exclusion map[int]map[string]bool

func (e exclusion) covers(j *Job) bool {
	for i, names := range e {
		if !names[j.Values[i].Name] {
			return false
		}
	}
	return true
}

// exclusions evaluates a matrix's `exclude`.
func (b *binder) exclusions(node *source.Node, axes []axis) (found []exclusion) {
	if node == nil {
		return nil
	}
	b.incomplete, b.awaited = false, false
	if b.data(node); b.incomplete {
		b.requireKnown(node)
		return nil
	}
	list := b.resolve(node)
	if list.Kind != source.List || len(list.Items) > maxExclusions {
		b.report(list.Pos, "`exclude` must be a list of up to %d combinations, such as [{task: a, arm: vm}]",
			maxExclusions)
		return nil
	}
	for _, item := range list.Items {
		if item = b.resolve(item); len(item.Entries) == 0 {
			b.report(item.Pos, "an item of `exclude` is a map from matrix keys to values, such as {task: a, arm: vm}")
		} else {
			found = append(found, b.exclusion(item, axes))
		}
	}
	return found
}

// exclusion reports a key or a value that the matrix does not have: a slip there would run what was to be left out.
func (b *binder) exclusion(item *source.Node, axes []axis) exclusion {
	keys := make([]string, len(axes))
	for i, a := range axes {
		keys[i] = a.key
	}
	// Like any object in a matrix, the item may have a name, which matches nothing.
	isLabel := func(e source.Entry) bool { return e.Key == "id" || e.Key == "name" }
	if rest := slices.DeleteFunc(slices.Clone(item.Entries), isLabel); len(rest) > 0 {
		b.knownKeys(&source.Node{Entries: rest}, "the matrix", keys, nil)
	} else {
		b.knownKeys(item, "the matrix", keys, nil)
	}
	found := exclusion{}
	for i, a := range axes {
		wanted := item.Get(a.key)
		if wanted == nil {
			continue
		}
		found[i] = map[string]bool{}
		for n, value := range a.values {
			if b.describes(wanted, value) {
				found[i][a.names[n]] = true
			}
		}
		if wanted = b.resolve(wanted); len(found[i]) == 0 && wanted.Kind == source.Scalar {
			b.report(wanted.Pos, "the matrix key %s has no value %q to exclude; %s",
				a.key, textOf(wanted), plain.Suggest(textOf(wanted), a.names))
		} else if len(found[i]) == 0 {
			b.report(wanted.Pos, "no value of the matrix key %s has these fields, so nothing is excluded%s",
				a.key, fieldsHint(a.values[0]))
		}
	}
	return found
}

// describes says whether wanted is a value's name, or a map of some of its fields.
func (b *binder) describes(wanted *source.Node, value any) bool {
	switch wanted = b.resolve(wanted); wanted.Kind {
	case source.Map:
		fields, isMap := value.(map[string]any)
		differs := func(entry source.Entry) bool { return !b.describes(entry.Value, fields[entry.Key]) }
		return isMap && !slices.ContainsFunc(wanted.Entries, differs)
	case source.List:
		items, isList := value.([]any)
		return isList && slices.EqualFunc(wanted.Items, items, b.describes)
	}
	name, named := nameOf(value)
	return named && name == shorten(textOf(wanted), maxNameBytes)
}

func fieldsHint(value any) string {
	if fields, isMap := value.(map[string]any); isMap {
		return "; the first has " + plain.List(slices.Sorted(maps.Keys(fields)))
	}
	return "; the first is " + formula.Describe(value)
}
