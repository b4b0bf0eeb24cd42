package mock_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/mock"
)

func load(t testing.TB, text string) (mock.Scenario, error) {
	path := filepath.Join(t.TempDir(), "s.yaml")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return mock.LoadScenario(path)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "binding: false\nturns:\n  - text: no\n    repeat: 10\n  - text: \"007\"\n    repeat: 10\n"
	want, err := load(t, clean)
	check(t, err)
	for name, text := range map[string]string{
		"byte order mark": "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"document marks":  "---\n" + clean + "---\n",
		"merge key":       "binding: False\nturns:\n  - &a {text: no, repeat: 010}\n  - {<<: *a, text: 007}\n",
		"JSON":            `{"turns": [{"text": "no", "repeat": 10}, {"text": "007", "repeat": 10}], "binding": false}`,
	} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func aliasBomb() string {
	text := "turns:\n  - actions:\n    - a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 10; i++ {
		text += fmt.Sprintf("      a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	return text
}

var mistakes = map[string]string{
	"":                        "s.yaml:1:1: the file is empty",
	"- text: a":               "s.yaml:1:1: a scenario should be keys with values",
	"seed: 1\nturn:\n  - a":   `s.yaml:2:1: a scenario has no "turn"; did you mean "turns"?`,
	"turns:\n  - txt: a":      "s.yaml:2:5: a turn has no \"txt\"; did you mean \"text\"?\n   2 |   - txt: a\n     |     ^",
	"turns:\n  text: a":       "s.yaml:2:3: the turns should be a list",
	"turns:\n  - text:":       "s.yaml:2:10: this should be text",
	"turns:\n  - text: No #3": `s.yaml:2:11: YAML ends an unquoted value at " #"`,
	"seed: 1\nseed: 2":        `s.yaml:2:1: the key "seed" is already on line 1`,
	"turns:\n\t- text: a":     "s.yaml:2:1: YAML is indented with spaces",
	"seed: 1\n---\nseed: 2":   "s.yaml:2:1: a second YAML document",
	"turns: [{repeat: 1.9}]":  `"1.9" should be a whole number from 1 to 10000`,
	"latency: 1":              `"1" should be a time with its unit`,
	"binding:":                `"" should be true or false`,
	"binding: no":             `"no" should be true or false`,
	"principal: admin":        `"admin" is not a principal; choose from assumed_role, empty, root, user`,
	"aimed_at: 1920":          `"1920" is not a screen size`,
	"screenshots: nowhere":    "screenshots should be a folder",
	"screenshots: .":          "holds no .png file",
	"cases: [{turns: []}]":    "a case needs both when and turns",
	"faults: [{call: 1}]":     "a fault needs a kind; choose from access_denied,",
	"turns: &a [*a]":          "the alias *a is inside the value that it names",
	"\"\\e[2J\": 1":           `has no "\x1b[2J"`,
	"turns: [{actions: [a]}]": "an action should be keys with values",

	"screenshots: .\nscreenshot_bytes: 9":                     "not both",
	"faults: [{kind: wrong_size, at: action}]":                `"wrong_size" is not a kind of fault at action; choose from internal_error, script_fails,`,
	"faults: [{kind: hang, at: sts, sends: 1}]":               "has no sends; use times",
	"faults: [{kind: hang, at: action, retry_after: 1s}]":     "has no retry_after",
	"turns: [{stop_details: {category: bio}}]":                "add stop_reason: refusal",
	"faults: [{kind: throtling}]":                             `did you mean "throttling"?`,
	"faults: [{kind: hang, when: {chance: 30%}}]":             `"30%" should be a number from 0 to 1`,
	"faults: [{kind: hang, when: {chance: NaN}}]":             `"NaN" should be a number from 0 to 1`,
	"faults: [{kind: hang, at: action, when: {effort: max}}]": "can have no condition but chance",
	"turns:\n- actions:\n  - text: Room #4":                   `YAML ends an unquoted value at " #"`,

	aliasBomb():                      "with its aliases expanded the file passes a limit",
	"#" + strings.Repeat(" ", 2<<20): "larger than the limit of 2 MiB",
}

func TestMistakesAreNamed(t *testing.T) {
	for text, words := range mistakes {
		_, err := load(t, text)
		wantError(t, err, words)
	}
}

func TestAllMistakesComeInTheOrderOfTheFile(t *testing.T) {
	_, err := load(t, "turns: [&a {repeat: 0}, *a]\nseed: x\nbinding: maybe\n")
	if got := fmt.Sprint(regexp.MustCompile(`s\.yaml:\d+`).FindAllString(fmt.Sprint(err), -1)); got != "[s.yaml:1 s.yaml:2 s.yaml:3]" {
		t.Errorf("got %v", err)
	}
}

func FuzzLoadScenario(f *testing.F) {
	for text := range mistakes {
		if len(text) < 200 {
			f.Add(text)
		}
	}
	f.Add("cases: [{when: {share: 1}, turns: [&a {actions: [{a: [1, 2.5, null]}]}, {<<: *a}]}]")
	goWords := regexp.MustCompile(`yaml\.Node|mock\.|interface ?\{|[\x00-\x09\x1b]`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := load(t, text); err != nil && goWords.MatchString(err.Error()) && !strings.Contains(text, goWords.FindString(err.Error())) {
			t.Errorf("the message is not for users: %q", err)
		}
	})
}
