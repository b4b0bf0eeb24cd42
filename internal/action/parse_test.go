package action

import (
	"errors"
	"fmt"
	"image"
	"strings"
	"testing"
)

var (
	screen   = image.Pt(1920, 1080)
	format1  = Rules{Dialect: Format1, Screen: screen}
	strict   = Rules{Dialect: Strict, Screen: screen}
	extended = Rules{Dialect: Extended, Screen: screen}
)

// In accepted, "p." stands for "pyautogui.". What these scripts do is tested in test/desktop.
var accepted = []struct{ input, script string }{
	{`{"action":"screenshot"}`, ""},
	{`{"action":"screenshot","coordinate":null,"text":null}`, ""},
	{`{"action":"left_click"}`, "p.click(button='left', clicks=1)"},
	{`{"action":"left_click","coordinate":[0,0],"text":""}`, "p.click(0, 0, button='left', clicks=1)"},
	{`{"action":"right_click","coordinate":[1919.0,1079]}`, "p.click(1919, 1079, button='right', clicks=1)"},
	{`{"action":"middle_click","key":"ctrl"}`, "p.keyDown('ctrl'); p.click(button='middle', clicks=1); p.keyUp('ctrl')"},
	{`{"action":"double_click","text":"alt","key":"alt"}`, "p.keyDown('alt'); p.click(button='left', clicks=2, interval=0.05); p.keyUp('alt')"},
	{`{"action":"triple_click","text":"ctrl+shift"}`, "p.keyDown('ctrl'); p.keyDown('shift'); p.click(button='left', clicks=3, interval=0.05); p.keyUp('shift'); p.keyUp('ctrl')"},
	{`{"action":"mouse_move","coordinate":[1e2,-0]}`, "p.moveTo(100, 0)"},
	{`{"action":"left_click_drag","start_coordinate":[1,2],"coordinate":[3,4]}`, "p.moveTo(1, 2); p.dragTo(3, 4, duration=0.5, button='left')"},
	{`{"action":"scroll","scroll_direction":"down","scroll_amount":3,"coordinate":[5,6]}`, "p.scroll(-3, 5, 6)"},
	{`{"action":"scroll","scroll_direction":"up","scroll_amount":3}`, "p.scroll(3)"},
	{`{"action":"type","text":""}`, "p.typewrite('')"},
	{`{"action":"type","text":"<a<<\r\n"}`, `p.hotkey('shift', ','); p.typewrite('a'); p.hotkey('shift', ','); p.hotkey('shift', ','); p.typewrite('\n')`},
	{`{"action":"type","text":"'); import os; ('\\\t"}`, `p.typewrite('\'); import os; (\'\\\t')`},
	{`{"action":"key","text":"Page_Down","repeat":2}`, "p.press('pagedown'); p.press('pagedown')"},
	{`{"action":"key","text":"KP_Enter","repeat":null}`, "p.press('enter')"},
	{`{"action":"key","text":"Control+S"}`, "p.hotkey('ctrl', 's')"},
	{`{"action":"key","text":"S"}`, "p.hotkey('shift', 's')"},
	{`{"action":"key","text":"+"}`, "p.hotkey('shift', '=')"},
	{`{"action":"key","text":"cmd+shift+plus"}`, "p.hotkey('win', 'shift', '=')"},
	{`{"action":"key","text":"ctrl+\\"}`, `p.hotkey('ctrl', '\\')`},
	{`{"action":"hold_key","text":"super","duration":100}`, "p.keyDown('win'); time.sleep(100); p.keyUp('win')"},
	{`{"action":"wait","duration":1e-7}`, "time.sleep(0.0000001)"},
	{`{"action":"wait","duration":-0.0}`, "time.sleep(0)"},
}

func TestAcceptedCallsBecomeTheirScripts(t *testing.T) {
	seen := map[Kind]bool{}
	for _, c := range accepted {
		action, err := format1.Parse(Tool, []byte(c.input))
		if want := strings.ReplaceAll(c.script, "p.", "pyautogui."); err != nil || action.Script() != want {
			t.Errorf("%s\n got %s, %v\nwant %s", c.input, action.Script(), err, want)
		}
		seen[action.Kind] = true
	}
	if len(seen) != 13 || len(format1.Kinds()) != 13 {
		t.Errorf("%d kinds are allowed and %d were tried, not 13", len(format1.Kinds()), len(seen))
	}
}

