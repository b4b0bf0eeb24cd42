package desktop

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/action"
)

// aliases gives the X key symbol of each name that is not one itself, or that stands for another key.
var aliases = map[string]string{
	"ctrl": "Control_L", "control": "Control_L", "ctrl_l": "Control_L", "ctrl_r": "Control_R",
	"shift": "Shift_L", "alt": "Alt_L", "option": "Alt_L",
	"super": "Super_L", "win": "Super_L", "windows": "Super_L", "cmd": "Super_L", "command": "Super_L", "meta": "Super_L",
	"enter": "Return", "esc": "Escape", "del": "Delete", "capslock": "Caps_Lock", "printscreen": "Print",
	"arrowup": "Up", "arrowdown": "Down", "arrowleft": "Left", "arrowright": "Right",
	"page_up": "Prior", "pageup": "Prior", "page_down": "Next", "pagedown": "Next",
	"kp_enter": "Return", "kp_decimal": "period",
	"kp_0": "0", "kp_1": "1", "kp_2": "2", "kp_3": "3", "kp_4": "4", "kp_5": "5", "kp_6": "6", "kp_7": "7", "kp_8": "8", "kp_9": "9",
}

// punctuation is X's names for the printable characters that are not letters or digits, in ASCII order.
var punctuation = strings.Fields(`space exclam quotedbl numbersign dollar percent ampersand apostrophe parenleft parenright
	asterisk plus comma minus period slash colon semicolon less equal greater question at
	bracketleft backslash bracketright asciicircum underscore grave braceleft bar braceright asciitilde`)

func TestEveryKeyNameProducesItsKey(t *testing.T) {
	t.Parallel()
	r := startRecorder(t)
	symbols := map[string]string{}
	for _, name := range action.Format1.KeyNames() {
		symbols[name] = name
	}
	maps.Copy(symbols, aliases)
	unnamed := punctuation
	for _, c := range strings.Split(printable(), "") {
		symbols[c] = c
		if strings.ToLower(c) == strings.ToUpper(c) && !strings.ContainsAny(c, "0123456789") {
			symbols[c], unnamed = unnamed[0], unnamed[1:]
		}
	}

	names := slices.Sorted(maps.Keys(symbols))
	var scripts []string
	for _, name := range names {
		// Twice, which turns a lock key off again.
		scripts = append(scripts, scriptFor(t, `{"action":"key","text":%q,"repeat":2}`, name))
	}
	for i, events := range r.record(t, scripts...) {
		want := "+" + symbols[names[i]] + " -" + symbols[names[i]]
		got := spell(events)
		if len(events) == 8 {
			want = "+Shift_L " + want + " -Shift_L"
		}
		if want += " " + want; got != want && (len(names[i]) == 1 || !strings.EqualFold(got, want)) {
			t.Errorf("%q gave %s, want %s", names[i], got, want)
		}
	}
}
