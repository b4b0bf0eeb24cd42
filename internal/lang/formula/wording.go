package formula

import (
	"errors"
	"regexp"
	"strings"

	"github.com/expr-lang/expr/file"
)

var (
	goList    = regexp.MustCompile(`\[\](interface \{\}|map\[string\]interface \{\}|\w+)`)
	goToken   = regexp.MustCompile(`unexpected token \w+\((".*")\)`)
	goKind    = regexp.MustCompile(`call of reflect\.Value\.\w+ on (\w+) Value`)
	goMapKey  = regexp.MustCompile(`reflect\.Value\.MapIndex: .*`)
	goPackage = regexp.MustCompile(`^(json|time): `)
	goWording = strings.NewReplacer(
		"interface conversion: interface {} is", "a value is", "map[interface {}]list", "map",
		"map[string]interface {}", "map", "interface {}", "any value", "float64", "float", "time.Duration", "duration",
		"source.Spelled", "float", "formula.Opaque", "handle",
		"<nil>", "nil", "unexpected token EOF", "it ends too early",
		"memory budget exceeded", "the expression passes the limit on memory; prepare the data in a file instead",
		"interface conversion: ", "", "reflect: ", "", "runtime error: ", "")
)

// slips are errors of expr that have a usual remedy. Most come from a table's cells, which are text.
var slips = []struct {
	pattern *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`unexpected "="$`), "$0; compare with =="},
	{regexp.MustCompile(`^invalid operation: (string \S+ (int|float)|(int|float) \S+ string)$`),
		"$0; convert the text with int() or float(), or the number with string()"},
	{regexp.MustCompile(`^invalid operation: (int|float)\((.*)\)$`), `$1() cannot read "$2" as a number`},
	{regexp.MustCompile(`^a value is string, not bool$`), `$0; compare the text, as in == "TRUE"`},
}

// libraryMistake rewords an error of expr, which speaks of Go's types.
func libraryMistake(source string, err error, prefix string) Mistake {
	mistake := Mistake{Message: err.Error()}
	if located, ok := errors.AsType[*file.Error](err); ok {
		mistake = Mistake{byteOffset(source, located.From), located.Message}
	}
	message := goToken.ReplaceAllString(goList.ReplaceAllString(mistake.Message, "list"), "unexpected $1")
	message = goMapKey.ReplaceAllString(goKind.ReplaceAllString(message, "it needs a list, not $1"),
		"the keys of a map are text")
	mistake.Message = prefix + goWording.Replace(goPackage.ReplaceAllString(message, ""))
	for _, slip := range slips {
		mistake.Message = slip.pattern.ReplaceAllString(mistake.Message, slip.message)
	}
	return mistake
}

func byteOffset(source string, runes int) int {
	for offset := range source {
		if runes--; runes < 0 {
			return offset
		}
	}
	return len(source)
}
