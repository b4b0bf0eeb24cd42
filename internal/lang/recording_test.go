package lang_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/cuaplan/cuaplan/internal/lang"
)

type sayIn struct {
	Text    string       `plan:"text"`
	File    lang.Path    `plan:"file"`
	Program lang.Program `plan:"program"`
}

var stages = lang.Signatures{{
	Name: "say", In: reflect.TypeFor[sayIn](), Inputs: lang.FieldsOf(reflect.TypeFor[sayIn]()),
	Check: func(*lang.Review, reflect.Value) reflect.Value { return reflect.ValueOf(struct{}{}) },
}}

var files = fstest.MapFS{
	"tasks/a.json": {Data: []byte(`{"id": "a", "text": "open"}`)},
	"tasks/b.yaml": {Data: []byte(`{id: b, text: close}`)},
	"check.sh":     {Data: []byte("#!/bin/sh\n"), Mode: 0o700},
	"plan.yaml": {Data: []byte(`
params: {who: {type: string}}
stages:
- id: g
  matrix: {task: "${{ load('tasks/*') }}"}
  stages:
  - uses: say
    with: {text: "${{ matrix.task.text }} for ${{ params.who }}", file: check.sh, program: [./check.sh]}
`)},
}

func TestAPlanIsEvaluatedAgainWithoutItsFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "plans")
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	loaded, err := lang.Load(filepath.Join(dir, "plan.yaml"), stages, map[string]string{"who": "Ada"})
	if err != nil {
		t.Fatal(err)
	}
	stored := filepath.Join(t.TempDir(), "recording.jsonl")
	recorder, err := loaded.Record(stored, "/runs/first")
	if err != nil {
		t.Fatal(err)
	}
	recording, err := lang.ReadRecording(stored, loaded.Text())
	if err := errors.Join(err, recorder.Close(), os.RemoveAll(dir)); err != nil {
		t.Fatal(err)
	}

	again, err := lang.Replay(recording, stages)
	if err != nil || again.Fingerprint != loaded.Fingerprint {
		t.Fatalf("the plan is not the same: %v", err)
	}
	var said []string
	group := again.Step("g").Group
	for _, job := range group.Planned.Jobs {
		inputs, err := group.Steps[0].Bind(job.Enter(lang.NewScope(again), &lang.Slot{}))
		if err != nil {
			t.Fatal(err)
		}
		said = append(said, job.Key+": "+inputs.Value.Interface().(sayIn).Text)
	}
	if want := []string{"a: open for Ada", "b: close for Ada"}; !slices.Equal(said, want) {
		t.Errorf("the jobs say %q, want %q", said, want)
	}

	delete(recording.Files.Contents, "tasks/b.yaml")
	if again, err := lang.Replay(recording, stages); err != nil || again.Fingerprint == loaded.Fingerprint {
		t.Errorf("it is the same plan without one of its files: %v", err)
	}
}
