package action

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Preamble comes before every script that the guest's Python runs.
const Preamble = "import pyautogui; import time; pyautogui.FAILSAFE = False; "

var clicks = map[Kind]struct {
	button string
	count  int
}{
	LeftClick: {"left", 1}, RightClick: {"right", 1}, MiddleClick: {"middle", 1},
	DoubleClick: {"left", 2}, TripleClick: {"left", 3},
}

// Script is the action as one line of pyautogui calls. It is empty for a screenshot, which sends none.
func (a Action) Script() string { return strings.Join(a.statements(), "; ") }

func (a Action) statements() []string {
	switch a.Kind {
	case LeftClick, RightClick, MiddleClick, DoubleClick, TripleClick:
		click, interval := clicks[a.Kind], ""
		if click.count > 1 {
			interval = "interval=0.05" // With none, a real desktop missed one double click in ten.
		}
		return holding(a.Keys, call("click", a.At.argument(), "button="+literal(click.button), fmt.Sprint("clicks=", click.count), interval))
	case MouseMove:
		return []string{call("moveTo", a.At.argument())}
	case LeftClickDrag:
		// A window manager does not see a drag that takes no time.
		return holding(a.Keys, call("moveTo", a.From.argument()), call("dragTo", a.At.argument(), "duration=0.5", "button='left'"))
	case Scroll:
		amount := a.Amount
		if a.Direction == "down" {
			amount = -amount
		}
		return holding(a.Keys, call("scroll", strconv.Itoa(amount), a.At.argument()))
	case Type:
		return typing(a.Text)
	case Key:
		return slices.Repeat([]string{pressing(a.Keys...)}, a.Repeat)
	case HoldKey:
		return holding(a.Keys, sleeping(a.Seconds))
	case Wait:
		return []string{sleeping(a.Seconds)}
	}
	return nil
}

// holding presses and releases keys within one script, so that a lost second call cannot leave one down.
func holding(keys []string, statements ...string) []string {
	for _, key := range slices.Backward(keys) {
		statements = slices.Concat([]string{call("keyDown", literal(key))}, statements, []string{call("keyUp", literal(key))})
	}
	return statements
}

func pressing(keys ...string) string {
	if len(keys) == 1 {
		return call("press", literal(keys[0]))
	}
	literals := make([]string, len(keys))
	for i, key := range keys {
		literals[i] = literal(key)
	}
	return call("hotkey", literals...)
}

// Each kind of line ending is one Enter.
var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func typing(text string) []string {
	var statements []string
	for i, run := range strings.Split(lineEndings.Replace(text), "<") {
		if i > 0 {
			statements = append(statements, pressing("shift", ",")) // typewrite gives ">" for "<".
		}
		if run != "" || text == "" {
			statements = append(statements, call("typewrite", literal(run)))
		}
	}
	return statements
}

func sleeping(seconds float64) string {
	return "time.sleep(" + strconv.FormatFloat(seconds, 'f', -1, 64) + ")"
}

// call leaves out empty arguments.
func call(function string, arguments ...string) string {
	arguments = slices.DeleteFunc(arguments, func(argument string) bool { return argument == "" })
	return "pyautogui." + function + "(" + strings.Join(arguments, ", ") + ")"
}

func (p *Point) argument() string {
	if p == nil {
		return ""
	}
	return fmt.Sprintf("%d, %d", p.X, p.Y)
}

var escapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\t", `\t`)

func literal(text string) string { return "'" + escapes.Replace(text) + "'" }
