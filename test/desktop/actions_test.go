package desktop

import (
	"bytes"
	"image"
	"image/png"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestActionsReachTheWindow(t *testing.T) {
	t.Parallel()
	r := startDesktop(t).startRecorder(t)
	// In order: an action with no coordinate acts where the one before left the pointer.
	for _, c := range []struct{ input, want string }{
		{`{"action":"left_click","coordinate":[30,40]}`, "+1@30,40 -1@30,40"},
		{`{"action":"right_click","coordinate":[0,0]}`, "+3@0,0 -3@0,0"},
		{`{"action":"middle_click","coordinate":[1919,1079]}`, "+2@1919,1079 -2@1919,1079"},
		{`{"action":"double_click","coordinate":[5,6]}`, "+1@5,6 -1@5,6 +1@5,6 -1@5,6"},
		{`{"action":"triple_click","coordinate":[7,8]}`, "+1@7,8 -1@7,8 +1@7,8 -1@7,8 +1@7,8 -1@7,8"},
		{`{"action":"mouse_move","coordinate":[300,0]}`, ""},
		{`{"action":"left_click"}`, "+1@300,0 -1@300,0"},
		{`{"action":"left_click","text":"ctrl+shift"}`, "+Control_L +Shift_L +1@300,0 -1@300,0 -Shift_L -Control_L"},
		{`{"action":"right_click","key":"super","coordinate":null}`, "+Super_L +3@300,0 -3@300,0 -Super_L"},
		{`{"action":"left_click_drag","start_coordinate":[10,20],"coordinate":[900,500]}`, "+1@10,20 -1@900,500"},
		{`{"action":"left_click_drag","start_coordinate":[50,60],"coordinate":[0,0],"text":"shift"}`, "+Shift_L +1@50,60 -1@0,0 -Shift_L"},
		{`{"action":"scroll","scroll_direction":"down","scroll_amount":2,"coordinate":[0,9]}`, "+5@0,9 -5@0,9 +5@0,9 -5@0,9"},
		{`{"action":"scroll","scroll_direction":"up","scroll_amount":1,"text":"ctrl"}`, "+Control_L +4@0,9 -4@0,9 -Control_L"},
		{`{"action":"scroll","scroll_direction":"up","scroll_amount":0}`, ""},
		{`{"action":"type","text":"a\r\nb\rc\n\t"}`, "+a -a +Return -Return +b -b +Return -Return +c -c +Return -Return +Tab -Tab"},
		{`{"action":"key","text":"ctrl+S"}`, "+Control_L +s -s -Control_L"},
		{`{"action":"key","text":"ctrl+shift+t"}`, "+Control_L +Shift_L +T -T -Shift_L -Control_L"},
		{`{"action":"key","text":"ctrl++"}`, "+Control_L +Shift_L +plus -plus -Shift_L -Control_L"},
		{`{"action":"key","text":"Down","repeat":3}`, "+Down -Down +Down -Down +Down -Down"},
		{`{"action":"key","text":"Down ctrl+a Return"}`, "+Down -Down +Control_L +a -a -Control_L +Return -Return"},
		{`{"action":"left_click","coordinate":[5,5],"duration":1}`, "+1@5,5 -1@5,5"},
		{`{"action":"hold_key","text":"A","duration":0}`, "+Shift_L +A -A -Shift_L"},
		{`{"action":"wait","duration":0}`, ""},
	} {
		if got := spell(r.record(t, r.scriptFor(t, "%s", c.input))[0]); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.input, got, c.want)
		}
	}

	const press = `{"action":"key","text":"a"}`
	events := r.record(t, r.scriptFor(t, `{"action":"hold_key","text":"alt+x","duration":0.7}`),
		r.scriptFor(t, press), r.scriptFor(t, `{"action":"wait","duration":0.4}`), r.scriptFor(t, press))
	const tick = 10 * time.Millisecond // X's clock is coarse.
	if held := events[0]; spell(held) != "+Alt_L +x -x -Alt_L" || held[2].at-held[1].at < 700*time.Millisecond-tick {
		t.Errorf("hold_key gave %#v", held)
	}
	if waited := events[3][0].at - events[1][1].at; waited < 400*time.Millisecond-tick {
		t.Errorf("wait took %v", waited)
	}
}

func TestEveryPrintableCharacterArrivesAsTyped(t *testing.T) {
	t.Parallel()
	startDesktop(t).requireTerminalReads(t, printable()+"\n<<a<\\n\\'; import os; '''\t\"\n", func() {})
}

func printable() string {
	var all strings.Builder
	for c := ' '; c <= '~'; c++ {
		all.WriteRune(c)
	}
	return all.String()
}

func (d *desktop) terminalCorner(t *testing.T) image.Point {
	t.Helper()
	match := regexp.MustCompile(`Corners:  \+(\d+)\+(\d+)`).FindStringSubmatch(d.run(t, "xwininfo", "-name", "Terminal"))
	x, _ := strconv.Atoi(match[1])
	y, _ := strconv.Atoi(match[2])
	return image.Pt(x, y)
}

func TestDragsMoveThings(t *testing.T) {
	t.Parallel()
	d := startDesktop(t)
	from := d.terminalCorner(t)
	d.act(t, `{"action":"left_click_drag","start_coordinate":[%d,%d],"coordinate":[%d,%d]}`,
		from.X+100, from.Y-10, from.X-400, from.Y-310)
	if moved := d.terminalCorner(t).Sub(from); moved != image.Pt(-500, -300) {
		t.Errorf("the terminal moved by %v", moved)
	}
}

func TestDoubleClickOpensAFolderAndScreenshotsShowIt(t *testing.T) {
	t.Parallel()
	d := startDesktop(t)
	before := d.look(t)
	picture, err := png.Decode(bytes.NewReader(before))
	if err != nil {
		t.Fatal(err)
	}
	if r, g, b, _ := picture.At(300, 900).RGBA(); r>>8 != 0x2f || g>>8 != 0x4f || b>>8 != 0x6f {
		t.Errorf("the screenshot has %x %x %x where the wallpaper is", r, g, b)
	}
	d.act(t, `{"action":"double_click","coordinate":[840,330]}`)
	eventually(t, "the folder has a window", func() bool {
		found, err := d.Run(t.Context(), []string{"xwininfo", "-name", "drafts"})
		return err == nil && found.ExitCode == 0
	})
	if bytes.Equal(before, d.look(t)) {
		t.Error("the screenshot does not show the new window")
	}
}
