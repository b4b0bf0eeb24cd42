package verify_test

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/verify"
	"github.com/cuaplan/cuaplan/pkg/cli"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

// TestMain puts cuaplan on PATH.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cuaplan": func() { os.Exit(cli.Main(stages.Builtin())) }})
}

const forgeryPlan = `
name: forgery
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, screen: {width: 640, height: 360}}
  - uses: preflight
    with: {binding_control: true}
  - uses: episode
    with: {slot: 5000, instruction: Rename drafts.}
  - {uses: bundle-validate, id: before}
  - uses: checker-hook
    with: {guest: [ls, Desktop], passes_when: '"final" in lines'}
  - uses: bundle-validate
`

// wrongClick makes the checker say no.
const wrongClick = "turns: [{actions: [{action: left_click, coordinate: [11, 222]}, {action: key, text: " +
	"F2}]}, {text: Renamed.}]"

// forger holds an honest run.
type forger struct {
	*testing.T
	dir string
}

func newForger(t *testing.T, plan, scenario string) forger {
	work := t.TempDir()
	f := forger{t, filepath.Join(work, "run")}
	f.write("../plan.yaml", []byte(plan))
	f.write("../scenario.yaml", []byte(scenario))
	run := exec.Command("cuaplan", "run", "plan.yaml", "--dry-run", "--scenario", "scenario.yaml", "--out", "run")
	run.Dir = work
	if out, err := run.CombinedOutput(); f.read(record.SumsFile) == nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if problems := f.problems(nil); problems != "" {
		t.Fatalf("the honest run does not verify: %s", problems)
	}
	return f
}

func (f forger) read(name string) []byte {
	data, _ := os.ReadFile(filepath.Join(f.dir, name)) // nil stands for no file
	return data
}

func (f forger) write(name string, data []byte) {
	path := filepath.Join(f.dir, name)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil && data == nil {
		err = os.Remove(path)
	} else if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		f.Fatal(err)
	}
}

// problems makes the edits, redoes the sums, verifies the run and puts it back.
func (f forger) problems(edits map[string][]byte) string {
	for name, data := range edits {
		defer f.write(name, f.read(name))
		f.write(name, data)
	}
	if _, err := record.Seal(f.dir); err != nil {
		f.Fatal(err)
	}
	found, err := verify.Run(f.Context(), f.dir, "", stages.Builtin().Signatures())
	if err != nil {
		f.Fatal(err)
	}
	return strings.Join(found.Problems, "\n")
}

// everywhere edits each text file under a folder, as a forger with sed would.
func (f forger) everywhere(folder string, oldNew ...string) map[string][]byte {
	edits := map[string][]byte{}
	_ = fs.WalkDir(os.DirFS(f.dir), folder, func(name string, _ fs.DirEntry, _ error) error {
		data := string(f.read(name))
		if edited := strings.NewReplacer(oldNew...).Replace(data); edited != data && strings.Contains(name, ".json") {
			edits[name] = []byte(edited)
		}
		return nil
	})
	return edits
}

// withStatus changes a stage's status in both the runner's journal and run.json.
func (f forger) withStatus(id, status string) map[string][]byte {
	result := regexp.MustCompile(`("id": ?"` + id + `",\s*"uses": ?"[a-z-]+",\s*"status": ?")passed`)
	edits := map[string][]byte{}
	for _, name := range []string{"journal.jsonl", "run.json"} {
		edits[name] = result.ReplaceAll(f.read(name), []byte("${1}"+status))
	}
	return edits
}

func TestVerifyFindsAForgeryWhoseSumsWereRedone(t *testing.T) {
	f := newForger(t, forgeryPlan, wrongClick)
	first, last := f.read("episode/screenshots/000.png"), f.read("episode/screenshots/002.png")
	other := f.read("preflight/screenshots/002.png")
	for _, test := range []struct {
		want  string
		edits map[string][]byte
	}{
		{"the recorded ending", f.everywhere(".", "done_claimed", "max_steps")},
		{"the recorded script", f.everywhere(".", "click(11, 222", "click(280, 110")},
		{"request 2, rebuilt", f.everywhere(".", "click(11, 222", "click(12, 222", "[11,222]", "[12,222]")},
		{"the recorded verdicts", f.everywhere(".", `"allow"`, `"block"`)},
		{"does not match its hash",
			f.everywhere(".", `"effort": "max"`, `"effort": "low"`, `"effort":"max"`, `"effort":"low"`)},
		{"request 1, rebuilt", f.everywhere(".", "Rename drafts.", "Do nothing.")},
		{"task_outcomes.json",
			f.everywhere(".", `"passed": false`, `"passed": true`, `"passed":false`, `"passed":true`)},
		{"gives its passed as", f.everywhere("checker_hook", `"passed": false`, `"passed": true`)},
		{"run.json", f.everywhere("run.json", `"passed": false`, `"passed": true`)},
		{"whether the endpoint was the mock", f.everywhere("caller_identity", `"mock": true`, `"mock": false`)},
		{"what the checker printed", map[string][]byte{"checker_hook/stdout.txt": []byte("final\n")}},
		{"what the checker printed", f.everywhere(".", `"passed": false`, `"passed": true`,
			`"passed":false`, `"passed":true`, `"score": 0`, `"score": 1`, `"score":0`, `"score":1`)},
		{"is not the one in plan.yaml", f.everywhere("checker_hook", `in lines`, `not in lines`)},
		{"what the checker printed", f.everywhere("checker_hook", `"guest"`, `"host"`)},
		{"another episode", f.everywhere("checker_hook", `"episode_id": "`, `"episode_id": "x`)},
		{"traj.jsonl is not", f.everywhere("episode/traj.jsonl", `"action":"left_click`, `"action":"right_click`)},
		{"its status in run.json is skipped", f.withStatus("checker_hook", "skipped")},
		{"000.png", map[string][]byte{"episode/screenshots/000.png": other}},
		{"002.png", map[string][]byte{"episode/screenshots/002.png": append(bytes.Clone(last), 0)}},
		{"001.png", map[string][]byte{"episode/screenshots/001.png": nil}},
		{"009.png", map[string][]byte{"episode/screenshots/009.png": first}},
		{"no journal.jsonl", map[string][]byte{"episode/journal.jsonl": nil}},
		{"traj.jsonl is missing", map[string][]byte{"episode/traj.jsonl": nil}},
		{"no checker.json", map[string][]byte{"checker_hook/checker.json": nil}},
		{"bundle/score.json", map[string][]byte{"episode/bundle/score.json": []byte("{}")}},
		{"NO_TRAINING_USE", map[string][]byte{"episode/screenshots/NO_TRAINING_USE": nil}},
		{"the folder of no stage", map[string][]byte{"better/episode.json": f.read("episode/episode.json")}},
		{"preflight.json is not what the journal gives", map[string][]byte{"preflight/control.jsonl": nil}},
	} {
		if got := f.problems(test.edits); !strings.Contains(got, test.want) {
			t.Errorf("want %q, got %q", test.want, got)
		}
	}
}

