package runner_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/pkg/plan"
)

func valuePlan(value string) string {
	return "params: {text: {type: string, default: x}}\nx-base: &base {a: 1, b: 2}\nstages:\n- uses: " +
		"do\n  with:\n    value: " + value + "\n"
}

var taskFiles = []string{
	"tasks/a.json", "\ufeff{\"id\": 12345678901234567,\r\n \"n\": 1}", "tasks/b.JSON",
	`[{"id": "b"}, {"id": "c", "n": 2.5}]`, "tasks/._a.json", "\x00",
	"lines.jsonl", "\ufeff{\"id\": 1}\r\n\r\n  \r\n{\"id\": 2}", "list.yml",
	"---\n- {id: 1.10, on: no}\n- {name: 010}\n---\n",
}

func TestValuesMeanWhatTheirAuthorMeant(t *testing.T) {
	for value, want := range map[string]string{
		`[007, 0x1F, 1_000, 7, -2.5, 1e3, no, 2027-01-02, 123456789012345678901234567890]`: `["007","0x1F","1_000",7,-2.5,1e3,"no","2027-01-02","123456789012345678901234567890"]`,
		`{<<: *base, b: 3}`:                                             `{"a":1,"b":3}`,
		`{<<: [{a: 0}, *base]}`:                                         `{"a":0,"b":2}`,
		`${{ 1 + 1 }}`:                                                  `2`,
		`n=${{ 1 + 1 }}, ${{ 0.5 }} ${{ true }}`:                        `"n=2, 0.5 true"`,
		"|\n      ${{ [1] }}":                                           `[1]`,
		`"${{ {a: {b: '}}'}} }}"`:                                       `{"a":{"b":"}}"}}`,
		`'${{ "${{" }} x }}'`:                                           `"${{ x }}"`,
		`text # a comment`:                                              `"text"`,
		`"${{ let x = 2; map(1..3, # * x) }}"`:                          `[2,4,6]`,
		`${{ params["text"] }}`:                                         `"x"`,
		`${{ glob("tasks/*") }}`:                                        `["tasks/a.json","tasks/b.JSON"]`,
		`${{ load("tasks/*") }}`:                                        `[{"id":12345678901234567,"n":1},{"id":"b"},{"id":"c","n":2.5}]`,
		`"${{ map(load('tasks/*'), #.n ?? 0) }}"`:                       `[1,0,2.5]`,
		`"${{ map(load('tasks/*'), #?.n) }}"`:                           `[1,null,2.5]`,
		`${{ load("lines.jsonl") }}`:                                    `[{"id":1},{"id":2}]`,
		`${{ load("list.yml") }}`:                                       `[{"id":"1.10","on":"no"},{"name":"010"}]`,
		`${{ uniq([1, 1, 2])[-1] }}`:                                    `2`,
		`"${{ sortBy(filter(load('*.jsonl'), .id > 0), -.id)[0].id }}"`: `2`,
	} {
		t.Run(value, func(t *testing.T) {
			b := newBench(t, "\ufeff---\r\n"+strings.ReplaceAll(valuePlan(value), "\n", "\r\n"), taskFiles...)
			b.run(plan.Options{})
			b.did(want)
		})
	}
}

func TestWhatAnExpressionYieldsIsNeverEvaluated(t *testing.T) {
	b := newBench(t, valuePlan(`["${{ params.text }}", "a ${{ params.text }}"]`))
	b.run(plan.Options{}, "text", "${{ 1 + 1 }}")
	b.did(`["${{ 1 + 1 }}","a ${{ 1 + 1 }}"]`)
}

func TestPatternsWorkUnderOddFolderNames(t *testing.T) {
	b := newBench(t, "")
	b.dir = filepath.Join(b.dir, "my [old] {plans}")
	b.write("tasks/a.json", "1")
	b.write("plan.yaml", `{params: {at: {type: path, default: tasks}}, stages: [{uses: do, with: {value: "${{ load(params.at + '/*.json') }}"}}]}`)
	b.run(plan.Options{})
	b.did("[1]")

	b.write("v[2]/tasks {new}.json", "2")
	b.write("plan.yaml", valuePlan(`${{ load("v[2]/tasks {new}.json") }}`))
	b.run(plan.Options{Dir: "2"})
	b.did("[2]")
}

