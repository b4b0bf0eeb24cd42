package action

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxScriptBytes is what is left of the longest argument that the guest can start a program with.
const maxScriptBytes = 128<<10 - 1 - len(Preamble)

// Call is one statement of a script.
type Call struct {
	// Func is the name of one of the forms below, without its module.
	Func string `json:"func"`
	// X11 says that the call is to the x11 program. Its keys have X's names.
	X11 bool `json:"-"`
	// At is nil where the call acts at the pointer.
	At     *Point `json:"at,omitzero"`
	Button string `json:"button,omitzero"`
	// Clicks counts a button's clicks or the wheel's, for which up and right are positive.
	Clicks int      `json:"clicks,omitzero"`
	Text   string   `json:"text,omitzero"`
	Keys   []string `json:"keys,omitempty"`
	// Seconds is the length of a sleep or a drag, or the time between clicks.
	Seconds float64 `json:"seconds,omitzero"`
}

// NeedsX11 says whether calls are data for the x11 program. Otherwise the guest's Python runs their script.
func NeedsX11(calls []Call) bool {
	return slices.ContainsFunc(calls, func(call Call) bool { return call.X11 })
}

// The whole grammar of a script is these forms, joined by "; ". Their only open parts are literals.
const (
	stringForm  = `'(?:[ -&(-\[\]-~]|\\[\\'nt])*'`
	unicodeForm = `'(?:[^'\\\p{Cc}]|\\[\\'nt])*'`
	integerForm = `(?:0|[1-9][0-9]{0,8})`
	pointForm   = `(?P<x>` + integerForm + `), (?P<y>` + integerForm + `)`
	secondsForm = `(?P<seconds>` + integerForm + `(?:\.[0-9]+)?)`
	clicksForm  = `clicks=(?P<clicks>[1-3])(?:, interval=(?P<seconds>0\.05))?`
	buttonForm  = `button='(?P<button>left|middle|right)'`
)

var (
	stringLiteral = regexp.MustCompile(unicodeForm)
	unescapes     = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\n`, "\n", `\t`, "\t")
	oneKeyForm    = arguments(`(?P<keys>` + stringForm + `)`)
	wheelForm     = arguments(`(?P<clicks>-?` + integerForm + `)(?:, ` + pointForm + `)?`)
	chordForm     = arguments(`(?P<keys>` + unicodeForm + `(?:, ` + unicodeForm + `)*)`)
	forms         = map[string]*regexp.Regexp{
		"pyautogui.click":     arguments(`(?:` + pointForm + `, )?` + buttonForm + `, ` + clicksForm),
		"pyautogui.moveTo":    arguments(pointForm),
		"pyautogui.dragTo":    arguments(pointForm + `, duration=` + secondsForm + `, ` + buttonForm),
		"pyautogui.scroll":    wheelForm,
		"pyautogui.hscroll":   wheelForm,
		"pyautogui.mouseDown": arguments(buttonForm),
		"pyautogui.mouseUp":   arguments(buttonForm),
		"pyautogui.typewrite": arguments(`(?P<text>` + stringForm + `)`),
		"pyautogui.hotkey":    arguments(`(?P<keys>` + stringForm + `(?:, ` + stringForm + `)*)`),
		"pyautogui.press":     oneKeyForm,
		"pyautogui.keyDown":   oneKeyForm,
		"pyautogui.keyUp":     oneKeyForm,
		"time.sleep":          arguments(secondsForm),
		"x11.type":            arguments(`(?P<text>` + unicodeForm + `)`),
		"x11.chord":           chordForm,
		"x11.hold":            chordForm,
		"x11.release":         arguments(``),
		"x11.move":            arguments(pointForm),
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
	if !utf8.ValidString(script) {
		return nil, errors.New("the script is not UTF-8 text")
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
	if len(script) > maxScriptBytes && !NeedsX11(calls) {
		return nil, fmt.Errorf("the script has %d bytes, and the guest takes at most %d", len(script), maxScriptBytes)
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
	module, function, _ := strings.Cut(name, ".")
	call := Call{
		Func: function, X11: module == "x11", Button: part("button"),
		Clicks: int(number(part("clicks"))), Seconds: number(part("seconds")),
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