var recordField = regexp.MustCompile(`"(\w+)": (true|false|null|[0-9]|")`)

func TestVerifyFindsAChangeToAnyFieldOfARecord(t *testing.T) {
	f := newForger(t, forgeryPlan, wrongClick)
	changed := map[string]string{"true": "false", "false": "true", "null": `"1"`, `"`: `"x`, "0": "1"}
	for _, name := range []string{
		"caller_identity/identity.json", "freeze/contract.json", "preflight/preflight.json", "episode/episode.json",
		"episode/bundle/task_outcomes.json", "checker_hook/checker.json", "before/validation.json",
	} {
		honest, tried := string(f.read(name)), map[string]bool{}
		for _, at := range recordField.FindAllStringSubmatchIndex(honest, -1) {
			field, value := honest[at[2]:at[3]], honest[at[4]:at[5]]
			if tried[field] || field == "detail" || field == "meaning" {
				continue
			}
			tried[field] = true
			if changed[value] == "" {
				changed[value] = "9" + value
			}
			if f.problems(map[string][]byte{name: []byte(honest[:at[4]] + changed[value] + honest[at[5]:])}) == "" {
				t.Errorf("a change to %s in %s went unnoticed", field, name)
			}
		}
		if len(tried) < 8 {
			t.Errorf("%s has only the fields %v", name, tried)
		}
	}
}

func TestVerifyFindsAnEpisodeThatWasDeletedOrReplaced(t *testing.T) {
	plan, _, _ := strings.Cut(forgeryPlan, "  - {uses: bundle-validate")
	f := newForger(t, plan+"  - {uses: episode, id: second, with: {slot: 5000, instruction: Again.}}\n",
		"{turns: [{text: Done.}], faults: [{at: episode, call: 1, kind: throttling, when: {instruction: Again}}]}")
	deleted, replaced := map[string][]byte{}, map[string][]byte{}
	_ = fs.WalkDir(os.DirFS(filepath.Join(f.dir, "second")), ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			deleted["second/"+name], replaced["second/"+name] = nil, f.read("episode/"+name)
		}
		return nil
	})
	if got := f.problems(deleted); !strings.Contains(got, "no finished journal") {
		t.Errorf("deleted: %q", got)
	}
	if got := f.problems(replaced); !strings.Contains(got, "the same episode as") {
		t.Errorf("replaced: %q", got)
	}
}

func TestVerifyAcceptsAnotherVersionsWording(t *testing.T) {
	f := newForger(t, forgeryPlan, wrongClick)
	edits := f.everywhere(".", `"detail": "`, `"detail": "Reworded: `, `"meaning": "`, `"meaning": "Reworded: `)
	before, after := record.Digest(f.read("preflight/preflight.json")), record.Digest(edits["preflight/preflight.json"])
	maps.Copy(edits, f.everywhere("episode", before, after))
	if got := f.problems(edits); got != "" || len(edits) != 5 {
		t.Errorf("after %d edits: %s", len(edits), got)
	}
}

func TestVerifyHoldsARejectionToItsRuleAndNotItsWords(t *testing.T) {
	f := newForger(t, forgeryPlan, "turns: [{actions: [{action: zoom}]}]")
	for field, accepted := range map[string]bool{`"reason":"`: true, `"rule":"`: false, `"verdict":"`: false} {
		edits := f.everywhere("episode/traj.jsonl", field, field+"x")
		if got := f.problems(edits); len(edits) != 1 || (got == "") != accepted {
			t.Errorf("a change to %s gave %q", field, got)
		}
	}
}
