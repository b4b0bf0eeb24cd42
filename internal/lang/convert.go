package lang

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

// bind sets target from node, or reports why it cannot. What is pending is checked by its type and left unset.
func (b *binder) bind(node *source.Node, field Field, target reflect.Value) {
	node = b.resolve(node)
	t := target.Type()
	later, isPending := node.Value.(pending)
	var err error
	switch {
	case t == valueType:
		target.Set(reflect.ValueOf(Value{formula.AsWritten(b.whole(node)), true}))
	case isPending:
		b.incomplete = true
		err = bindPending(later, field, target)
	case node.IsNull():
		err = errors.New("has no value; give one, or leave the key out")
	case field.IsHandle():
		err = b.handle(node, field, target)
	case t.Kind() == reflect.Pointer:
		if target.IsNil() {
			target.Set(reflect.New(t.Elem()))
		}
		b.bind(node, field, target.Elem())
	case t.Kind() == reflect.Interface:
		target.Set(reflect.ValueOf(b.data(node)))
	case !fits(node, field, t):
		err = mismatch(field, t, describeNode(node))
	case t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Interface:
		err = b.list(node, field, target)
	case t.Kind() == reflect.Struct:
		b.fields(node, field, target)
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Map:
		target.Set(reflect.ValueOf(b.data(node)))
	default:
		err = b.scalar(node, field, target)
	}
	if err != nil {
		b.report(node.Pos, "%s %s", field.Name, err)
	}
}

// fits says whether a node is of a kind that can be bound to t.
func fits(node *source.Node, field Field, t reflect.Type) bool {
	_, text := node.Value.(string)
	_, whole := node.Value.(int)
	_, scalar := formula.Print(node.Value)
	switch kind := t.Kind(); {
	case kind == reflect.Slice:
		return node.Kind == source.List
	case kind == reflect.Struct || kind == reflect.Map:
		return node.Kind == source.Map
	case node.Written || field.isItem:
		return scalar // read from its text
	case t == addressType:
		return text || whole
	case t == durationType && text, kind == reflect.Float64 && whole:
		return true
	}
	return reflect.TypeOf(node.Value) == reflect.TypeOf(formula.Sample(t))
}

func bindPending(later pending, field Field, target reflect.Value) error {
	sample := formula.Sample(later.typ)
	if !field.IsHandle() {
		if sample != nil && !fits(source.Computed(sample, source.Pos{}), field, field.bare()) {
			return mismatch(field, field.bare(), formula.Describe(sample))
		}
		return nil
	}
	if field.typ.Kind() == reflect.Pointer {
		target.Set(reflect.New(field.typ.Elem()))
	}
	if opaque, isHandle := sample.(formula.Opaque); isHandle && later.typ.AssignableTo(field.typ) {
		target.Set(reflect.ValueOf(opaque.Handle()))
	} else if _, text := sample.(string); sample != nil && (!text || !field.takesPath) {
		return mismatch(field, field.typ, formula.Describe(sample))
	}
	return nil
}

func describeNode(node *source.Node) string {
	if node.Kind == source.Scalar && node.Written {
		return fmt.Sprintf("%q", plain.Short(node.Text, 60))
	}
	return formula.Describe(node.Plain())
}

