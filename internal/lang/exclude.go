package lang

import (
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
	isLabel := func(entry source.Entry) bool { return !slices.Contains(keys, entry.Key) && b.isLabel(entry, axes) }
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
		} else if len(found[i]) == 0 && wanted.Kind == source.List {
			b.report(wanted.Pos, "no value of the matrix key %s is this list; give each value an item of its own",
				a.key)
		} else if len(found[i]) == 0 {
			b.report(wanted.Pos, "no value of the matrix key %s has these fields, so nothing is excluded%s",
				a.key, fieldsHint(a.values[0]))
		}
	}
	return found
}

// isLabel says that an entry is the item's own id or name, which matches nothing. It reports one that names a value
// of the matrix: that was meant to narrow the item, which would leave out too much without it.
func (b *binder) isLabel(entry source.Entry, axes []axis) bool {
	if entry.Key != "id" && entry.Key != "name" {
		return false
	}
	name := textOf(b.resolve(entry.Value))
	if i := slices.IndexFunc(axes, func(a axis) bool { return slices.Contains(a.names, name) }); i >= 0 {
		b.report(entry.Pos, "the matrix has no key %s; to leave out that value of %s, write `%[2]s: %s`",
			entry.Key, axes[i].key, name)
	}
	return true
}

// describes says whether wanted is a value as it was written, an object's name, or a map of some of its fields.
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
	if text, isScalar := formula.Print(value); isScalar {
		return text == textOf(wanted)
	}
	name, named := nameOf(value)
	return named && name == shorten(textOf(wanted), maxNameBytes)
}

func fieldsHint(value any) string {
	if fields, isMap := value.(map[string]any); isMap {
		return "; the first has " + plain.List(formula.FieldNames(fields))
	}
	return "; the first is " + formula.Describe(value)
}
