package desktop

import (
	"cmp"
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
	"meta_l": "Super_L", "meta_r": "Super_R", "quoteleft": "grave", "quoteright": "apostrophe",
	"kp_up": "Up", "kp_down": "Down", "kp_left": "Left", "kp_right": "Right", "kp_home": "Home", "kp_end": "End",
	"kp_page_up": "Prior", "kp_prior": "Prior", "kp_page_down": "Next", "kp_next": "Next", "kp_insert": "Insert",
	"kp_delete": "Delete", "kp_space": "space", "kp_tab": "Tab", "kp_equal": "equal", "kp_separator": "comma",
}

// punctuation is X's names for the printable characters that are not letters or digits, in ASCII order.
var punctuation = strings.Fields(`space exclam quotedbl numbersign dollar percent ampersand apostrophe parenleft parenright
	asterisk plus comma minus period slash colon semicolon less equal greater question at
	bracketleft backslash bracketright asciicircum underscore grave braceleft bar braceright asciitilde`)

// symbolsOf gives the X key symbol that each name of a dialect, and each printable character, stands for.
func symbolsOf(dialect action.Dialect) map[string]string {
	symbols := map[string]string{}
	for _, name := range dialect.KeyNames() {
		symbols[name] = cmp.Or(aliases[name], name)
	}
	unnamed := punctuation
	for _, c := range strings.Split(printable(), "") {
		symbols[c] = c
		if strings.ToLower(c) == strings.ToUpper(c) && !strings.ContainsAny(c, "0123456789") {
			symbols[c], unnamed = unnamed[0], unnamed[1:]
		}
	}
	return symbols
}

// presses is 2 for a lock key, which turns it off again.
func presses(name string) int { return 1 + strings.Count(name, "lock") }

// requirePresses allows for the modifier that a symbol needs.
func requirePresses(t *testing.T, name, symbol string, events []event) {
	t.Helper()
	got, want := spell(events), "+"+symbol+" -"+symbol
	if len(events) == 4*presses(name) {
		modifier := cmp.Or(map[string]string{"sys_req": "Alt_L", "break": "Control_L"}[name], "Shift_L")
		want = "+" + modifier + " " + want + " -" + modifier
	}
	want = strings.TrimSpace(strings.Repeat(want+" ", presses(name)))
	if got != want && (len(name) == 1 || !strings.EqualFold(got, want)) {
		t.Errorf("%q gave %s, want %s", name, got, want)
	}
}

func TestEveryKeyNameProducesItsKey(t *testing.T) {
	t.Parallel()
	r := startDesktop(t).startRecorder(t)
	symbols := symbolsOf(action.Strict)
	names := slices.Sorted(maps.Keys(symbols))
	var scripts []string
	for _, name := range names {
		scripts = append(scripts, r.scriptFor(t, `{"action":"key","text":%q,"repeat":%d}`, name, presses(name)))
	}
	for i, events := range r.record(t, scripts...) {
		requirePresses(t, names[i], symbols[names[i]], events)
	}
}

func TestEveryKeyNameProducesItsKeyOnAFrenchLayout(t *testing.T) {
	t.Parallel()
	r := startFrench(t).startRecorder(t)
	symbols := symbolsOf(action.Extended)
	names := slices.Sorted(maps.Keys(symbols))
	var scripts []string
	for _, name := range names {
		scripts = append(scripts, r.scriptFor(t, `{"action":"key","text":%q,"repeat":%d}`, name, presses(name)))
	}
	for some := range slices.Chunk(scripts, 50) {
		if err := r.Perform(t.Context(), strings.Join(some, "; "+x11Mark+"; ")+"; "+x11Mark); err != nil {
			t.Fatal(err)
		}
	}
	for i, events := range r.collect(t, scripts) {
		requirePresses(t, names[i], symbols[names[i]], events)
	}
}
