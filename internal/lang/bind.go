package lang

import (
	"reflect"
	"time"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/source"
)

// binder fills typed values from nodes, evaluating the expressions in them.
type binder struct {
	evaluator
	step *Step
	// dir is what paths are relative to.
	dir string
	// checksDisk says that paths and programs must exist.
	checksDisk bool
	addresses  []placedAddress
	handles    []Handle
	// taken has, in a replayed plan, the path of each handle by its input.
	taken map[string]string
}

type placedAddress struct {
	Address
	source.Pos
}

func newBinder(s *Step, in *Scope) *binder {
	onDisk := !in.typesOnly && !in.plan.folder.Replayed()
	return &binder{evaluator: evaluator{scope: in}, step: s, dir: s.Dir, checksDisk: onDisk, taken: map[string]string{}}
}

// Binding is a stage's inputs, as far as they are known.
type Binding struct {
	*binder
	// Value is the stage's input struct.
	Value                 reflect.Value
	Timeout               time.Duration
	given, unknown, wrong map[string]bool
}

var timeoutField = Field{Name: "timeout", typ: durationType, Min: "1ms"}

func bindInputs(s *Step, in *Scope) *Binding {
	b := &Binding{
		binder: newBinder(s, in), Value: reflect.New(s.Stage.In).Elem(), Timeout: s.Stage.Timeout,
		given: map[string]bool{}, unknown: map[string]bool{}, wrong: map[string]bool{},
	}
	if node := s.node.Get("timeout"); node != nil {
		b.bind(node, timeoutField, reflect.ValueOf(&b.Timeout).Elem())
	}
	b.fillWrittenCommand()
	for _, field := range s.Stage.Inputs {
		b.incomplete = false
		before := len(b.problems)
		b.input(field, b.Value.FieldByIndex(field.index))
		b.wrong[field.Name] = b.wrong[field.Name] || len(b.problems) > before
		b.unknown[field.Name] = b.incomplete || b.wrong[field.Name]
	}
	return b
}

func (b *Binding) input(field Field, target reflect.Value) {
	node := b.step.node.Get("with").Get(field.Name)
	from, bound := b.step.bound[field.Name]
	switch {
	case bound && from == nil:
		node, b.wrong[field.Name] = &source.Node{Value: pending{}}, true
	case bound:
		node = &source.Node{Pos: b.step.node.Pos, Value: b.boundHandle(*from)}
	case node == nil && field.Required:
		node, b.wrong[field.Name] = &source.Node{Value: pending{}}, true
	case node != nil && field.typ == conditionType:
		target.Set(reflect.ValueOf(Condition{b.step.conditions[node], b.scope}))
		b.given[field.Name] = true
		return
	case node != nil && field.typ == declaredType:
		target.Set(reflect.ValueOf(Declared{b.step.declared, b.dir}))
		b.given[field.Name] = true
		return
	}
	b.given[field.Name] = b.field(node, field, target)
}

func (b *Binding) boundHandle(from outputRef) any {
	if b.scope.typesOnly {
		return pending{}
	}
	value, err := b.output(b.scope.outputsOf(from.id), from)
	if err != nil {
		b.lacks(b.step.node.Pos, err)
	} else if handle, made := value.(Handle); made {
		return formula.Plain(handle)
	}
	return pending{}
}

func (b *Binding) placeOf(input string) source.Pos {
	if node := b.step.node.Get("with").Get(input); node != nil {
		return node.Pos
	}
	return b.step.node.Pos
}

// field sets target to the field's default, and then to node if that gives a value.
func (b *binder) field(node *source.Node, field Field, target reflect.Value) (given bool) {
	if field.Default != "" {
		b.bind(source.Typed(field.Default, source.Pos{}), field, target)
	} else if field.typ.Kind() == reflect.Struct {
		b.fields(&source.Node{}, field, target)
	}
	if node == nil {
		return false
	}
	node = b.resolve(node)
	// An expression can leave an input out, by yielding nil or an empty path.
	yieldsNothing := !node.Written && (node.IsNull() || node.Value == "" && field.bare() == pathType)
	if yieldsNothing && !field.Required && !field.IsHandle() {
		return false
	}
	b.bind(node, field, target)
	return true
}

// resolve replaces a scalar that holds expressions with its value.
func (b *binder) resolve(node *source.Node) *source.Node {
	if b.step == nil || b.step.templates[node] == nil {
		return node
	}
	return source.Computed(b.valueOf(node), node.Pos)
}

// valueOf is a scalar's value. It spares a large one, such as a matrix's tasks, the tree that resolve makes.
func (b *binder) valueOf(node *source.Node) any {
	if b.step == nil || b.step.templates[node] == nil {
		return node.Whole()
	}
	t := b.step.templates[node]
	if !t.isOneExpression() && node.CutByComment() {
		b.report(node.Pos, "%s", source.CutRemedy)
	}
	return b.render(t)
}

// data gives the plain value of a node whose type is open. Parts of it may be pending.
func (b *binder) data(node *source.Node) any { return formula.Bare(b.whole(node)) }

// whole is data for a value that expressions will read: its numbers keep their spelling, and its records their origin.
func (b *binder) whole(node *source.Node) any {
	if node.WasComputed() {
		b.note(node.Whole())
		return node.Whole()
	}
	return node.Data(func(leaf *source.Node) any {
		if leaf.CutByComment() && !formula.HasExpression(leaf.Text) {
			b.report(leaf.Pos, "%s", source.CutRemedy)
		}
		value := b.valueOf(leaf)
		b.note(value)
		return value
	})
}

// note looks through a value for handles, and for what is pending.
func (b *binder) note(value any) {
	switch value := value.(type) {
	case pending:
		b.incomplete = true
	case formula.Opaque:
		b.handles = append(b.handles, value.Handle())
	case []any:
		for _, item := range value {
			b.note(item)
		}
	case map[string]any:
		for _, key := range formula.FieldNames(value) {
			b.note(value[key])
		}
	}
}
