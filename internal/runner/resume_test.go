package runner_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

var resume = plan.Options{Resume: true}

// serial logs "work N", "check N" and "reset" for each of three jobs.
const serial = `
stages:
- uses: mint
- id: g
	repeat: 3
	max_errors: 9
	slots: [{n: 1}]
	stages:
	- {uses: do, id: work, with: {say: "work ${{ repeat }}", most: 5, cost: 1}}
	- {uses: do, id: check, with: {say: "check ${{ repeat }}"}}
	- {uses: do, id: reset, always: true, with: {say: reset}}
`

func TestResumingAFinishedRunChangesNothing(t *testing.T) {
	b := newBench(t, serial)
	b.ends["check 2"] = "fail"
	first := b.run(plan.Options{})
	again := b.run(plan.Options{Resume: true, RerunUnmeasured: true})
	b.did()
	if !again.Unchanged || again.Seal != first.Seal || again.Status != plan.Failed {
		t.Errorf("got %+v", again)
	}
}

func TestAnInterruptedJobStaysOnRecord(t *testing.T) {
	b := newBench(t, serial)
	b.ends["work 2"] = "interrupt"
	b.ended(b.run(plan.Options{}), "interrupted: passed error")
	b.did("mint", "reset", "work 1", "check 1", "reset", "work 2", "reset")

	clear(b.ends)
	b.ended(b.run(resume), "failed: passed error")
	b.did("reset", "work 3", "check 3", "reset")

	outcome := b.run(plan.Options{Resume: true, RerunUnmeasured: true})
	b.ended(outcome, "passed: passed passed")
	b.did("reset", "work 2", "check 2", "reset")
	if attempts := outcome.Stages[1].Jobs[1].Attempts; len(attempts) != 2 ||
		attempts[0].Status != plan.Interrupted || attempts[1].Dir != "g/2/2" {
		t.Errorf("the job's attempts are %+v", attempts)
	}
}

// A crash can leave the journal cut at any line, or inside one.
func TestResumingFromEveryPointOfTheJournal(t *testing.T) {
	whole := newBench(t, serial)
	whole.run(plan.Options{})
	journal, _ := os.ReadFile(filepath.Join(whole.dir, "run/journal.jsonl"))
	for cut := 0; cut < len(journal); cut += bytes.IndexByte(journal[cut:], '\n') + 1 {
		b, kept := newBench(t, serial, "run/journal.jsonl", string(journal[:cut+10]), "run/NO_TRAINING_USE", ""),
			string(journal[:cut])
		if strings.Contains(kept, `"started"`) {
			b.write("run/mint/token", "mint")
		}
		b.run(resume)
		for _, n := range []string{"1", "2", "3"} {
			began := strings.Contains(kept, `"attempt":"g/`+n+`/1"`)
			if ran := slices.Contains(b.log, "work "+n) || slices.Contains(b.log, "check "+n); ran == began {
				t.Errorf("cut at byte %d: job %s had begun: %t, and ran again: %t", cut, n, began, ran)
			}
		}
		isWork := func(line string) bool { return strings.HasPrefix(line, "work") }
		last := kept[max(strings.LastIndex(kept, `"began"`), 0):]
		want := 0
		if strings.HasPrefix(last, `"began"`) && !strings.Contains(last, "reset_only") &&
			!strings.Contains(last, `"ended":{"id":"reset"`) {
			want++ // the attempt that was cut off is owed its own
		}
		first := slices.IndexFunc(b.log, isWork)
		if first >= 0 {
			want, b.log = want+1, b.log[:first]
		}
		if got := strings.Count(strings.Join(b.log, " "), "reset"); got != want {
			t.Errorf("cut at byte %d: want %d resets before any job, but the run did %q", cut, want, b.log)
		}
	}
}

func TestAFailedWriteStopsTheRunButNotItsResets(t *testing.T) {
	b := newBench(t, serial)
	b.ends["work 2"] = "disk_full"
	outcome, err := b.try(plan.Options{})
	if _, unwritten := errors.AsType[*record.WriteError](err); !unwritten ||
		outcome.Status != plan.Interrupted || outcome.Seal != "" {
		t.Fatalf("got %+v, %v", outcome, err)
	}
	b.did("mint", "reset", "work 1", "check 1", "reset", "work 2", "reset")

	clear(b.ends)
	// Two jobs cost 1 each, and the stage that was cut off recovers a spend of 3.
	if outcome := b.run(resume); outcome.SpentUSD != 5 {
		t.Errorf("the spend on record is %v", outcome.SpentUSD)
	}
	b.did("reset", "work 3", "check 3", "reset")
}

