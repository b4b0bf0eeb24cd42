package action

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Preamble comes before a script that the guest's Python runs as it is.
const Preamble = "import pyautogui; import time; pyautogui.FAILSAFE = False; "

var clicks = map[Kind]struct {
	button string
	count  int
}{
	LeftClick: {"left", 1}, RightClick: {"right", 1}, MiddleClick: {"middle", 1},
	DoubleClick: {"left", 2}, TripleClick: {"left", 3},
}

// Script is the action as one line of calls. It is empty if the action sends nothing to the desktop:
// a screenshot, a zoom, cursor_position, and an Extended wait, for which the caller sleeps.
func (a Action) Script() string { return strings.Join(a.statements(), "; ") }

func (a Action) statements() []string {
	switch a.Kind {
	case LeftClick, RightClick, MiddleClick, DoubleClick, TripleClick:
		click, interval := clicks[a.Kind], ""
		if click.count > 1 {
			interval = "interval=0.05" // With none, a real desktop missed one double click in ten.
		}
		button, count := "button="+literal(click.button), fmt.Sprint("clicks=", click.count)
		return a.holding(call("click", a.At.argument(), button, count, interval))
	case MouseMove:
		return a.moving()
	case LeftClickDrag:
		// A window manager does not see a drag that takes no time.
		return a.holding(call("moveTo", a.From.argument()), call("dragTo", a.At.argument(), "duration=0.5", "button='left'"))
	case LeftMouseDown:
		return append(a.moving(), call("mouseDown", "button='left'"))
	case LeftMouseUp:
		return append(a.moving(), call("mouseUp", "button='left'"))
	case Scroll:
		return a.holding(a.scrolling())
	case Type:
		if a.Extended {
			return []string{x11Call("type", lineEndings.Replace(a.Text))}
		}
		return typing(a.Text)
	case Key:
		return slices.Repeat(a.presses(), a.Repeat)
	case HoldKey:
		return a.holding(sleeping(a.Seconds))
	case Wait:
		if !a.Extended {
			return []string{sleeping(a.Seconds)}
		}
	}
	return nil
}

func (a Action) moving() []string {
	switch {
	case a.At == nil:
		return nil
	case a.Extended:
		return []string{"x11.move(" + a.At.argument() + ")"}
	}
	return []string{call("moveTo", a.At.argument())}
}

func (a Action) scrolling() string {
	function, amount := "scroll", a.Amount
	if isSideways(a.Direction) {
		function = "hscroll"
	}
	if a.Direction == "down" || a.Direction == "left" {
		amount = -amount
	}
	return call(function, strconv.Itoa(amount), a.At.argument())
}

// holding presses and releases keys within one script, so that a lost second call cannot leave one down.
func (a Action) holding(statements ...string) []string {
	if a.Extended && len(a.Keys) > 0 {
		return slices.Concat([]string{x11Call("hold", a.Keys...)}, statements, []string{x11Call("release")})
	}
	for _, key := range slices.Backward(a.Keys) {
		statements = slices.Concat([]string{call("keyDown", literal(key))}, statements, []string{call("keyUp", literal(key))})
	}
	return statements
}

func (a Action) presses() []string {
	chords := a.Sequence
	if chords == nil {
		chords = [][]string{a.Keys}
	}
	statements := make([]string, len(chords))
	for i, keys := range chords {
		if a.Extended {
			statements[i] = x11Call("chord", keys...)
		} else {
			statements[i] = pressing(keys...)
		}
	}
	return statements
}

func pressing(keys ...string) string {
	if len(keys) == 1 {
		return call("press", literal(keys[0]))
	}
	return call("hotkey", literals(keys))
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

// x11Call is a call to the guest package's own program, which works on any keyboard layout.
func x11Call(function string, texts ...string) string {
	return "x11." + function + "(" + literals(texts) + ")"
}

func (p *Point) argument() string {
	if p == nil {
		return ""
	}
	return fmt.Sprintf("%d, %d", p.X, p.Y)
}

var escapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\t", `\t`)

func literal(text string) string { return "'" + escapes.Replace(text) + "'" }

func literals(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = literal(text)
	}
	return strings.Join(quoted, ", ")
}
