package desktop

import (
	"image"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/guest"
)

// startFrench gives a desktop with the extended dialect and a French layout, on which pyautogui garbles text.
func startFrench(t *testing.T) *desktop {
	t.Helper()
	d := startDesktop(t)
	d.rules.Dialect = action.Extended
	d.run(t, "setxkbmap", "fr")
	return d
}

func (d *desktop) requireKeyboard(t *testing.T, want guest.Keyboard) {
	t.Helper()
	if got, err := d.Keyboard(t.Context()); got != want || err != nil {
		t.Errorf("the keyboard is %q, %v; want %q", got, err, want)
	}
}

func TestExtendedActionsReachTheWindow(t *testing.T) {
	t.Parallel()
	r := startFrench(t).startRecorder(t)
	r.rules.ModelScreen = image.Pt(1280, 720)
	// In order: an action with no coordinate acts where the one before left the pointer.
	for _, c := range []struct{ inputs, want string }{
		{`{"action":"left_click","coordinate":[1279,719]}`, "+1@1919,1079 -1@1919,1079"},
		{`{"action":"mouse_move","coordinate":[20,40]}
		  {"action":"left_mouse_down"}
		  {"action":"mouse_move","coordinate":[200,100]}
		  {"action":"left_mouse_up"}`, "+1@30,60 -1@300,150"},
		{`{"action":"left_mouse_down","coordinate":[0,0]}
		  {"action":"left_mouse_up","coordinate":[60,80]}`, "+1@0,0 -1@90,120"},
		{`{"action":"scroll","scroll_direction":"left","scroll_amount":1}`, "+6@90,120 -6@90,120"},
		{`{"action":"scroll","scroll_direction":"right","scroll_amount":2,"coordinate":[0,6],"text":"shift"}`,
			"+Shift_L +7@0,9 -7@0,9 +7@0,9 -7@0,9 -Shift_L"},
		{`{"action":"scroll","scroll_direction":"down","scroll_amount":1,"text":"ctrl"}`,
			"+Control_L +5@0,9 -5@0,9 -Control_L"},
		{`{"action":"double_click","text":"ctrl+shift"}`,
			"+Control_L +Shift_L +1@0,9 -1@0,9 +1@0,9 -1@0,9 -Shift_L -Control_L"},
		{`{"action":"left_click_drag","start_coordinate":[20,40],"coordinate":[0,0],"text":"alt"}`,
			"+Alt_L +1@30,60 -1@0,0 -Alt_L"},
		{`{"action":"key","text":"ctrl+A"}`, "+Control_L +a -a -Control_L"},
		{`{"action":"key","text":"ctrl+shift+z"}`, "+Control_L +Shift_L +Z -Z -Shift_L -Control_L"},
		{`{"action":"key","text":"ctrl+1"}`, "+Control_L +Shift_L +1 -1 -Shift_L -Control_L"},
		{`{"action":"key","text":"ctrl+bracketleft"}`, "+Control_L +bracketleft -bracketleft -Control_L"},
		{`{"action":"key","text":"é ж Return"}`, "+eacute -eacute +U0436 -U0436 +Return -Return"},
		{`{"action":"type","text":"r1^Ж中😀\r\n"}`, "+r -r +Shift_L +1 -1 -Shift_L +asciicircum -asciicircum " +
			"+U0416 -U0416 +U4E2D -U4E2D +U0001F600 -U0001F600 +Return -Return"},
	} {
		if got := spell(r.perform(t, strings.Split(c.inputs, "\n")...)); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.inputs, got, c.want)
		}
	}

	held := r.perform(t, `{"action":"hold_key","text":"alt+@","duration":0.7}`)
	if spell(held) != "+Alt_L +at -at -Alt_L" || (held[2].at-held[1].at).Seconds() < 0.69 {
		t.Errorf("hold_key gave %#v", held)
	}

	r.act(t, `{"action":"mouse_move","coordinate":[641,333]}`)
	at, err := r.Pointer(t.Context())
	if at != (action.Point{X: 962, Y: 500}) || r.rules.ToModel(at) != (action.Point{X: 641, Y: 333}) || err != nil {
		t.Errorf("the pointer is at %v, %v", at, err)
	}
}

func TestAHeldButtonDragsAWindow(t *testing.T) {
	t.Parallel()
	d := startFrench(t)
	from := d.terminalCorner(t)
	d.act(t, `{"action":"left_mouse_down","coordinate":[%d,%d]}`, from.X+100, from.Y-10)
	d.act(t, `{"action":"mouse_move","coordinate":[%d,%d]}`, from.X-400, from.Y-310)
	d.act(t, `{"action":"left_mouse_up"}`)
	if moved := d.terminalCorner(t).Sub(from); moved != image.Pt(-500, -300) {
		t.Errorf("the terminal moved by %v", moved)
	}
}

func TestKeyboardTellsLayoutsApart(t *testing.T) {
	t.Parallel()
	d := startDesktop(t)
	d.requireKeyboard(t, guest.KeyboardUS)
	for _, layout := range []string{"fr", "de", "gb", "ru", "ru,us", "us(intl)"} {
		d.run(t, "setxkbmap", layout)
		d.requireKeyboard(t, guest.KeyboardOtherLayout)
	}
	d.run(t, "setxkbmap", "us,ru", "-option", "grp:sclk_toggle")
	d.requireKeyboard(t, guest.KeyboardUS)
	d.switchLayout(t)
	d.requireKeyboard(t, guest.KeyboardOtherLayout)
	d.switchLayout(t)
	d.act(t, `{"action":"key","text":"Caps_Lock"}`)
	d.requireKeyboard(t, guest.KeyboardCapsLock)
	d.run(t, "sh", "-c", "echo 'raise ImportError' >Xlib.py")
	d.requireKeyboard(t, guest.KeyboardUnknown)
}

// switchLayout presses the key in Scroll Lock's place, which the option grp:sclk_toggle makes go to the next layout.
func (d *desktop) switchLayout(t *testing.T) {
	t.Helper()
	d.run(t, "python", "-c", "from Xlib import X, display; d = display.Display(); "+
		"d.xtest_fake_input(X.KeyPress, 78); d.xtest_fake_input(X.KeyRelease, 78); d.sync()")
}

func TestTheResetLetsGoOfEverything(t *testing.T) {
	t.Parallel()
	r := startFrench(t).startRecorder(t)
	r.act(t, `{"action":"key","text":"Caps_Lock"}`)
	r.act(t, `{"action":"left_mouse_down","coordinate":[5,5]}`)
	if err := r.Perform(t.Context(), "pyautogui.keyDown('ctrl'); pyautogui.keyDown('f5')"); err != nil {
		t.Fatal(err)
	}
	r.run(t, "reset-desktop")
	const want = "+Caps_Lock -Caps_Lock +1@5,5 +Control_L +F5 -Control_L -F5 -1@5,5 +Caps_Lock -Caps_Lock"
	if got := spell(r.perform(t)); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