func TestInputPastALimitIsRefused(t *testing.T) {
	bomb := "x-0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	doubling := "let s0 = 'xxxxxxxxxxxxxxxx'; "
	for i := 1; i < 50; i++ {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i, i-1)
		doubling += fmt.Sprintf("let s%d = s%d + s%[2]d; ", i, i-1)
	}
	for text, want := range map[string]string{
		bomb:                           "with its aliases expanded",
		"x: &a [*a]":                   "inside the value that it names",
		strings.Repeat("# x\n", 1<<20): "larger than the limit",
		valuePlan(strings.Repeat("[", 100) +
			strings.Repeat("]", 100)): "nested more than 64 deep",
		valuePlan(`"${{ all(1..400, all(1..400, all(1..400, # > 0))) }}"`):  "cannot evaluate",
		valuePlan(`"${{ let x = 1..400; all(x, all(x, all(x, # > 0))) }}"`): "passes the limit",
		valuePlan(`"${{ ` + doubling +
			`s49 }}"`): "passes the limit",
		valuePlan(`"${{ toJSON(reduce(1..60, [#acc, #acc], 1)) }}"`):                                       "passes the limit",
		valuePlan(`"${{ uniq(1..900000) }}"`):                                                              "passes the limit",
		"stages: [{id: g, repeat: 99999, stages: [{uses: do}]}, {id: h, repeat: 2, stages: [{uses: do}]}]": "the plan passes a limit",
		"stages:\n" +
			strings.Repeat("- uses: do\n", 5001): "the limit is 5000",
		`stages: [{id: g, matrix: {a: "${{ 1..999 }}", b: "${{ 1..999 }}"}, stages: [{uses: do}]}]`: "more than 100000 jobs",
	} {
		b := newBench(t, text)
		if _, err := b.load(); err == nil {
			t.Errorf("%.80s was accepted", text)
		} else {
			b.says(err.Error(), want)
		}
	}
}

func TestATestThatCouldNeverHoldIsAMistake(t *testing.T) {
	for test, want := range map[string]string{
		`t.n in t.lines`:      "looks for a whole number in a list of which each is text",
		`t.n not in t.lines`:  "can never find it",
		`t.n in t`:            "the keys of a map are text",
		`'a' in t.none`:       "looks in a list or a map",
		`t.none contains 'a'`: "it needs text",
		`t.none matches 'a'`:  "it needs text",
		`t.yes == 1`:          "which are never equal",
		`load('bad.json')`:    "bad.json: line 1: the JSON ends too early",
		`map(t.n, #)`:         "it needs a list, not int",
	} {
		b := newBench(t, valuePlan(`"${{ let t = load('t.json')[0]; `+test+` }}"`), "t.json",
			`{"n": 7, "lines": ["7"], "none": null, "yes": true}`, "bad.json", "{")
		_, err := b.load()
		b.says(fmt.Sprint(err), want)
	}
}

func TestTheValuesOfAllLoadedFilesAreCountedTogether(t *testing.T) {
	bomb := "- &a0 [0, 0, 0, 0, 0, 0, 0, 0]\n"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf("- &a%d [*a%d, *a%[2]d, *a%[2]d]\n", i, i-1)
	}
	b := newBench(t, valuePlan(`${{ len(load("*.yml")) }}`))
	for i := range 8 {
		b.write(fmt.Sprint(i, ".yml"), bomb)
	}
	_, err := b.load()
	b.says(fmt.Sprint(err), "more values than the limit")
}

var goType = regexp.MustCompile(`interface ?\{|\[\]string|\bplan\.[A-Z]|formula\.|reflect\.|\*\w+\.[A-Z]`)

func FuzzLoad(f *testing.F) {
	for _, text := range []string{threeStages, trial, serial, valuePlan(`"${{ map(1..3, #.a) }} ${{ params.text }}"`)} {
		f.Add(strings.ReplaceAll(text, "\t", "  "))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "glob") || strings.Contains(text, "load") {
			t.Skip("it could walk the file system")
		}
		b := &bench{T: t, dir: dir}
		if err := os.WriteFile(filepath.Join(dir, "plan.yaml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := b.load()
		if problems, _ := errors.AsType[plan.Problems](err); err != nil {
			for _, problem := range problems {
				if problem.Line < 1 || problem.Column < 1 || goType.MatchString(problem.Message) &&
					!goType.MatchString(text) || strings.Contains(problem.String(), "\x1b") {
					t.Errorf("a poor message: %s", problem)
				}
			}
		}
	})
}

func TestCharactersThatCannotBeSeenAreNamed(t *testing.T) {
	_, err := newBench(t, "name:\u00a0pasted\nstages: [{uses: do}]\n").load()
	if !strings.Contains(fmt.Sprint(err), ":1:6: this is a no-break space") {
		t.Errorf("got %v", err)
	}
}
