package runner_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// statuses gives the run's status, its own stages', and after a | each attempt's with those of its stages.
func statuses(run plan.Run) string {
	text := string(run.Status) + ":"
	for _, stage := range run.Stages {
		text += " " + string(stage.Status)
	}
	for _, job := range run.Stages[1].Jobs {
		for _, attempt := range job.Attempts {
			text += " | " + string(attempt.Status) + ":"
			for _, stage := range attempt.Stages {
				text += " " + string(stage.Status)
			}
		}
	}
	return text
}

func TestARunReadsAsRunningOnlyWhileItsProcessIsAlive(t *testing.T) {
	b := newBench(t, serial+"- {uses: do, id: after}")
	b.ends["work 2"] = "hang"
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = b.try(plan.Options{})
	}()
	for started := false; !started; time.Sleep(time.Millisecond) {
		b.note(func() { started = b.spent == 2 })
	}
	copied := filepath.Join(b.dir, "copy") // as kill -9 would leave it
	errCopy := os.CopyFS(copied, os.DirFS(filepath.Join(b.dir, "run")))
	live, errLive := runs.Open(filepath.Join(b.dir, "run"))
	dead, errDead := runs.Open(copied)
	b.interrupt()
	<-done
	if err := errors.Join(errCopy, errLive, errDead); err != nil {
		t.Fatal(err)
	}
	const first = " | passed: passed passed passed"
	b.says(statuses(live.Run), "running: passed running waiting"+first+" | running: running waiting waiting")
	b.says(statuses(dead.Run), "interrupted: passed skipped skipped"+first+" | interrupted: error skipped skipped")
	if live.Sealed() || !live.Has("mint", "token") || live.Has("..", "plan.yaml") {
		t.Error("a live folder is sealed, lacks its files, or has one outside it")
	}
}

func TestAJobThatADryRunLeftOutIsNotMeasured(t *testing.T) {
	b := newBench(t, `stages: [{id: g, stages: [{uses: do, with: {unsafe: true}}]}]`)
	b.run(plan.Options{Mode: plan.DryRun})
	outcome := b.run(plan.Options{Mode: plan.DryRun, Resume: true, RerunUnmeasured: true})
	if attempts := outcome.Stages[0].Jobs[0].Attempts; len(attempts) != 2 {
		t.Errorf("the job's attempts are %+v", attempts)
	}
}

func TestAGroupWhoseIfWasFalseIsNoWork(t *testing.T) {
	for name, edits := range map[string][]string{
		"by its code":             {"its `if` is false", "reworded"},
		"as format 1 recorded it": {`"if_false":true,`, "", "\n      \"if_false\": true,", ""},
	} {
		b := newBench(t, `
stages:
- {uses: do, id: a, with: {say: a}}
- {id: g, if: stages.a.said == "b", stages: [{uses: do}]}
`)
		b.run(plan.Options{})
		for _, file := range []string{"run/journal.jsonl", "run/run.json"} {
			data, _ := os.ReadFile(filepath.Join(b.dir, file))
			edited := strings.NewReplacer(edits...).Replace(string(data))
			if b.write(file, edited); edited == string(data) {
				t.Errorf("%s: %s has nothing to edit", name, file)
			}
		}
		if _, err := record.Seal(filepath.Join(b.dir, "run")); err != nil || !b.run(resume).Unchanged {
			t.Errorf("%s: a resumption found work: %v", name, err)
		}
	}
}

func TestAResumptionLogsItsReasons(t *testing.T) {
	b := newBench(t, bracketed)
	b.run(plan.Options{Only: "1"})
	b.run(resume)
	events, _ := os.ReadFile(filepath.Join(b.dir, "run/events.jsonl"))
	b.says(string(events), `"stage":"boot","action":"run","reason":"precedes_new_work"`)
	b.says(string(events), `"stage":"halt","action":"run","reason":"follows_new_work"`)
}
