package source

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

var (
	libraryPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced$`)
	leadingKey    = regexp.MustCompile(`^[- ]*\w+: `)
	quotedText    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'`)
)

const whyToQuote = `: YAML cannot read one that is inside [ ] or { }, or that holds ": "`

// slips are the usual reasons why a line is not YAML. Each pattern's group is the place to point at.
var slips = []struct {
	pattern *regexp.Regexp
	// masked patterns see a line with the inside of its quotes blanked.
	masked bool
	remedy string
}{
	{regexp.MustCompile(`^ *(\t)`), false, "YAML is indented with spaces; replace this tab"},
	{regexp.MustCompile(`(\$\{\{)[^}]*"`), true, `quote this expression, as in '${{ ... }}'` + whyToQuote},
	{regexp.MustCompile(`(\$\{\{)`), true, `quote this expression, as in "${{ ... }}"` + whyToQuote},
	{regexp.MustCompile(`^[- ]*\w+: +("[^"]*"|'[^']*') *[^ #]`), true,
		"YAML ends a value at its closing quote; put the whole value in quotes of the other kind"},
	{regexp.MustCompile(`^[- ]*\w+: +[^"'\[{ ][^#]*?(:)(?: |$)`), true,
		`YAML reads ": " as the start of a map; put the whole value in quotes`},
	{regexp.MustCompile("^[- ]*\\w+: +([*@`%!])"), true,
		"YAML gives this first character a meaning; put the whole value in quotes"},
	{regexp.MustCompile(`"[^"]*?(\\)[^"\\nt]`), false,
		"in double quotes a backslash starts an escape; use single quotes"},
}

// syntaxMistakes says where the file is not YAML.
// A line with a usual slip is set aside, so that the next one is found too.
func (f *File) syntaxMistakes(err error) (found []Mistake) {
	if line, column, message := EncodingMistake(f.Data); message != "" {
		return []Mistake{{Pos{f, line, column}, message}}
	}
	rest := &File{lines: slices.Clone(f.lines)}
	for err != nil {
		mistake, slip := rest.syntaxMistake(err)
		mistake.File = f // rest has lines set aside
		if slip || len(found) == 0 {
			found = append(found, mistake)
		}
		key := leadingKey.FindString(rest.Line(mistake.Line))
		if !slip || key == "" || len(found)*len(f.Data) > 64<<10 {
			break
		}
		rest.lines[mistake.Line-1] = key
		err = syntaxError(rest.lines)
	}
	return found
}

func syntaxError(lines []string) error {
	decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines, "\n") + "\n"))
	for {
		if err := decoder.Decode(new(yaml.Node)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// syntaxMistake places the library's error, which has no column and names the line where the enclosing
// block began, or none. The line at fault is the first up to which the file fails in the same way.
func (f *File) syntaxMistake(err error) (mistake Mistake, slip bool) {
	cause := libraryPrefix.ReplaceAllString(err.Error(), "")
	line := 1 + sort.Search(len(f.lines)-1, func(i int) bool {
		other := syntaxError(f.lines[:i+1])
		return other != nil && other.Error() == err.Error()
	})
	if anchor := unknownAnchor.FindStringSubmatch(cause); anchor != nil {
		before, _, _ := strings.Cut(f.Line(line), "*"+anchor[1])
		return Mistake{Pos{f, line, utf8.RuneCountInString(before) + 1}, "no anchor &" +
			anchor[1] + " stands before this alias; if it is text, put it in quotes"}, false
	}
	for number := line; number >= max(line-1, 1); number-- {
		if before, _, found := strings.Cut(f.Line(number), ":\u00a0"); found {
			return Mistake{Pos{f, number, utf8.RuneCountInString(before) + 2},
				"this is a no-break space, as text copied from a web page has; type an ordinary one"}, false
		}
	}
	if mistake, found := f.slipOn(line); found {
		return mistake, true
	}
	text := f.Line(line)
	indent := len(text) - len(strings.TrimLeft(text, " "))
	return Mistake{Pos{f, line, indent + 1}, "this is not valid YAML (" + cause +
		"); check the indentation, brackets and quotes here and on the line above"}, false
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
		if match := slip.pattern.FindStringSubmatchIndex(subject); match != nil {
			return Mistake{Pos{f, number, utf8.RuneCountInString(text[:match[2]]) + 1}, slip.remedy}, true
		}
	}
	return Mistake{}, false
}
