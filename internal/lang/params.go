package lang

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

type param struct {
	typ reflect.Type
	// value is nil if the plan is wrong about the param.
	value any
	// pinned says that the param bears on what the stages do, and so on the fingerprint.
	pinned atomic.Bool
	// mayBeNil says that the default is null.
	hasDefault, mayBeNil bool
	// given is set for a recipe's param that is under `with`. It comes before value.
	given *givenValue
}

// fixed is the value that needs no evaluation, or pending after a mistake.
func (p *param) fixed() any {
	if p.value == nil && !p.mayBeNil {
		return pending{}
	}
	return p.value
}

func (p *Plan) paramsOf(r *recipe) map[string]*param {
	if r == nil {
		return p.params
	}
	return r.params
}

var (
	paramKeys      = []string{"type", "default", "description"}
	paramTypeNames = []string{"string", "int", "float", "bool", "duration", "path", "list", "map"}
	paramTypes     = map[string]reflect.Type{
		"string": reflect.TypeFor[string](), "int": reflect.TypeFor[int](), "float": reflect.TypeFor[float64](),
		"bool": reflect.TypeFor[bool](), "duration": durationType, "path": pathType,
		"list": reflect.TypeFor[[]any](), "map": reflect.TypeFor[map[string]any](),
	}
	identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)
)

// checkName reports a name that an expression could not spell.
func (c *compiler) checkName(at source.Pos, what, name string) {
	if identifier.MatchString(name) {
		return
	}
	remedy := "use up to 64 letters, digits and _, and start with a letter"
	if fixed := strings.NewReplacer("-", "_", " ", "_").Replace(name); identifier.MatchString(fixed) {
		remedy = "write " + fixed
	}
	c.report(at, "%s %q cannot be used in an expression; %s", what, name, remedy)
}

// typeNamed finds a type among those of params, and the given ones.
func (c *compiler) typeNamed(node *source.Node, more map[string]reflect.Type) reflect.Type {
	t := cmp.Or(paramTypes[node.Text], more[node.Text])
	if t == nil && !c.plan.folder.Replayed() { // else it is the handle of a stage that this program lacks
		names := slices.Concat(paramTypeNames, slices.Sorted(maps.Keys(more)))
		c.report(node.Pos, "there is no type %q; %s", node.Text, plain.Suggest(node.Text, names))
	}
	return t
}

func (c *compiler) paramEntries(node *source.Node) []source.Entry {
	if node == nil {
		return nil
	} else if node.Kind != source.Map && !node.IsNull() {
		c.report(node.Pos, "params must be a map, such as slot: {type: string}")
	}
	return node.Entries
}

func (c *compiler) params(node *source.Node, set map[string]string) {
	for _, entry := range c.paramEntries(node) {
		p, name := c.declaredParam(entry, nil), entry.Key
		c.plan.params[name] = p
		switch text, given := set[name]; {
		case p.typ == nil:
		case given:
			p.value = c.setParam(entry.Pos, name, p.typ, text)
		case !p.hasDefault:
			c.report(entry.Pos, "the param %s has no default; give it with --set %s=VALUE", name, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if c.plan.params[name] == nil {
			c.report(source.Pos{}, "--set %s: the plan has no such param; %s",
				name, plain.Suggest(name, slices.Sorted(maps.Keys(c.plan.params))))
		}
	}
}

// declaredParam reads the type and the default of a param of r.
func (c *compiler) declaredParam(entry source.Entry, r *recipe) *param {
	p, name := &param{}, entry.Key
	c.checkName(entry.Pos, "the param name", name)
	c.knownKeys(entry.Value, "a param", paramKeys, func(key string) string {
		return map[string]string{"required": "one without a default is required"}[key]
	})
	var handles map[string]reflect.Type
	if r != nil {
		handles = c.stages.handleTypes()
	}
	if typeNode := entry.Value.Get("type"); typeNode != nil {
		p.typ = c.typeNamed(typeNode, handles)
	} else if !misspelt(entry.Value, "type", paramKeys) {
		c.report(entry.Pos, "the param %s needs a type, as in %s: {type: string, default: ...}", name, name)
	}
	fallback := entry.Value.Get("default")
	p.hasDefault = fallback != nil || misspelt(entry.Value, "default", paramKeys)
	switch {
	case p.typ == nil || fallback == nil:
	case formula.HasExpression(fallback.Text):
		c.report(fallback.Pos, "a default cannot hold an expression; put the expression where the param is used")
	case fallback.IsNull():
		p.mayBeNil = true
	default:
		for _, item := range fallback.Items {
			c.keepsDigits(item.Pos, item)
		}
		p.value = c.convert(c.plan.dirOf(r), "the default of "+name, p.typ, fallback)
	}
	return p
}

func (c *compiler) setParam(at source.Pos, name string, t reflect.Type, text string) any {
	node := source.Typed(text, at)
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		parsed, wrong := source.NewFile("--set "+name, []byte(text)).Parse()
		if len(wrong) > 0 {
			c.report(at, "--set %s: %s", name, wrong[0].Message)
			return nil
		}
		for _, item := range parsed.Items {
			c.keepsDigits(at, item)
		}
		node = source.Computed(parsed.Whole(), at)
	}
	return c.convert(c.plan.recording.WorkDir, "--set "+name, t, node)
}

func (c *compiler) convert(dir, name string, t reflect.Type, node *source.Node) any {
	value, problems := convert(dir, name, t, node)
	c.problems = append(c.problems, problems...)
	return asGiven(value, node)
}

// asGiven puts back, in a param's converted value, the spelling of its numbers and the origin of its records.
func asGiven(value any, node *source.Node) any {
	if value != nil && node.Kind != source.Scalar {
		return node.Whole()
	}
	return source.Spell(value, textOf(node))
}

// convert gives a node without expressions as the plain value of a param type, or nil.
func convert(dir, name string, t reflect.Type, node *source.Node) (any, []source.Mistake) {
	b := &binder{dir: dir}
	target := reflect.New(t).Elem()
	if b.bind(node, Field{Name: name, typ: t}, target); len(b.problems) > 0 {
		return nil, b.problems
	}
	return formula.Plain(target.Interface()), nil
}
