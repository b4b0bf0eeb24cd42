package lang

import (
	"maps"
	"reflect"
	"slices"

	"github.com/cuaplan/cuaplan/internal/source"
)

// givenValue is what `with` gives a recipe's param. It is evaluated where a stage reads the param, and not before
// the recipe, so that a reset is not held up by an output that only another stage needs.
type givenValue struct {
	node *source.Node
	// holder has the value's templates. It is no step of the plan.
	holder *Step
	// pin compiles the value again, as one that counts towards the fingerprint, once such an expression reads it.
	pin func()
}

// recipeParams declares a recipe's params, and gives them the values under `with`.
func (c *compiler) recipeParams(r *recipe, declared *source.Node, at *surroundings) {
	with, entries := r.use.node.Get("with"), c.paramEntries(declared)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Key
	}
	if with != nil && with.Kind != source.Map && !with.IsNull() {
		c.report(with.Pos, "`with` must be a map of the recipe's params")
	} else if with != nil {
		c.knownKeys(with, "the recipe "+r.path, names, nil)
	}
	for _, entry := range entries {
		p := c.declaredParam(entry, r)
		r.params[entry.Key] = p
		switch node := with.Get(entry.Key); {
		case p.typ == nil:
		case node != nil:
			p.given = c.givenValue(node, at)
		case !p.hasDefault && !misspelt(with, entry.Key, names):
			c.report(r.use.node.Pos, "the recipe %s needs the param `%s` under `with`", r.path, entry.Key)
		}
	}
}

func (c *compiler) givenValue(node *source.Node, outer *surroundings) *givenValue {
	use, at := outer.own, *outer
	at.own = &Step{
		ID: use.ID, Dir: use.Dir, node: use.node, recipe: use.recipe, templates: map[*source.Node]*template{},
	}
	pinned := at
	at.loose = true
	c.templates(node, &at)
	return &givenValue{node: node, holder: at.own, pin: func() { c.templates(node, &pinned) }}
}

// handleTypes are the further types that a recipe's params can have: the handles that the stages give.
func (s Signatures) handleTypes() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, stage := range s {
		for _, out := range stage.Outputs {
			if out.IsHandle() {
				types[out.handleName()] = out.typ
			}
		}
	}
	return types
}

// maxPassedValues bounds one evaluation, in which each of several recipes could repeat what it was given.
const maxPassedValues = 2_000_000

// param gives the plain value of a param of r, or pending. The error says that it needs an output which was not made.
func (ev *evaluator) param(r *recipe, name string) (any, error) {
	p := ev.scope.plan.paramsOf(r)[name]
	if p.given == nil {
		return p.fixed(), nil
	}
	if ev.passed == nil {
		ev.passed = new(0)
	}
	if *ev.passed > maxPassedValues {
		return pending{}, nil // reported below
	}
	b := newBinder(p.given.holder, ev.scope)
	b.passed = ev.passed
	value := b.paramValue(name, p)
	if *ev.passed += countValues(value, maxPassedValues); *ev.passed > maxPassedValues && len(b.problems) == 0 {
		b.report(p.given.node.Pos, "the recipes pass on more than %d values, which is the limit", maxPassedValues)
		value = pending{}
	}
	for _, problem := range b.problems {
		if !slices.Contains(ev.problems, problem) {
			ev.problems = append(ev.problems, problem)
		}
	}
	ev.awaited = ev.awaited || b.awaited
	if b.absent != nil {
		return pending{}, notMade{b.absent.Message}
	}
	return value, nil
}

func (b *binder) paramValue(name string, p *param) any {
	node := b.resolve(p.given.node)
	if node == p.given.node && node.Kind != source.Scalar {
		node = source.Computed(b.whole(node), node.Pos)
	}
	if yieldsNothing := !node.Written && node.IsNull(); yieldsNothing && p.hasDefault {
		return p.fixed()
	} else if _, onRecord := asHandleOnRecord(node.Value); onRecord {
		return node.Value
	}
	value, problems := convert(b.dir, name, p.typ, node)
	if b.problems = append(b.problems, problems...); b.incomplete || len(b.problems) > 0 {
		return pending{}
	}
	return asGiven(value, node)
}

// countValues counts the values in plain data, and stops once there are more than most.
func countValues(value any, most int) int {
	inner, count := slices.Values([]any(nil)), 1
	switch value := value.(type) {
	case []any:
		inner = slices.Values(value)
	case map[string]any:
		inner = maps.Values(value)
	}
	for each := range inner {
		if count += countValues(each, most-count); count > most {
			break
		}
	}
	return count
}

// checkParams evaluates the params of each recipe that starts at the step, so that unread ones are checked too.
func (r *rehearsal) checkParams(s *Step, in *Scope) {
	for _, used := range s.recipes() {
		if used.first != s {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(used.params)) {
			ev := evaluator{scope: in}
			_, _ = ev.param(used, name) // an output that is not made matters only where it is read
			r.problems = append(r.problems, ev.problems...)
		}
	}
}