func TestAResumptionMustBeTheSameRun(t *testing.T) {
	text := strings.Replace(trial, `"${{ params.tasks }}"`, `"${{ concat(params.tasks, load('more.yaml')) }}"`, 1)
	b := newBench(t, text, "more.yaml", "[d]")
	b.run(plan.Options{Only: "a.vm"})
	b.refuses(plan.Options{Resume: true, Mode: plan.DryRun}, "has the mode real")
	b.refuses(resume, "other stages, params or loaded files", "tasks", "[a, b]")
	b.write("more.yaml", "[e]")
	b.refuses(resume, "other stages, params or loaded files")
	b.write("more.yaml", "[d]")
	b.write("plan.yaml", strings.NewReplacer("\t", "  ", "cost: 1", "cost: 2").Replace(text))
	b.refuses(resume, "other stages, params or loaded files")

	b.write("plan.yaml", "# a comment\n"+strings.NewReplacer("\t", "    ", "- id: trial",
		"-   id: trial\n    calls_per_minute: 1e6").Replace(text))
	b.write("run/mint/token", "forged")
	b.refuses(resume, "mint/token changed")
	b.write("run/mint/token", "mint")
	b.ended(b.run(resume, "slots", "[{n: 9}]", "budget", "500", "max_errors", "3"), "passed: passed passed")
}

func TestStagesOutsideGroupsAreReusedWithTheirOutputs(t *testing.T) {
	b := newBench(t, `
stages:
- {uses: do, id: boot, with: {say: boot, prints: '{"n": 4, "xs": [1], "wait": "1m"}', outputs: {n: int, xs: list, wait: duration}}}
- {uses: mint, id: one}
- {uses: mint, id: two}
- {uses: spend, with: {token: "${{ stages.one.token }}"}}
- {uses: do, id: last, with: {value: "${{ [stages.boot.said, stages.boot.n % 3, stages.boot.xs[0] % 2, stages.boot.wait] }}"}}
- {uses: do, id: tidy, always: true, with: {say: tidy}}
`)
	b.ends["two"] = "error"
	b.ended(b.run(plan.Options{}), "failed: passed passed error skipped skipped passed")
	clear(b.ends)
	outcome := b.run(resume)
	b.did("two", "spent one", `["boot",1,1,"1m0s"]`, "tidy")
	if len(outcome.Earlier) != 2 || outcome.Earlier[0].Status != plan.Error || outcome.Stages[2].Dir != "two.2" {
		t.Errorf("the first try is not kept beside the second: %+v", outcome.Run)
	}
}

func TestASlotIsNotResumedOutsideAGroup(t *testing.T) {
	b := newBench(t, `
stages:
- {uses: do, id: set_up, with: {say: set up, slot: 9}}
- {uses: mint}
- {uses: do, id: work, with: {say: work, slot: 9}}
- {uses: do, id: reset, always: true, with: {say: reset, slot: 9}}
`)
	b.ends["mint"] = "error"
	b.run(plan.Options{Mode: plan.DryRun})
	clear(b.ends)
	b.says(b.run(plan.Options{Mode: plan.DryRun, Resume: true}).Stages[2].Message,
		"cannot know the state of http://127.0.0.1:9")
	b.did("mint")
}

// crash cuts the run's journal after the last line that holds mark, as if the process had died there.
func (b *bench) crash(mark string) {
	b.Helper()
	journal, _ := os.ReadFile(filepath.Join(b.dir, "run/journal.jsonl"))
	at := bytes.LastIndex(journal, []byte(mark))
	if err := os.Remove(filepath.Join(b.dir, "run", record.SumsFile)); err != nil || at < 0 {
		b.Fatalf("the mark is at %d: %v", at, err)
	}
	b.write("run/journal.jsonl", string(journal[:at+bytes.IndexByte(journal[at:], '\n')+1]))
}

