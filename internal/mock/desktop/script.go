package desktop

import (
	"cmp"
	"image"
	"strings"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/guest"
)

// Script gives the calls of a command that is an action: Python with literal-only pyautogui calls,
// or the x11 program.
func Script(argv []string) ([]action.Call, bool) {
	if calls, ok := guest.X11Calls(argv); ok {
		return calls, true
	}
	if len(argv) != 3 || argv[0] != "python" && argv[0] != "python3" || argv[1] != "-c" {
		return nil, false
	}
	script, ok := strings.CutPrefix(argv[2], "import pyautogui; import time; ")
	calls, err := action.Calls(strings.TrimPrefix(script, "pyautogui.FAILSAFE = False; "))
	return calls, ok && err == nil && !action.NeedsX11(calls)
}

// Perform carries out a script's calls. It never sleeps, and the window does not scroll.
func (d *Desktop) Perform(calls []action.Call) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, call := range calls {
		d.perform(call)
	}
}

func (d *Desktop) perform(call action.Call) {
	if call.Func == "dragTo" {
		d.selectUnderPointer()
	}
	if call.At != nil {
		d.moveTo(image.Pt(call.At.X, call.At.Y))
	}
	switch call.Func {
	case "click":
		switch call.Button {
		case "left":
			d.leftClick(call.Clicks)
		case "right":
			d.rightClick()
		}
	case "dragTo":
		d.drop()
	case "mouseDown":
		d.buttonDown()
	case "mouseUp":
		d.buttonUp()
	case "type":
		for _, letter := range call.Text {
			d.strike(cmp.Or(map[rune]string{'\n': "enter", '\t': "tab"}[letter], string(letter)))
		}
	case "chord":
		d.chord(xKeys(call.Keys)...)
	case "hold":
		for _, key := range xKeys(call.Keys) {
			d.keyDown(key)
		}
	case "release":
		clear(d.held)
	case "typewrite":
		for _, letter := range call.Text {
			d.chord(string(letter))
		}
	case "press", "hotkey":
		d.chord(call.Keys...)
	case "keyDown":
		d.keyDown(call.Keys[0])
	case "keyUp":
		d.keyUp(call.Keys[0])
	}
}
