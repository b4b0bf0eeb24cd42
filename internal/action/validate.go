package action

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxScriptBytes is what is left of the longest argument that the guest can start a program with.
const maxScriptBytes = 128<<10 - 1 - len(Preamble)

// Call is one statement of a script.
type Call struct {
	// Func is click, moveTo, dragTo, scroll, typewrite, press, hotkey, keyDown, keyUp or sleep.
	Func string
	// At is nil where the call acts at the pointer.
	At     *Point
	Button string
	// Clicks counts a button's clicks or the wheel's, for which up is positive.
	Clicks  int
	Text    string
	Keys    []string
	Seconds float64
}

// The whole grammar of a script is these forms, joined by "; ". Their only open parts are literals.
const (
	stringForm  = `'(?:[ -&(-\[\]-~]|\\[\\'nt])*'`
	integerForm = `(?:0|[1-9][0-9]{0,8})`
	pointForm   = `(?P<x>` + integerForm + `), (?P<y>` + integerForm + `)`
	secondsForm = `(?P<seconds>` + integerForm + `(?:\.[0-9]+)?)`
	buttonForm  = `button='(?P<button>left|middle|right)'`
)

var (
	stringLiteral = regexp.MustCompile(stringForm)
	unescapes     = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\n`, "\n", `\t`, "\t")
	oneKeyForm    = arguments(`(?P<keys>` + stringForm + `)`)
	forms         = map[string]*regexp.Regexp{
		"pyautogui.click":     arguments(`(?:` + pointForm + `, )?` + buttonForm + `, clicks=(?P<clicks>[1-3])(?:, interval=0\.05)?`),
		"pyautogui.moveTo":    arguments(pointForm),
		"pyautogui.dragTo":    arguments(pointForm + `, duration=` + secondsForm + `, ` + buttonForm),
		"pyautogui.scroll":    arguments(`(?P<clicks>-?` + integerForm + `)(?:, ` + pointForm + `)?`),
		"pyautogui.typewrite": arguments(`(?P<text>` + stringForm + `)`),
		"pyautogui.hotkey":    arguments(`(?P<keys>` + stringForm + `(?:, ` + stringForm + `)*)`),
		"pyautogui.press":     oneKeyForm,
		"pyautogui.keyDown":   oneKeyForm,
		"pyautogui.keyUp":     oneKeyForm,
		"time.sleep":          arguments(secondsForm),
	}
)

func arguments(form string) *regexp.Regexp { return regexp.MustCompile(`^` + form + `\)`) }

// Validate accepts a script only if it is a flat list of known calls whose arguments are all literals.
func Validate(script string) error {
	_, err := Calls(script)
	return err
}

// Calls is Validate's reading of a script, without the Preamble.
func Calls(script string) ([]Call, error) {
	if len(script) > maxScriptBytes {
		return nil, fmt.Errorf("the script has %d bytes, and the guest takes at most %d", len(script), maxScriptBytes)
	}
	var calls []Call
	for rest, more := script, true; more; {
		next, after, err := readCall(rest)
		if err != nil {
			return nil, fmt.Errorf("the script is not literal-only at byte %d: %w", len(script)-len(rest), err)
		}
		calls = append(calls, next)
		if rest, more = strings.CutPrefix(after, "; "); !more && rest != "" {
			return nil, fmt.Errorf("the script is not literal-only at byte %d: something follows a call", len(script)-len(rest))
		}
	}
	return calls, nil
}

func readCall(script string) (Call, string, error) {
	name, rest, _ := strings.Cut(script, "(")
	form, known := forms[name]
	if !known {
		return Call{}, "", errors.New("this is not an allowed call")
	}
	match := form.FindStringSubmatch(rest)
	if match == nil {
		return Call{}, "", fmt.Errorf("%s does not have the literal arguments that it takes", name)
	}
	part := func(name string) string {
		if i := slices.Index(form.SubexpNames(), name); i >= 0 {
			return match[i]
		}
		return ""
	}
	_, function, _ := strings.Cut(name, ".")
	call := Call{
		Func: function, Button: part("button"), Clicks: int(number(part("clicks"))), Seconds: number(part("seconds")),
		Text: strings.Join(texts(part("text")), ""), Keys: texts(part("keys")),
	}
	if part("x") != "" {
		call.At = &Point{X: int(number(part("x"))), Y: int(number(part("y")))}
	}
	return call, rest[len(match[0]):], nil
}

// number reads a part that has matched its form; one that is absent is 0.
func number(part string) float64 {
	n, _ := strconv.ParseFloat(part, 64)
	return n
}

func texts(part string) []string {
	found := stringLiteral.FindAllString(part, -1)
	for i, quoted := range found {
		found[i] = unescapes.Replace(quoted[1 : len(quoted)-1])
	}
	return found
}
