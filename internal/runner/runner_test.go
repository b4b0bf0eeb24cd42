package runner_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

const threeStages = `
params: {end: {type: string, default: pass}}
stages:
- {uses: do, id: a, with: {say: a, end: "${{ params.end }}"}, timeout: 100ms}
- {uses: do, id: b, with: {say: b}}
- {uses: do, id: c, with: {say: c}, always: true}
`

func TestTheFirstFailureStopsAllButAlways(t *testing.T) {
	for end, want := range map[string]string{
		"fail": "failed: failed skipped passed", "error": "failed: error skipped passed",
		"panic": "failed: error skipped passed",
		"hang":  "failed: error skipped passed", "interrupt": "interrupted: error skipped passed",
	} {
		t.Run(end, func(t *testing.T) {
			b := newBench(t, threeStages)
			outcome := b.run(plan.Options{}, "end", end)
			b.ended(outcome, want)
			b.did("a", "c")
			if end == "hang" {
				b.says(outcome.Stages[0].Message, "timeout of 100ms")
			}
		})
	}
}

func TestAnAlwaysStageCanFailThePlan(t *testing.T) {
	b := newBench(t, threeStages)
	b.ends["c"] = "error"
	b.ended(b.run(plan.Options{}), "failed: passed passed error")
}

func TestASecondInterruptAbandonsAlwaysStages(t *testing.T) {
	b := newBench(t, threeStages+"- {uses: do, id: d, with: {say: d}, always: true}")
	b.ends["c"] = "hang"
	abandon, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	outcome := b.run(plan.Options{Abandon: abandon}, "end", "interrupt")
	if last := outcome.Stages[3]; outcome.Status != plan.Interrupted || last.Status != plan.Skipped {
		t.Errorf("the run ended %s and its last stage %s", outcome.Status, last.Status)
	}
}

func TestIfAndExpect(t *testing.T) {
	b := newBench(t, `
stages:
- {uses: do, id: a, with: {say: a}, expect: [outputs.said == "a", outputs.usage.tokens == nil]}
- {uses: do, id: b, with: {say: b}, if: stages.a.said != "a"}
- {uses: do, id: c, with: {say: "${{ stages.b.said ?? 'no b' }}"}, if: "${{ stages.a.said == 'a' }}", expect: outputs.said == "c"}
- {uses: do, id: d, with: {say: "${{ stages.b.said }}"}, always: true}
- {uses: do, id: e, with: {say: "after ${{ stages.c.said }}"}, always: true}
`)
	outcome := b.run(plan.Options{})
	b.ended(outcome, "failed: passed skipped failed skipped passed")
	b.did("a", "no b", "after no b")
	b.says(outcome.Stages[2].Message, `expected outputs.said == "c", but outputs.said is "no b"`)
}

func TestAnOutputThatWasNeverMadeIsAnError(t *testing.T) {
	b := newBench(t, `
stages:
- {uses: do, with: {say: a}}
- {uses: mint, if: stages.do.said == "b"}
- {uses: spend}
`)
	outcome := b.run(plan.Options{})
	b.ended(outcome, "failed: passed skipped error")
	b.says(outcome.Stages[2].Message, "the token of mint is needed")
}

func TestHandlesAreBoundByTypeChosenOrOpened(t *testing.T) {
	b := newBench(t, `
stages:
- {uses: mint, id: one}
- {uses: spend, id: a}
- {uses: mint, id: two}
- {uses: spend, id: b, with: {token: "${{ 1 > 2 ? stages.one.token : stages.two.token }}"}}
- {uses: spend, id: c, with: {token: old/token}}
`, "old/token", "old")
	outcome := b.run(plan.Options{})
	b.did("one", "spent one", "two", "spent two", "spent old")
	if got := outcome.Stages[3].Handles["token"]; got != "two/token" {
		t.Errorf("the handle is on record as %q", got)
	}
}

func TestADryRunLeavesOutWhatIsUnsafe(t *testing.T) {
	b := newBench(t, `
stages:
- {uses: do, id: a, with: {say: a, unsafe: true, outputs: {n: int}}, expect: "false"}
- {uses: do, id: b, with: {say: "${{ stages.a.said }}", slot: "${{ stages.a.said }}"}, if: stages.a.n > 1, expect: stages.a.n == 7}
- {uses: do, id: c, with: {cost: "${{ stages.a.n }}"}}
`)
	outcome := b.run(plan.Options{Mode: plan.DryRun})
	b.ended(outcome, "passed: not_run passed not_run")
	b.did("")
	b.says(outcome.Stages[0].Message, "would say a")
	b.says(outcome.Stages[1].Message, "not judged: stages.a.n == 7")
	if !outcome.Mock {
		t.Error("a dry run is not marked as a mock")
	}
}