func mismatch(field Field, t reflect.Type, got string) error {
	want, remedy := formula.DescribeType(t), ""
	switch {
	case field.IsHandle():
		want = "the " + field.TypeName()
		remedy = "; pass an earlier stage's output, as in ${{ stages.ID." + field.Name + " }}"
	case got == "text" && (t.Kind() == reflect.Int || t.Kind() == reflect.Float64):
		remedy = "; convert it with int() or float(), since a table's cells are text"
	case got == "text" && t.Kind() == reflect.Bool:
		remedy = `; compare it, as in == "TRUE", since a table's cells are text`
	case t == addressType:
		want = "a URL or a port"
	case t == programType:
		remedy = "; a command meets no shell, so write [program, argument, ...]"
	case t.Kind() == reflect.Slice:
		remedy = "; write [a, b]"
	case t.Kind() == reflect.Struct:
		remedy = "; its keys are " + plain.List(fieldNames(field.fields))
	case field.isItem && (got == "a list" || got == "a map"):
		remedy = "; use toJSON() or concat(), or quote text that holds \": \""
	case t.Kind() == reflect.String && (got == "a list" || got == "a map"):
		remedy = "; if it is meant as text, put it in quotes"
	case t.Kind() == reflect.String && strings.HasSuffix(got, "number"):
		remedy = "; string() gives it as it was written"
	}
	return fmt.Errorf("must be %s, not %s%s", want, got, remedy)
}

func (b *binder) handle(node *source.Node, field Field, target reflect.Value) error {
	if b.takeOnRecord(node, field) {
		return nil
	}
	if opaque, ok := node.Value.(formula.Opaque); ok && reflect.TypeOf(opaque.Handle()).AssignableTo(field.typ) {
		target.Set(reflect.ValueOf(opaque.Handle()))
		b.handles = append(b.handles, opaque.Handle())
		return nil
	}
	_ = bindPending(pending{}, field, target) // a Check never meets a nil handle
	if !field.takesPath || !fits(node, field, pathType) {
		return mismatch(field, field.typ, describeNode(node))
	}
	path, err := b.path(textOf(node))
	if err != nil || !b.checksDisk {
		b.incomplete = true
		return err
	}
	stored := target.Interface().(Stored)
	if err := stored.Open(path); err != nil {
		return errors.New("cannot be used: " + strings.ReplaceAll(err.Error(), path, textOf(node)))
	}
	b.handles = append(b.handles, stored)
	b.scope.plan.opened.Store(path, true)
	return nil
}

func (b *binder) path(text string) (string, error) {
	if text == "" {
		if b.checksDisk {
			return "", errors.New("is an empty path")
		}
		return "", nil
	}
	path := absolutePath(b.dir, text)
	if !b.checksDisk {
		return path, nil
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("names %s, which is not there; "+
			"a path in a plan is relative to this file's folder, and one in --set to the working directory", text)
	} else if err != nil {
		return "", fmt.Errorf("cannot be read: %w", err)
	}
	return path, nil
}

func (b *binder) list(node *source.Node, field Field, target reflect.Value) error {
	item := Field{Name: "an item of " + field.Name, typ: target.Type().Elem(), Enum: field.Enum}
	item.isItem = item.typ.Kind() == reflect.String
	target.Set(reflect.MakeSlice(target.Type(), len(node.Items), len(node.Items)))
	for i, child := range node.Items {
		if child.IsNull() && child.Text != "" { // ~ and null are words in a command
			child = source.Typed(child.Text, child.Pos)
		}
		b.bind(child, item, target.Index(i))
	}
	program, isProgram := target.Interface().(Program)
	if isProgram && len(program) == 0 {
		return errors.New("is an empty command; write [program, argument, ...]")
	} else if strings.Contains(strings.Join(program, ""), "\x00") {
		return errors.New("holds a NUL character, which no program can be given; remove it from the value")
	} else if isProgram && b.checksDisk && program[0] != "" {
		b.findFiles(program, node)
	}
	return nil
}

// fields binds a map with fixed keys.
func (b *binder) fields(node *source.Node, field Field, target reflect.Value) {
	names := fieldNames(field.fields)
	b.knownKeys(node, field.Name, names, nil)
	for _, inner := range field.fields {
		child := node.Get(inner.Name)
		if child == nil && inner.Required && node.Kind == source.Map && !misspelt(node, inner.Name, names) {
			b.report(node.Pos, "%s needs %q", field.Name, inner.Name)
		}
		inner.Name = field.Name + "." + inner.Name
		b.field(child, inner, target.FieldByIndex(inner.index))
	}
}
