package lang

import (
	"reflect"
	"regexp"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/source"
)

// expression is a formula and its place.
type expression struct {
	// Formula is nil if the expression did not compile.
	*formula.Formula
	node   *source.Node
	offset int
	// recipe is the one whose params and stages the expression names.
	recipe *recipe
}

func (e *expression) place(offset int) source.Pos { return e.node.Locate(e.offset + offset) }

func (c *compiler) expression(
	node *source.Node, part formula.Part, at *surroundings, vars Vars,
) (*expression, []source.Mistake) {
	trimmed := strings.TrimLeft(part.Text, " \t\n")
	e := &expression{node: node, recipe: at.recipe, offset: part.Offset + len(part.Text) - len(trimmed)}
	var wrong []formula.Mistake
	e.Formula, wrong = formula.Compile(trimmed, c.names(at, vars))
	var found []source.Mistake
	for _, mistake := range wrong {
		if node.Comment != "" && strings.HasPrefix(mistake.Message, "cannot read") {
			mistake.Message = cutExpression
		}
		found = append(found, source.Mistake{Pos: e.place(mistake.Offset), Message: mistake.Message})
	}
	return e, found
}

const cutExpression = `quote this expression: YAML ends an unquoted value at " #"`

// template is a scalar that holds ${{ }}.
type template struct {
	// texts has one more item than expressions: what stands before, between and after them.
	texts       []string
	expressions []*expression
}

// almostExpression matches ${ params.x }, {{ params.x }} and the like, which would be passed on as text.
var almostExpression = regexp.MustCompile(`(\$ ?\{ ?\{?|\{\{) *(params|stages|matrix|slot)\.\w`)

// templates compiles every scalar under node that holds an expression.
func (c *compiler) templates(node *source.Node, at *surroundings) {
	if node == nil {
		return
	}
	for _, item := range node.Items {
		c.templates(item, at)
	}
	for _, entry := range node.Entries {
		if formula.HasExpression(entry.Key) {
			c.report(entry.Pos,
				"a key cannot hold an expression; make the whole map one, as in ${{ {(params.key): 1} }}")
		}
		c.templates(entry.Value, at)
	}
	if formula.HasExpression(node.Text) {
		at.own.templates[node] = c.template(node, at)
	} else if slip := almostExpression.FindStringIndex(node.Text); slip != nil {
		c.report(node.Locate(slip[0]),
			"an expression is written ${{ ... }}; for these very characters, write the text as ${{ \"...\" }}")
	}
}

func (c *compiler) template(node *source.Node, at *surroundings) *template {
	parts, unclosed := formula.Split(node.Text)
	if unclosed != nil {
		if node.Comment != "" {
			unclosed.Message = cutExpression
		}
		c.report(node.Locate(unclosed.Offset), "%s", unclosed.Message)
		return &template{[]string{"", ""}, []*expression{{}}}
	}
	t := &template{texts: []string{""}}
	for _, part := range parts {
		if !part.Expression {
			t.texts[len(t.texts)-1] = part.Text
			continue
		}
		e, problems := c.expression(node, part, at, nil)
		c.problems = append(c.problems, problems...)
		t.texts, t.expressions = append(t.texts, ""), append(t.expressions, e)
	}
	return t
}

// isOneExpression says that the template is one expression, which keeps its type. A block scalar adds the newline.
func (t *template) isOneExpression() bool {
	return len(t.expressions) == 1 && t.texts[0] == "" && (t.texts[1] == "" || t.texts[1] == "\n")
}

// pending stands for a value that only the run will give.
type pending struct{ typ reflect.Type }

// maxTextBytes bounds the text that one template gives.
const maxTextBytes = 32 << 20

// render gives the template's plain value, or pending.
func (ev *evaluator) render(t *template) any {
	if t.isOneExpression() {
		return ev.evaluate(t.expressions[0], nil)
	}
	var text strings.Builder
	complete := true
	for i, e := range t.expressions {
		value := ev.evaluate(e, nil)
		if later, isPending := value.(pending); isPending {
			if value, complete = formula.Sample(later.typ), false; value == nil {
				continue
			}
		}
		printed, ok := formula.Print(value)
		if !ok {
			ev.report(e.place(0), "%s is %s, which cannot be part of a text; %s",
				e.Source, formula.Describe(value), printRemedy(value))
			complete = false
		}
		if text.WriteString(t.texts[i] + printed); text.Len() > maxTextBytes {
			ev.report(e.place(0), "this text grows past the limit of %d MiB; pass a file's path instead",
				maxTextBytes>>20)
			complete = false
			break
		}
	}
	if !complete {
		ev.incomplete = true
		return pending{reflect.TypeFor[string]()}
	}
	return text.String() + t.texts[len(t.expressions)]
}

func printRemedy(value any) string {
	switch value.(type) {
	case nil:
		return "give it a fallback with ??"
	case formula.Opaque:
		return "pass it alone, as the whole value"
	}
	return "name a part of it, or use toJSON()"
}