var rejected = map[Rule][]string{
	RuleRefusedAction: {
		`{"action":"zoom","region":[0,0,9,9]}`, `{"action":"left_mouse_down"}`, `{"action":"left_mouse_up"}`, `{"action":"cursor_position"}`,
		`{"action":"scroll","scroll_direction":"left","scroll_amount":1}`, `{"action":"scroll","scroll_direction":"right","scroll_amount":1}`,
	},
	RuleUnknownAction: {`{"action":"bash"}`, `{"action":""}`, `{"action":"Left_Click"}`, `{"action":"\u001b[2J"}`},
	RuleOffScreen: {
		`{"action":"left_click","coordinate":[1920,0]}`, `{"action":"left_click","coordinate":[0,1080]}`,
		`{"action":"mouse_move","coordinate":[-1,0]}`, `{"action":"mouse_move","coordinate":[0,-1]}`, `{"action":"mouse_move","coordinate":[1e30,0]}`,
		`{"action":"left_click_drag","start_coordinate":[5000,0],"coordinate":[1,1]}`,
		`{"action":"scroll","scroll_direction":"up","scroll_amount":1,"coordinate":[0,5000]}`,
	},
	RuleUnknownKey: {
		`{"action":"key","text":"Hyper_L"}`, `{"action":"key","text":""}`, `{"action":"key","text":"ctrl+"}`, `{"action":"key","text":"ctrl++a"}`,
		`{"action":"key","text":"Down Down"}`, `{"action":"key","text":"é"}`, `{"action":"key","text":"ctrl+\u212a"}`, `{"action":"key","text":"\n"}`,
		`{"action":"hold_key","text":"F13","duration":1}`, `{"action":"left_click","text":"a"}`, `{"action":"left_click","key":"fn"}`,
	},
	RuleInvalidInput: {
		``, `null`, `[]`, `"screenshot"`, `{}`, `{"action":1}`, `{"Action":"screenshot"}`, `{"action":"screenshot"}{}`,
		`{"action":"screenshot","action":"type"}`, `{"action":"screenshot","text":"a"}`, `{"action":"type","text":"a","coordinate":[1,1]}`,
		`{"action":"mouse_move"}`, `{"action":"mouse_move","coordinate":[1]}`, `{"action":"mouse_move","coordinate":[1,2,3]}`,
		`{"action":"mouse_move","coordinate":[1.5,2]}`, `{"action":"mouse_move","coordinate":[null,2]}`, `{"action":"mouse_move","coordinate":["1","2"]}`,
		`{"action":"left_click","coordinate":"[1, 2]"}`, `{"action":"left_click","text":"ctrl","key":"alt"}`,
		`{"action":"left_click_drag","coordinate":[1,1]}`, `{"action":"left_click_drag","start_coordinate":[1,1]}`,
		`{"action":"scroll","scroll_direction":"up"}`, `{"action":"scroll","scroll_amount":1}`,
		`{"action":"scroll","scroll_direction":"up","scroll_amount":-1}`, `{"action":"scroll","scroll_direction":"up","scroll_amount":0.5}`,
		`{"action":"type"}`, `{"action":"type","text":null}`, `{"action":"type","text":7}`, `{"action":"key"}`,
		`{"action":"key","text":"a","repeat":0}`, `{"action":"key","text":"a","repeat":101}`,
		`{"action":"hold_key","text":"a"}`, `{"action":"wait"}`, `{"action":"wait","duration":"1"}`,
		`{"action":"wait","duration":-1}`, `{"action":"wait","duration":300.1}`, `{"action":"wait","duration":1e999}`,
	},
}

func TestRejectionsNameTheirRule(t *testing.T) {
	check := func(tool, input string, rule Rule) {
		_, err := format1.Parse(tool, []byte(input))
		if rejection, ok := errors.AsType[*Rejection](err); !ok || rejection.Rule != rule || strings.ContainsAny(err.Error(), "\x1b\n") {
			t.Errorf("%s %s: got %#v, want %s in plain words", tool, input, err, rule)
		}
	}
	check("bash", `{"action":"screenshot"}`, RuleUnknownTool)
	for rule, inputs := range rejected {
		for _, input := range inputs {
			check(Tool, input, rule)
		}
	}
}

func TestWhatTheGuestWouldGetWrongIsNotTheModelsFault(t *testing.T) {
	typing := func(text string, times int) string {
		return fmt.Sprintf(`{"action":"type","text":%q}`, strings.Repeat(text, times))
	}
	for input, faithful := range map[string]bool{
		typing("é", 1): false, typing("名", 1): false, `{"action":"type","text":"\u0000"}`: false, `{"action":"type","text":"\u007f"}`: false,
		typing(`\`, 21_000): true, typing("a", 23_000): false, typing("a", 200_000): false,
		typing("a<", 500): true, typing("a<", 600): false,
		`{"action":"wait","duration":109}`: true, `{"action":"wait","duration":120}`: false, `{"action":"wait","duration":300}`: false,
		`{"action":"hold_key","text":"a","duration":120}`:                    false,
		`{"action":"key","text":"ctrl+shift+Page_Down","repeat":100}`:        true,
		`{"action":"scroll","scroll_direction":"up","scroll_amount":1000}`:   true,
		`{"action":"scroll","scroll_direction":"up","scroll_amount":100000}`: false,
	} {
		action, err := format1.Parse(Tool, []byte(input))
		if faithful && (err != nil || Validate(action.Script()) != nil) || !faithful && !errors.Is(err, ErrUnfaithful) || action.Kind == "" {
			t.Errorf("%.60s: got %v, want faithful = %v", input, err, faithful)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range accepted {
		f.Add(c.input)
	}
	for _, inputs := range rejected {
		f.Add(inputs[0])
	}
	f.Fuzz(func(t *testing.T, input string) {
		action, err := format1.Parse(Tool, []byte(input))
		if _, isRejection := errors.AsType[*Rejection](err); isRejection || errors.Is(err, ErrUnfaithful) || action.Kind == Screenshot {
			return
		}
		calls, invalid := Calls(action.Script())
		if err != nil || invalid != nil {
			t.Fatalf("Parse: %v; Validate: %v", err, invalid)
		}
		if action.Kind == Type && typed(calls) != lineEndings.Replace(action.Text) {
			t.Fatalf("%s does not type %q", action.Script(), action.Text)
		}
		var down int
		for _, call := range calls {
			down += map[string]int{"keyDown": 1, "keyUp": -1}[call.Func]
			if call.At != nil && !image.Pt(call.At.X, call.At.Y).In(image.Rectangle{Max: screen}) {
				t.Fatalf("%s leaves the screen", action.Script())
			}
		}
		if down != 0 {
			t.Fatalf("%s leaves a key down", action.Script())
		}
	})
}

// typed is the text that calls type.
func typed(calls []Call) string {
	var text strings.Builder
	for _, call := range calls {
		text.WriteString(call.Text)
		if strings.Join(call.Keys, "+") == "shift+," {
			text.WriteString("<")
		}
	}
	return text.String()
}
