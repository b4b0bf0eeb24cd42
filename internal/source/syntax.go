package source

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

var (
	libraryError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)
	quotedText   = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'`)
)

// slips are the usual reasons why a line is not YAML. Each pattern's group is the place to point at.
var slips = []struct {
	pattern *regexp.Regexp
	// masked patterns see a line with the inside of its quotes blanked.
	masked bool
	remedy string
}{
	{regexp.MustCompile(`^ *(\t)`), false, "YAML is indented with spaces; replace this tab"},
	{regexp.MustCompile(`(\$\{\{)`), true, `quote this expression, as in "${{ ... }}": YAML cannot read one that is inside [ ] or { }, or that holds ": "`},
	{regexp.MustCompile(`^[- ]*\w+: +("[^"]*"|'[^']*') *[^ #]`), true, "YAML ends a value at its closing quote; put the whole value in quotes of the other kind"},
	{regexp.MustCompile(`^[- ]*\w+: +[^"'\[{ ][^#]*?(:)(?: |$)`), true, `YAML reads ": " as the start of a map; put the whole value in quotes`},
	{regexp.MustCompile("^[- ]*\\w+: +([*@`%!])"), true, "YAML gives this first character a meaning; put the whole value in quotes"},
	{regexp.MustCompile(`"[^"]*?(\\)[^"\\nt]`), false, "in double quotes a backslash starts an escape; use single quotes"},
}

// syntaxMistake places the library's error, which has no column and often names the line where
// the enclosing block began, and gives the remedy if a line from there on has a usual slip.
func (f *File) syntaxMistake(err error) Mistake {
	if !utf8.Valid(f.Data) {
		return f.encodingMistake()
	}
	line, cause := 1, err.Error()
	if parts := libraryError.FindStringSubmatch(cause); parts != nil {
		line, _ = strconv.Atoi(parts[1]) // absent on the first line
		line, cause = max(line, 1), parts[2]
	}
	for number := line; number <= min(len(f.lines), line+200); number++ {
		if mistake, found := f.slipOn(number); found {
			return mistake
		}
	}
	text := f.Line(line)
	indent := len(text) - len(strings.TrimLeft(text, " "))
	return Mistake{Pos{line, indent + 1}, "this is not valid YAML (" + cause + "); check the indentation, brackets and quotes from here on"}
}

func (f *File) slipOn(number int) (Mistake, bool) {
	text := f.Line(number)
	var alone yaml.Node
	if yaml.Unmarshal([]byte(strings.TrimLeft(text, " ")), &alone) == nil {
		return Mistake{}, false
	}
	masked := quotedText.ReplaceAllStringFunc(text, func(quoted string) string {
		return quoted[:1] + strings.Repeat("_", len(quoted)-2) + quoted[:1]
	})
	for _, slip := range slips {
		subject := text
		if slip.masked {
			subject = masked
		}
		if match := slip.pattern.FindStringSubmatchIndex(subject); match != nil && !isAlias(text[match[2]:]) {
			return Mistake{Pos{number, utf8.RuneCountInString(text[:match[2]]) + 1}, slip.remedy}, true
		}
	}
	return Mistake{}, false
}

var isAlias = regexp.MustCompile(`^\*[\w-]+\s*$`).MatchString

func (f *File) encodingMistake() Mistake {
	at := Pos{1, 1}
	for i, line := range f.lines {
		if !utf8.ValidString(line) {
			valid, _, _ := strings.Cut(strings.ToValidUTF8(line, "\n"), "\n")
			at = Pos{i + 1, utf8.RuneCountInString(valid) + 1}
			break
		}
	}
	return Mistake{at, "this is not UTF-8 text; save the file as UTF-8"}
}
