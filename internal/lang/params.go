package lang

import (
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

func (c *compiler) typeNamed(node *source.Node) reflect.Type {
	if t, ok := paramTypes[node.Text]; ok {
		return t
	}
	c.report(node.Pos, "there is no type %q; %s", node.Text, plain.Suggest(node.Text, paramTypeNames))
	return nil
}

func (c *compiler) params(node *source.Node, set map[string]string) {
	if node != nil && node.Kind != source.Map && !node.IsNull() {
		c.report(node.Pos, "params must be a map, such as slot: {type: string}")
	} else if node != nil {
		for _, entry := range node.Entries {
			c.checkName(entry.Pos, "the param name", entry.Key)
			c.plan.params[entry.Key] = c.param(entry, set)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if c.plan.params[name] == nil {
			c.report(source.Pos{}, "--set %s: the plan has no such param; %s",
				name, plain.Suggest(name, slices.Sorted(maps.Keys(c.plan.params))))
		}
	}
}

func (c *compiler) param(entry source.Entry, set map[string]string) *param {
	p, name := &param{}, entry.Key
	c.knownKeys(entry.Value, "a param", paramKeys, func(key string) string {
		return map[string]string{"required": "one without a default is required"}[key]
	})
	if typeNode := entry.Value.Get("type"); typeNode != nil {
		p.typ = c.typeNamed(typeNode)
	} else if !misspelt(entry.Value, "type", paramKeys) {
		c.report(entry.Pos, "the param %s needs a type, as in %s: {type: string, default: ...}", name, name)
	}
	if p.typ == nil {
		return p
	}
	fallback := entry.Value.Get("default")
	if fallback != nil && formula.HasExpression(fallback.Text) {
		c.report(fallback.Pos, "a default cannot hold an expression; put the expression where the param is used")
	} else if fallback != nil {
		for _, item := range fallback.Items {
			c.keepsDigits(item.Pos, item)
		}
		p.value = c.convert(c.plan.Dir, "the default of "+name, p.typ, fallback)
	}
	if text, given := set[name]; given {
		p.value = c.setParam(entry.Pos, name, p.typ, text)
	} else if fallback == nil && !misspelt(entry.Value, "default", paramKeys) {
		c.report(entry.Pos, "the param %s has no default; give it with --set %s=VALUE", name, name)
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
		node = source.Computed(parsed.Plain(), at)
	}
	return c.convert(c.plan.recording.WorkDir, "--set "+name, t, node)
}

func (c *compiler) convert(dir, name string, t reflect.Type, node *source.Node) any {
	value, problems := convert(dir, name, t, node)
	c.problems = append(c.problems, problems...)
	return value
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
