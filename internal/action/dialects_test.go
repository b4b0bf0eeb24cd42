package action

import (
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// outcome is a call's script, with "p." for "pyautogui.", or else the rule that it broke.
func outcome(t *testing.T, rules Rules, input string) string {
	t.Helper()
	action, err := rules.Parse(Tool, []byte(input))
	if rejection, ok := errors.AsType[*Rejection](err); ok {
		return string(rejection.Rule)
	} else if errors.Is(err, ErrUnfaithful) {
		return "unfaithful"
	}
	if script := action.Script(); script != "" && Validate(script) != nil {
		t.Errorf("%s: %v", input, Validate(script))
	}
	return strings.ReplaceAll(action.Script(), "pyautogui.", "p.")
}

func TestWhereTheDialectsDiffer(t *testing.T) {
	const refused, invalid, unknown = "refused_action", "invalid_input", "unknown_key"
	const click = "p.click(button='left', clicks=1)"
	for input, want := range map[string][3]string{
		`"key","text":"Down ctrl+s"`: {
			unknown, "p.press('down'); p.hotkey('ctrl', 's')", "x11.chord('Down'); x11.chord('Control_L', 's')"},
		`"key","text":" a  b","repeat":2`: {
			unknown, "p.press('a'); p.press('b'); p.press('a'); p.press('b')",
			"x11.chord('a'); x11.chord('b'); x11.chord('a'); x11.chord('b')"},
		`"key","text":"ISO_Left_Tab"`: {unknown, "p.hotkey('shift', 'tab')", "x11.chord('Shift_L', 'Tab')"},
		`"key","text":"plus"`:         {"p.hotkey('shift', '=')", "p.hotkey('shift', '=')", "x11.chord('+')"},
		`"key","text":"F13"`:          {unknown, unknown, "x11.chord('F13')"},
		`"key","text":"ctrl+é"`:       {unknown, unknown, "x11.chord('Control_L', 'é')"},
		`"key","text":"ctrl + s"`:     {unknown, unknown, unknown},
		`"key","text":"Page Down"`:    {unknown, unknown, unknown},
		`"key","text":"  "`:           {unknown, unknown, unknown},

		`"hold_key","text":"a b","duration":1`: {unknown, unknown, unknown},
		`"hold_key","text":"a","duration":200`: {"unfaithful", "unfaithful", "unfaithful"},
		`"wait","duration":300`:                {"unfaithful", "unfaithful", ""},
		`"type","text":"3–5<'\r\n"`:            {"unfaithful", "unfaithful", `x11.type('3–5<\'\n')`},
		`"type","text":"\u001b"`:               {"unfaithful", "unfaithful", invalid},

		`"left_click","duration":1`:          {invalid, click, click},
		`"left_click","text":"a b"`:          {unknown, unknown, unknown},
		`"mouse_move","coordinate":[1,2]`:    {"p.moveTo(1, 2)", "p.moveTo(1, 2)", "x11.move(1, 2)"},
		`"left_mouse_down"`:                  {refused, refused, "p.mouseDown(button='left')"},
		`"left_mouse_up","coordinate":[1,2]`: {refused, refused, "x11.move(1, 2); p.mouseUp(button='left')"},
		`"cursor_position"`:                  {refused, refused, ""},
		`"zoom","region":[0,0,1920,1080]`:    {refused, refused, ""},
		`"zoom","region":[0,0,1921,1080]`:    {refused, refused, "off_screen"},
		`"zoom","region":[5,0,5,9]`:          {refused, refused, invalid},
		`"zoom","region":[0,0,null,9]`:       {refused, refused, invalid},
		`"scroll","scroll_direction":"left","scroll_amount":2,"text":"alt"`: {
			refused, refused, "x11.hold('Alt_L'); p.hscroll(-2); x11.release()"},
	} {
		for i, rules := range []Rules{format1, strict, extended} {
			if got := outcome(t, rules, `{"action":`+input+`}`); got != want[i] {
				t.Errorf("%s in dialect %d\n got %s\nwant %s", input, i, got, want[i])
			}
		}
	}
}

func TestStrictKeepsTheScriptsOfFormat1(t *testing.T) {
	for _, c := range accepted {
		if got := outcome(t, strict, c.input); got != c.script {
			t.Errorf("%s gave %s", c.input, got)
		}
	}
}

func TestAStrayFieldPassesOnlyIfItChangesNothing(t *testing.T) {
	const click, press, typing = `"left_click","coordinate":[1,1]`, `"key","text":"a"`, `"type","text":"a"`
	for _, c := range []struct {
		call, stray string
		harmless    bool
	}{
		{click, `"duration":1`, true}, {press, `"duration":0`, true}, {press, `"duration":2`, false},
		{click, `"repeat":1`, true}, {click, `"repeat":2`, false},
		{click, `"scroll_direction":"up","scroll_amount":0`, true}, {click, `"scroll_amount":3`, false},
		{click, `"start_coordinate":[]`, true}, {click, `"start_coordinate":[5,5]`, false},
		{click, `"reason":"to open it"`, true}, {click, `"button":"right"`, false},
		{press, `"key":"a"`, true}, {press, `"key":"ctrl"`, false}, {typing, `"key":"a"`, false},
		{typing, `"coordinate":[0,0]`, false}, {`"mouse_move","coordinate":[1,1]`, `"text":"shift"`, false},
		{`"screenshot"`, `"coordinate":[1,1],"text":"a"`, true}, {`"screenshot"`, `"region":[0,0,9,9]`, false},
	} {
		for _, rules := range []Rules{strict, extended} {
			want := string(RuleInvalidInput)
			if c.harmless {
				want = outcome(t, rules, `{"action":`+c.call+`}`)
			}
			if got := outcome(t, rules, `{"action":`+c.call+`,`+c.stray+`}`); got != want {
				t.Errorf("%s with %s gave %s, want %s", c.call, c.stray, got, want)
			}
		}
	}
}

func TestAReasonGivesItsRemedyExceptInFormat1(t *testing.T) {
	for input, parts := range map[string][2]string{
		`"mouse_move","coordinate":[1920,0]`: {
			"coordinate [1920, 0] is off the 1920x1080 screen", "; keep x from 0 to 1919 and y from 0 to 1079"},
		`"mouse_move"`:       {"the field coordinate is missing", "; give it as [x, y], two whole numbers"},
		`"key","text":"Foo"`: {`"Foo" in "Foo" is not in the key table`, "; " + keyRemedy},
	} {
		_, old := format1.Parse(Tool, []byte(`{"action":`+input+`}`))
		_, now := extended.Parse(Tool, []byte(`{"action":`+input+`}`))
		if fmt.Sprint(old) != parts[0] || fmt.Sprint(now) != parts[0]+parts[1] {
			t.Errorf("%s gave %q and %q", input, old, now)
		}
	}
}

func TestTheModelsCoordinatesAreScaled(t *testing.T) {
	rules := Rules{Dialect: Extended, Screen: screen, ModelScreen: image.Pt(1280, 720)}
	for input, want := range map[string]string{
		`"mouse_move","coordinate":[0,0]`:      "x11.move(0, 0)",
		`"mouse_move","coordinate":[640,360]`:  "x11.move(960, 540)",
		`"mouse_move","coordinate":[1279,719]`: "x11.move(1919, 1079)",
		`"mouse_move","coordinate":[1280,0]`:   "off_screen",
		`"zoom","region":[0,0,9,721]`:          "off_screen",
	} {
		if got := outcome(t, rules, `{"action":`+input+`}`); got != want {
			t.Errorf("%s gave %s, want %s", input, got, want)
		}
	}
	zoom, err := rules.Parse(Tool, []byte(`{"action":"zoom","region":[1,1,3,720]}`))
	if err != nil || zoom.Region.Rect() != image.Rect(1, 1, 5, 1080) {
		t.Errorf("got %+v, %v", zoom.Region, err)
	}
}

func TestTheModelIsToldThePointThatItChose(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		seen := image.Pt(1+random.IntN(screen.X), 1+random.IntN(screen.Y))
		rules := Rules{Dialect: Extended, Screen: screen, ModelScreen: seen}
		chosen := Point{random.IntN(seen.X), random.IntN(seen.Y)}
		move, err := rules.Parse(Tool, fmt.Appendf(nil, `{"action":"mouse_move","coordinate":[%d,%d]}`, chosen.X, chosen.Y))
		if err != nil || move.At.X >= screen.X || move.At.Y >= screen.Y || rules.ToModel(*move.At) != chosen {
			t.Fatalf("%v on %v became %v, %v", chosen, seen, move.At, err)
		}
	}
}

func TestExtendedTextOfAnyLengthStaysText(t *testing.T) {
	pieces := []string{`'`, `\`, `\n`, "\n", "\r", "\t", `'); x11.release(`, "ж", "😀", "\u2028", "\ufffd", "\u202e"}
	random := rand.New(rand.NewPCG(1, 2))
	texts := []string{"", strings.Repeat("ж", maxScriptBytes)}
	for range 500 {
		var text string
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		texts = append(texts, text)
	}
	for _, text := range texts {
		input, _ := json.Marshal(map[string]string{"action": "type", "text": text})
		action, err := extended.Parse(Tool, input)
		calls, invalid := Calls(action.Script())
		if err != nil || invalid != nil || len(calls) != 1 || calls[0].Text != lineEndings.Replace(text) {
			t.Fatalf("%.60q became %.60q: %v, %v", text, action.Script(), err, invalid)
		}
	}
}
