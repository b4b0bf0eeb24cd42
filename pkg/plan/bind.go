package plan

import (
	"reflect"
	"time"

	"github.com/cuaplan/cuaplan/internal/source"
	"github.com/cuaplan/cuaplan/pkg/plan/internal/formula"
)

// binder fills typed values from nodes, evaluating the expressions in them.
type binder struct {
	reading
	step *step
	// dir is what paths are relative to.
	dir string
	// touches says that paths and programs must exist.
	touches   bool
	addresses []placedAddress
	handles   []Handle
}

type placedAddress struct {
	Address
	source.Pos
}

func newBinder(s *step, in *scope) *binder {
	return &binder{reading: reading{scope: in}, step: s, dir: in.plan.dir, touches: !in.blind}
}

// binding is a stage's inputs, as far as they are known.
type binding struct {
	*binder
	value                 reflect.Value
	timeout               time.Duration
	given, unknown, wrong map[string]bool
}

var timeoutField = Field{Name: "timeout", typ: durationType, Min: "1ms"}

func bindInputs(s *step, in *scope) *binding {
	b := &binding{
		binder: newBinder(s, in), value: reflect.New(s.stage.in).Elem(), timeout: s.stage.timeout,
		given: map[string]bool{}, unknown: map[string]bool{}, wrong: map[string]bool{},
	}
	if node := s.node.Get("timeout"); node != nil {
		b.bind(node, timeoutField, reflect.ValueOf(&b.timeout).Elem())
	}
	for _, field := range s.stage.Inputs {
		b.incomplete = false
		before := len(b.problems)
		b.input(field, b.value.FieldByIndex(field.index))
		b.wrong[field.Name] = b.wrong[field.Name] || len(b.problems) > before
		b.unknown[field.Name] = b.incomplete || b.wrong[field.Name]
	}
	return b
}

func (b *binding) input(field Field, target reflect.Value) {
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

func (b *binding) boundHandle(from output) any {
	if b.scope.blind {
		return pending{}
	}
	value, err := b.output(b.scope.outcome(from.id), from)
	if err != nil {
		b.lacks(b.step.node.Pos, err)
	} else if handle, made := value.(Handle); made {
		return formula.Plain(handle)
	}
	return pending{}
}

func (b *binding) placeOf(input string) source.Pos {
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
	if !field.Required && !field.IsHandle() && !node.Written && (node.IsNull() || node.Value == "" && field.bare() == pathType) {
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
	t := b.step.templates[node]
	if !t.alone() && node.CutByComment() {
		b.report(node.Pos, "%s", source.CutRemedy)
	}
	return source.Computed(b.render(t), node.Pos)
}

// data gives the plain value of a node whose type is open. Parts of it may be pending.
func (b *binder) data(node *source.Node) any {
	return node.Data(func(leaf *source.Node) any {
		if leaf.CutByComment() && !formula.Holds(leaf.Text) {
			b.report(leaf.Pos, "%s", source.CutRemedy)
		}
		value := b.resolve(leaf).Plain()
		switch value := value.(type) {
		case pending:
			b.incomplete = true
		case formula.Opaque:
			b.handles = append(b.handles, value.Handle())
		}
		return value
	})
}
