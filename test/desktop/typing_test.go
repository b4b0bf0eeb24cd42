package desktop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/guest"
)

// worldText has several scripts, emoji, what a French layout types by dead keys, and a combining accent.
// It needs more keys than any keymap has to spare.
const worldText = "room101 Привет, МИР ёжик Ωμέγα 你好世界 こんにちは שלום " +
	"😀👩\u200d💻 ê Ê ï ñ ^ ` ~ ¨ é É ß e\u0301 3–5 €"

func (d *desktop) typeText(t *testing.T, text string) {
	t.Helper()
	quoted, _ := json.Marshal(text)
	d.act(t, `{"action":"type","text":%s}`, quoted)
}

// requireTerminalReads types whole lines into cat, after it has called meanwhile.
func (d *desktop) requireTerminalReads(t *testing.T, text string, meanwhile func()) {
	t.Helper()
	d.run(t, "rm", "-f", "closed")
	d.act(t, `{"action":"left_click","coordinate":[1400,700]}`)
	d.typeText(t, "cat >typed; echo >closed\n")
	meanwhile()
	d.typeText(t, text)
	d.act(t, `{"action":"key","text":"ctrl+d"}`)
	eventually(t, "cat has ended", func() bool { return d.read("closed") != "" })
	if got := d.read("typed"); got != text {
		t.Errorf("the terminal read\n%q, not\n%q", got, text)
	}
}

// stall stops a program of the desktop for longer than any fixed delay in typing.
func (d *desktop) stall(t *testing.T, pid string) {
	t.Helper()
	d.run(t, "sh", "-c", `kill -STOP $0; (sleep 3; kill -CONT $0) >/dev/null 2>&1 &`, strings.TrimSpace(pid))
}

func TestAnyTextArrivesInATerminalAndNothingElseChanges(t *testing.T) {
	t.Parallel()
	d := startFrench(t)
	d.run(t, "sh", "-c", "printf kept | xclip -selection clipboard >/dev/null 2>&1")
	d.act(t, `{"action":"key","text":"Caps_Lock"}`)
	keymap := func() string { return d.run(t, "sh", "-c", "xkbcomp -w 0 $DISPLAY -") }
	before := keymap()

	var long strings.Builder // It takes two commands.
	for c := '一'; c < '一'+400; c++ {
		long.WriteRune(c)
	}
	text := worldText + "\n" + printable() + "\n\t'); import os; ('\\n ~/\n" + long.String() + "\n"
	_, terminal, _ := strings.Cut(d.run(t, "xprop", "-name", "Terminal", "_NET_WM_PID"), "= ")
	d.requireTerminalReads(t, text, func() { d.stall(t, terminal) })

	if keymap() != before {
		t.Error("the keymap has changed")
	}
	if clipboard := d.run(t, "xclip", "-selection", "clipboard", "-o"); clipboard != "kept" {
		t.Errorf("the clipboard holds %q", clipboard)
	}
	d.run(t, "setxkbmap", "us")
	d.requireKeyboard(t, guest.KeyboardCapsLock)
}

func TestAnyTextArrivesInAFileManagerThatIsSlow(t *testing.T) {
	t.Parallel()
	d := startFrench(t)
	d.act(t, `{"action":"left_click","coordinate":[840,330]}`)
	d.act(t, `{"action":"key","text":"Caps_Lock F2"}`)
	d.act(t, `{"action":"key","text":"x ctrl+a"}`)
	d.stall(t, d.read(".pcmanfm-pid"))
	d.typeText(t, worldText+"\n")
	if _, err := os.Stat(filepath.Join(d.home, "Desktop", worldText)); err != nil {
		t.Errorf("the desktop holds %s", d.run(t, "ls", "Desktop"))
	}
}

func TestTextArrivesOnEachOfSeveralLayouts(t *testing.T) {
	t.Parallel()
	d := startFrench(t)
	d.run(t, "setxkbmap", "de,ru,fr", "-option", "grp:sclk_toggle,caps:escape")
	for range 3 {
		d.requireTerminalReads(t, "Zygote 101, ß ж é @[]<>.\n", func() {})
		d.switchLayout(t)
	}
}

func TestTypingDoesNotWaitForeverOnABusyTerminal(t *testing.T) {
	t.Parallel()
	d := startFrench(t)
	d.act(t, `{"action":"left_click","coordinate":[1400,700]}`)
	for _, script := range []string{`x11.type('yes & read word; kill $!; echo $word >typed\n')`, `x11.type('ж\n')`} {
		if err := d.Perform(t.Context(), script); err != nil {
			t.Fatal(err)
		}
	}
	eventually(t, "the terminal has read the word", func() bool { return d.read("typed") == "ж\n" })
}

func TestAFailureLeavesNothingDownAndHidesTheText(t *testing.T) {
	t.Parallel()
	r := startFrench(t).startRecorder(t)
	r.run(t, "sh", "-c", "echo 'raise OSError(\"no display\")' >pyautogui.py")
	err := r.Perform(t.Context(), "x11.type('ж'); x11.hold('Control_L', 'ж'); x11.move(1, 1); x11.release()")
	if err == nil || !strings.Contains(err.Error(), "no display") || strings.Contains(err.Error(), "ж") {
		t.Errorf("got %v", err)
	}
	if got := spell(r.perform(t)); got != "+U0436 -U0436 +Control_L +U0436 -U0436 -Control_L" {
		t.Errorf("got %s", got)
	}
	if strings.Contains(r.run(t, "sh", "-c", "xkbcomp -w 0 $DISPLAY -"), "U0436") {
		t.Error("a key is still borrowed")
	}
}