func TestDeclaredOutputsAreTyped(t *testing.T) {
	const text = `
params: {prints: {type: string}}
stages:
- {uses: do, id: a, with: {prints: "${{ params.prints }}", outputs: {n: int, wait: duration, xs: list}}}
- {uses: do, id: b, with: {value: ["${{ stages.a.n + 1 }}", "${{ stages.a.wait }}", "${{ stages.a.xs[0] }}"]}}
`
	b := newBench(t, text)
	b.run(plan.Options{}, "prints", `{"n": 9007199254740, "wait": "2s", "xs": [{"k": 1.5}], "more": 1}`)
	b.did("", `[9007199254741,"2s",{"k":1.5}]`)
	for prints, want := range map[string]string{
		`{"n": "1", "wait": "2s", "xs": []}`: "n must be a whole number, not text",
		`{"n": 1.5, "wait": "2s", "xs": []}`: "n must be a whole number, not a number",
		`{"n": 1, "xs": []}`:                 `no "wait"`,
		`hello`:                              "must be one JSON object",
	} {
		b := newBench(t, text)
		result := b.run(plan.Options{}, "prints", prints).Stages[0]
		b.says(result.Message+result.Detail, want)
	}
}

func TestAFolderThatHoldsSomethingIsRefused(t *testing.T) {
	b := newBench(t, threeStages, "run/keep", "mine")
	b.refuses(plan.Options{}, "is not empty")
	b.refuses(plan.Options{Resume: true}, "no run to resume")
	if entries, _ := os.ReadDir(filepath.Join(b.dir, "run")); len(entries) != 1 {
		t.Errorf("the folder now holds %v", entries)
	}
}

func TestFoldersAndSlotsAreLocked(t *testing.T) {
	slot := "/" + filepath.Base(filepath.Dir(t.TempDir()))
	text := `{params: {at: {type: string}}, stages: [{uses: do, with: {say: a, end: hang, slot: "${{ params.at }}"}}]}`
	first, second := newBench(t, text), newBench(t, text)
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = first.try(plan.Options{}, "at", "localhost:9"+slot)
	}()
	for started := false; !started; time.Sleep(time.Millisecond) {
		first.note(func() { started = len(first.busy) > 0 })
	}
	second.refuses(plan.Options{}, "is in use by another run", "at", "http://127.0.0.1:9"+slot+"/")
	second.dir = first.dir
	second.refuses(plan.Options{Resume: true}, "run is in use by another run", "at", "localhost:10"+slot)
	first.interrupt()
	<-done
}

func TestEveryFolderIsPrivateAndLabelled(t *testing.T) {
	b := newBench(t,
		`stages: [{id: g, matrix: {x: ["../x", "/etc", ".", NO_TRAINING_USE, "a/b", a_b]}, stages: [{uses: mint}]}]`)
	b.ended(b.run(plan.Options{}), "passed: passed")
	tokens := 0
	err := filepath.WalkDir(filepath.Join(b.dir, "run"), func(path string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
		if entry.IsDir() {
			_, err = os.Stat(filepath.Join(path, record.NoTrainingFile))
		} else if inside, _ := filepath.Rel(b.dir, path); entry.Name() == "token" && strings.Count(inside, "/") == 5 {
			tokens++
		}
		return err
	})
	if err != nil || tokens != 6 {
		t.Errorf("%d of 6 jobs wrote in folders of their own: %v", tokens, err)
	}
}

func TestVerifyFindsAnEditedRunFile(t *testing.T) {
	b := newBench(t, threeStages)
	b.run(plan.Options{}, "end", "fail")
	for _, name := range []string{"run/run.json", "run/plan.yaml"} {
		data, _ := os.ReadFile(filepath.Join(b.dir, name))
		b.write(name, strings.NewReplacer(`"failed"`, `"passed"`, "say: b", "say: x").Replace(string(data)))
		if _, err := record.Seal(filepath.Join(b.dir, "run")); err != nil {
			t.Fatal(err)
		}
		if _, err := runs.Open(filepath.Join(b.dir, "run")); err == nil {
			t.Errorf("an edit of %s went unnoticed", name)
		}
		b.write(name, string(data))
	}
}