func TestASlotThatAnotherGroupLeftIsResetFirst(t *testing.T) {
	b := newBench(t, `
stages:
- id: first
	matrix: {task: [a]}
	slots: [{url: 9}]
	stages: [{uses: do, id: work, with: {say: work a}}, {uses: do, id: reset, always: true, with: {say: reset a}}]
- {uses: do, id: between, with: {say: snapshot}}
- id: second
	matrix: {task: [b]}
	slots: [{url: "localhost:9", disk: sda}]
	stages:
	- {uses: do, id: work, with: {say: work b}}
	- {uses: do, id: reset, always: true, with: {say: "reset ${{ slot.disk }} to ${{ stages.between.said }}"}}
`)
	b.run(plan.Options{Mode: plan.DryRun, Only: "b"})
	b.crash(`"started":{"id":"work"`)
	b.ends["reset sda to snapshot"] = "error"
	b.says(b.run(plan.Options{Mode: plan.DryRun, Resume: true}).Stages[0].Message,
		"1 left: a; no slot for them works\nin second/b/1, reset error: broke")
	b.kept("reset sda to snapshot")

	clear(b.ends)
	b.run(plan.Options{Mode: plan.DryRun, Resume: true})
	b.did("reset sda to snapshot", "reset a", "work a", "reset a")
}

func TestAJobThatItsResetCompletesIsNotRunAgain(t *testing.T) {
	b := newBench(t, serial)
	b.run(plan.Options{})
	b.crash(`"started":{"id":"reset"`)
	b.ended(b.run(plan.Options{Resume: true, RerunUnmeasured: true}), "passed: passed passed")
	b.did("reset")
}

func TestOneJobCannotTurnAGroupGreen(t *testing.T) {
	b := newBench(t, serial)
	b.ends["work 1"], b.ends["work 2"] = "error", "error"
	b.run(plan.Options{})
	clear(b.ends)
	outcome := b.run(plan.Options{Resume: true, RerunUnmeasured: true, Only: "1"})
	b.did("reset", "work 1", "check 1", "reset")
	b.ended(outcome, "failed: passed error")
	b.says(outcome.Stages[1].Message, "2 of 3 jobs passed, 1 in error")
}

func TestADirtySlotThatWasDroppedIsNamedAndIsNoWork(t *testing.T) {
	b := newBench(t, trial)
	b.ends["reset 1"], b.spareFirstResets = "error", true
	b.run(plan.Options{}, "max_errors", "9")
	others := []string{"slots", "[{arm: vm, n: 3}, {arm: oci, n: 2}]"}
	b.says(b.run(resume, others...).Stages[1].Message,
		`not reset, and no longer among this run's slots: {"arm":"vm","n":1}`)
	b.worked("b vm", "c vm")
	if !b.run(resume, others...).Unchanged {
		t.Error("a second resumption found work")
	}
}

const bracketed = `
stages:
- {uses: do, id: fetch, with: {say: fetch}}
- {uses: do, id: boot, always: true, with: {say: boot}}
- {id: g, repeat: 2, stages: [{uses: do, id: work, with: {say: "work ${{ repeat }}"}}]}
- {uses: do, id: halt, always: true, with: {say: halt}}
`

func TestAlwaysCommandsAroundAGroupRunWithItsJobs(t *testing.T) {
	b := newBench(t, bracketed)
	b.run(plan.Options{Only: "1"})
	b.did("fetch", "boot", "work 1", "halt")
	b.run(resume)
	b.did("boot", "work 2", "halt")

	// The tear-down on record came before the last job.
	b.crash(`"ended":{"id":"g"`)
	b.run(resume)
	b.did("halt")
	b.run(resume)
	b.did()
}

func TestARunThatCannotGoOnSaysSo(t *testing.T) {
	b := newBench(t, bracketed)
	b.ends["fetch"] = "error"
	b.run(plan.Options{})
	if outcome := b.run(resume); !outcome.Blocked || !outcome.Unchanged {
		t.Errorf("got %+v", outcome)
	}
	b.did()
}

func TestAResumptionNeedsTheSameFileBehindAHandle(t *testing.T) {
	b := newBench(t, `stages: [{id: g, repeat: 2, stages: [{uses: spend, with: {token: old}}]}]`, "old", "one")
	b.run(plan.Options{Only: "1"})
	b.write("old", "another")
	b.refuses(resume, "other stages, params or loaded files")
	b.write("old", "one")
	b.run(resume)
	b.did("spent one")
}
