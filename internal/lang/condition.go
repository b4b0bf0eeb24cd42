package lang

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

// Vars are the names that a stage adds to a Condition. A struct is seen through its json tags.
type Vars map[string]any

// Condition is an input that is a bare expression which yields true or false.
// The stage's Check must pass it to Review.Condition.
type Condition struct {
	condition *condition
	scope     *Scope
}

// Given says whether the plan gave the input.
func (c Condition) Given() bool { return c.condition != nil }

// String returns the expression on one line.
func (c Condition) String() string {
	if !c.Given() {
		return ""
	}
	return strings.TrimSpace(strings.ReplaceAll(c.condition.part.Text, "\n", " "))
}

// Reads says whether the expression names one of the stage's variables. It knows once Review.Condition has seen it.
func (c Condition) Reads(name string) bool {
	if !c.Given() || c.condition.compiled == nil || c.condition.compiled.Formula == nil {
		return false
	}
	return slices.ContainsFunc(c.condition.compiled.Refs, func(ref *formula.Ref) bool { return ref.Path[0] == name })
}

// Holds evaluates the condition. If it reads an output that a dry run left out, the error is LeftOut.
func (c Condition) Holds(vars Vars) (bool, error) {
	ev := evaluator{scope: c.scope}
	holds, judged := ev.test(c.condition, vars)
	if err := ev.failure(); err != nil {
		return false, err
	} else if !judged {
		return false, LeftOut{"would judge " + c.String()}
	}
	return holds, nil
}

func (c Condition) rehearse(vars Vars) []source.Mistake {
	e, problems := c.condition.compile(vars)
	later := Vars{}
	for name := range vars {
		later[name] = pending{}
	}
	ev := evaluator{scope: c.scope}
	ev.evaluate(e, later)
	return append(ev.problems, problems...)
}

// condition is a bare expression. It is compiled when the types of its variables are first known.
type condition struct {
	part     formula.Part
	once     sync.Once
	build    func(Vars) (*expression, []source.Mistake)
	compiled *expression
	problems []source.Mistake
}

func (c *condition) compile(vars Vars) (*expression, []source.Mistake) {
	c.once.Do(func() { c.compiled, c.problems = c.build(vars) })
	return c.compiled, c.problems
}

func (c *compiler) condition(node *source.Node, at *surroundings) *condition {
	test := &condition{part: formula.Part{Text: node.Text}}
	wrong := c.unwrap(node, &test.part)
	test.build = func(vars Vars) (*expression, []source.Mistake) {
		if wrong != nil {
			return &expression{}, []source.Mistake{{Pos: node.Pos, Message: wrong.Error()}}
		}
		e, problems := c.expression(node, test.part, at, vars)
		if e.Formula != nil && e.Type != nil && reflect.TypeOf(formula.Sample(e.Type)) != reflect.TypeFor[bool]() {
			return &expression{}, []source.Mistake{notBool(e, formula.Sample(e.Type))}
		}
		return e, problems
	}
	return test
}

// unwrap allows the ${{ }} that people put around a whole condition out of habit.
func (c *compiler) unwrap(node *source.Node, part *formula.Part) error {
	switch {
	case node.Kind == source.Map:
		return errors.New(`quote this expression: YAML reads ": " as the start of a map`)
	case node.Kind == source.List || node.IsNull():
		return errors.New("a condition is one expression, such as outputs.passed; " +
			"join several with &&, and quote one that starts with [")
	case node.CutByComment():
		return errors.New(cutExpression)
	case !formula.HasExpression(node.Text):
		return nil
	}
	parts, _ := formula.Split(strings.TrimRight(node.Text, " \n"))
	if len(parts) != 1 {
		return errors.New("a condition is already an expression; remove the ${{ and }}")
	}
	*part = parts[0]
	return nil
}

// checkedCondition compiles a condition that has no variables of a stage's.
func (c *compiler) checkedCondition(node *source.Node, at *surroundings) *condition {
	test := c.condition(node, at)
	if _, problems := test.compile(nil); problems != nil {
		c.problems = append(c.problems, problems...)
		test.problems = nil
	}
	return test
}

func notBool(e *expression, value any) source.Mistake {
	return source.Mistake{Pos: e.place(0), Message: "a condition must be true or false, but this is " +
		formula.Describe(value) + "; compare it with something"}
}

// test evaluates a condition, unless it reads something that has no value.
func (ev *evaluator) test(test *condition, vars Vars) (holds, judged bool) {
	e, problems := test.compile(vars)
	ev.problems = append(ev.problems, problems...)
	value := ev.evaluate(e, vars)
	holds, judged = value.(bool)
	if _, later := value.(pending); !judged && !later {
		ev.problems = append(ev.problems, notBool(e, value))
	}
	return holds, judged
}

// showValues shows the values that made a condition false.
func (ev *evaluator) showValues(test *condition, textIsPrivate bool) string {
	var shown []string
	for _, ref := range test.compiled.Refs {
		value, lacking := ev.lookUp(test.compiled.recipe, ref, nil)
		if encoded, err := encodeValue(formula.AsWritten(value)); err == nil && lacking == nil && ref.Path[0] != "params" {
			text := plain.Short(string(encoded), 80)
			if textIsPrivate && strings.Contains(text, `"`) {
				text = plain.Private(text)
			}
			shown = append(shown, ref.String()+" is "+text)
		}
	}
	if shown = slices.Compact(shown); len(shown) == 0 {
		return ""
	}
	return ", but " + strings.Join(shown, " and ")
}
