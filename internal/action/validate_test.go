package action

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

var notLiteralOnly = []string{
	``, `; `, `import os`, `time.sleep(1); `, `time.sleep(1);time.sleep(1)`, "time.sleep(1)\nimport os", "time.sleep(1)\n", `time.sleep(1) # x`,
	`time.sleep(1).real`, `time.sleep(1)()`, `time.sleep(1+1)`, `time.sleep(x)`, `time.sleep(01)`, `time.sleep(-1)`, `time.sleep(*[1])`, `time.sleep(1`,
	`os.system('x')`, `pyautogui.os.system('x')`, `pyautogui.screenshot('x')`, `pyautogui.click('x.png')`, `pyautogui.mouseDown()`,
	`pyautogui.typewrite(f'{x}')`, `pyautogui.typewrite('a' 'b')`, `pyautogui.typewrite('a' % x)`, `pyautogui.typewrite('''a''')`,
	`pyautogui.typewrite('a\')`, `pyautogui.typewrite('a\\'); x('')`, `pyautogui.typewrite('\x41')`, `pyautogui.typewrite('\N{BELL}')`,
	"pyautogui.typewrite('a\nb')", "pyautogui.typewrite('\x00')", `pyautogui.typewrite('é')`, `pyautogui.typewrite(str(1))`,
	`pyautogui.press('a', logScreenshot=True)`, `pyautogui.hotkey('a', b)`, `pyautogui.hotkey()`,
	`x11.type(x)`, `x11.type('a' 'b')`, `x11.type('\x41')`,
	"x11.type('\x1b')", "x11.type('\xff')", `x11.chord()`, `x11.os('a')`,
}

func TestValidateRefusesAllButLiterals(t *testing.T) {
	for _, script := range notLiteralOnly {
		if Validate(script) == nil {
			t.Errorf("accepted %q", script)
		}
	}
}

func TestCallsGivesEachArgument(t *testing.T) {
	got, err := Calls(`pyautogui.click(1, 2, button='right', clicks=3); pyautogui.dragTo(3, 4, duration=0.5, button='left'); ` +
		`pyautogui.scroll(-7); pyautogui.hotkey('\'', ', '); pyautogui.typewrite('a\\n); \n'); time.sleep(2)`)
	want := []Call{
		{Func: "click", At: &Point{1, 2}, Button: "right", Clicks: 3},
		{Func: "dragTo", At: &Point{3, 4}, Button: "left", Seconds: 0.5},
		{Func: "scroll", Clicks: -7},
		{Func: "hotkey", Keys: []string{"'", ", "}},
		{Func: "typewrite", Text: "a\\n); \n"},
		{Func: "sleep", Seconds: 2},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

// python reads a script with Python's own parser, and runs none of it. It gives nil for one that holds code.
type python func(t *testing.T, script string) []string

func startPython(t testing.TB) python {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	process := exec.Command("python3", "testdata/literals.py")
	stdin, _ := process.StdinPipe()
	stdout, _ := process.StdoutPipe()
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = stdin.Close(), process.Wait() })
	answers := bufio.NewReader(stdout)
	return func(t *testing.T, script string) []string {
		line, _ := json.Marshal(script)
		fmt.Fprintf(stdin, "%s\n", line)
		answer, _ := answers.ReadBytes('\n')
		var calls []string
		if err := json.Unmarshal(answer, &calls); err != nil {
			t.Fatalf("Python did not answer: %v", err)
		}
		return calls
	}
}

// agrees requires that Python sees the same calls and strings as the validator did, and nothing else.
func (p python) agrees(t *testing.T, script string, calls []Call) {
	var ours []string
	for _, call := range calls {
		ours = append(ours, call.Func+":"+call.Button+call.Text+strings.Join(call.Keys, "\x00"))
	}
	if theirs := p(t, script); !slices.Equal(ours, theirs) {
		t.Fatalf("%s\nthe validator reads %q\nand Python reads %q", script, ours, theirs)
	}
}

func TestPythonReadsModelTextAsText(t *testing.T) {
	read := startPython(t)
	if read(t, `pyautogui.typewrite(''); import os; ('')`) != nil || read(t, `pyautogui.typewrite(f'{x}')`) != nil {
		t.Fatal("the cross-check does not notice code")
	}
	pieces := []string{`'`, `"`, `'''`, `\`, `\\`, `\'`, `\n`, `\x`, `\N{`, "\n", "\r", "\t", `)`, `(`, `; `, `, `, `#`, `<`, `{x}`, `%s`, `import os`, `time.sleep(1)`}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var text string
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		action, err := format1.Parse(Tool, fmt.Appendf(nil, `{"action":"type","text":%q}`, text))
		calls, invalid := Calls(action.Script())
		if err != nil || invalid != nil || typed(calls) != lineEndings.Replace(text) {
			t.Fatalf("%q became %s: %v, %v", text, action.Script(), err, invalid)
		}
		read.agrees(t, action.Script(), calls)
	}
}

func FuzzValidate(f *testing.F) {
	read := startPython(f)
	for _, c := range accepted {
		f.Add(strings.ReplaceAll(c.script, "p.", "pyautogui."))
	}
	for _, script := range notLiteralOnly {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		if calls, err := Calls(script); err == nil {
			read.agrees(t, script, calls)
		}
	})
}
