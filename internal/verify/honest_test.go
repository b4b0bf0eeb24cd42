package verify_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/verify"
	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

// proved moves the run, removes all else, and wants as many sentences of what is not proved as it is given parts of.
func (w workshop) proved(notProved ...string) {
	w.Helper()
	moved := workshop{w.T, w.TempDir()}
	w.must(os.Rename(w.path("run"), moved.path("elsewhere")))
	w.must(os.RemoveAll(w.dir))
	if got := moved.honest("elsewhere").NotProved; !slices.EqualFunc(got, notProved, strings.Contains) {
		w.Errorf("not proved: %q, want %q", got, notProved)
	}
}

func TestAResumedRunVerifiesWithOtherLooseKeysInAnotherPlace(t *testing.T) {
	t.Parallel()
	w := newExperiment(t)
	if found := w.run(dryRun("--only", "a.vm")...); !slices.EqualFunc(found.NotProved, []string{"3 of its 4"}, strings.Contains) {
		t.Errorf("after --only: %q", found.NotProved)
	}
	w.run(dryRun("--resume", "--only", "b.vm", "--set", "slots=[{arm: vm, url: 6001}, {arm: oci, url: 6002}]")...)
	moved := workshop{t, filepath.Join(t.TempDir(), "moved")}
	w.must(os.Rename(w.dir, moved.dir))
	moved.replace("plan.yaml", "    slots: $", "    max_errors: 3 # more\n    slots: $")
	moved.run(dryRun("--resume", "--set", "budget=50")...)
	moved.refuses(map[string]forgery{"the slots of a resumption": {"its slot is not one", func(f workshop) {
		f.replace(runlog.RecordingFile(2), "6001", "5001")
	}}})
	moved.proved()
}

func TestAShardVerifies(t *testing.T) {
	t.Parallel()
	w := newExperiment(t)
	w.replace("plan.yaml", "    slots: $", "    local_slots: true\n    slots: $")
	if found := w.run(dryRun("--shard", "1/2")...); found.Episodes != 2 || found.Shard.Count != 2 {
		t.Errorf("got %+v", found)
	}
	w.proved()
}

const pipeline = `
params: {word: {type: string, default: plain}}
stages:
  - id: find
    uses: command
    with:
      run: [echo, '{"slots": [5001, 5002], "notes": "notes/*", "ratio": 1.0, "wait": "90s", "at": "notes"}']
      outputs: {slots: list, notes: string, ratio: float, wait: duration, at: path}
    expect: outputs.wait > duration("1m")
  - id: each
    matrix: {file: "${{ glob('notes/*') }}"}
    slots: ${{ stages.find.slots }}
    stages:
      - id: say
        uses: command
        if: stages.find.ratio == 1
        with:
          run: [echo, "${{ stage_dir }}", "${{ params.word }}", "${{ matrix.file }}", "${{ stages.find.at }}", 007]
          stdin: {late: "${{ load(stages.find.notes) }}", slot: "${{ slot }}"}
      - {id: reset, uses: command, always: true, with: {run: [echo, "${{ stages.say.stdout }}"]}}
`

func newPipeline(t *testing.T) workshop {
	// A run locks its slots for the whole machine, so each test names its own. Nothing is sent to them.
	own := strings.Replace(pipeline, "5001, 5002", fmt.Sprintf(`"127.0.0.1:1/%s/a", "127.0.0.1:1/%[1]s/b"`, rand.Text()), 1)
	return newWorkshop(t, "plan.yaml", own, "notes/a.json", `{"n": 1.10}`, "notes/b.yaml", "n: 2")
}

func TestWhatARunLearnsOnTheWayIsOnRecord(t *testing.T) {
	t.Parallel()
	w := newPipeline(t)
	if found := w.run("plan.yaml"); found.RunStatus != runlog.Passed {
		t.Fatalf("the run %s", found.RunStatus)
	}
	w.refuses(map[string]forgery{
		"an output":    {"do not follow from what the command printed", func(f workshop) { f.write("find/stdout.txt", "{}") }},
		"a later read": {"say: its stdin is not the one", func(f workshop) { f.replace(runlog.RecordingFile(1), "bjogMg==", "bjogMw==") }},
	})
	w.proved()
}

func TestADryRunThatLeftStagesOutVerifies(t *testing.T) {
	t.Parallel()
	w := newPipeline(t)
	w.run("plan.yaml", "--dry-run")
	if !strings.Contains(w.read("run/run.json"), string(runlog.NotRun)) {
		t.Error("nothing was left out")
	}
	w.proved()
}

func TestNamesAndParamsNeedNotBeUTF8(t *testing.T) {
	t.Parallel()
	w := newPipeline(t)
	if os.WriteFile(w.path("notes/caf\xe9.json"), []byte("{}"), 0o600) != nil {
		t.Skip("this file system takes only UTF-8")
	}
	w.run("plan.yaml", "--set", "word=caf\xe9")
	w.proved()
}

// The journal's first lines, and the files of the stages that they start, are what a kill -9 leaves.
func TestARunThatWasKilledAnywhereVerifiesOnceResumed(t *testing.T) {
	t.Parallel()
	whole := newPipeline(t)
	whole.run("plan.yaml")
	kept := ""
	for line := range strings.Lines(whole.read("run/journal.jsonl")) {
		if kept += line; !strings.Contains(kept, `"opened"`) {
			continue
		}
		whole.write("run/journal.jsonl", kept)
		w := newPipeline(t)
		w.write("plan.yaml", whole.read("plan.yaml"))
		w.must(os.CopyFS(w.path("run"), os.DirFS(whole.path("run"))))
		w.must(os.Remove(w.path("run/" + record.SumsFile)))
		w.run("plan.yaml", "--rerun-unmeasured")
	}
}

func TestAParamIsOnlyInThePrivateFolder(t *testing.T) {
	t.Parallel()
	w := newExperiment(t)
	w.run(dryRun()...)
	info, err := os.Stat(w.path("run/" + runlog.RecordingFile(1)))
	if w.must(err); info.Mode().Perm() != 0o600 || !strings.Contains(w.read("run/"+info.Name()), secret) {
		t.Errorf("the recording has the mode %s, or lacks the param", info.Mode())
	}
	if said := w.cuaplan("verify", "run") + w.cuaplan("verify", "run", "--format", "json"); strings.Contains(said, secret) {
		t.Error(said)
	}
}

type ticket struct{}

func (*ticket) HandleName() string { return "ticket" }

type issueIn struct {
	For  string         `plan:"for"`
	When plan.Condition `plan:"when"`
}

type issueOut struct {
	Ticket *ticket `plan:"ticket"`
	Number int     `plan:"number"`
}

const teamPlan = `
params: {who: {type: string, default: Ada}}
stages:
  - uses: issue
    with: {for: "${{ params.who }}", when: "${{ hour > 8 }}"}
    expect: outputs.number == 7
  - {uses: ./pass-on.yaml, with: {ticket: "${{ stages.issue.ticket }}"}}
  - id: each
    matrix: {n: [1, 2]}
    stages:
      - {uses: command, if: stages.issue.number > matrix.n, with: {run: [echo, "${{ stages.issue.number }}"]}}
      - {uses: command, id: own, with: {run: [echo, "${{ matrix.n }}"]}}
`

const passOn = `
params: {ticket: {type: ticket}}
stages: [{uses: command, with: {run: [cat], stdin: "${{ params.ticket }}"}}]
`

func TestATeamsStageIsOpaqueOnlyToAProgramThatLacksIt(t *testing.T) {
	t.Parallel()
	own := append(stages.Builtin(), plan.NewStage(plan.Spec[issueIn, issueOut]{
		Name: "issue",
		Check: func(review *plan.Review, in issueIn) issueOut {
			review.Condition("when", in.When, plan.Vars{"hour": 0})
			return issueOut{}
		},
		Run: func(context.Context, *plan.Call, issueIn) (issueOut, error) { return issueOut{&ticket{}, 7}, nil },
	}))
	w := newWorkshop(t, "plan.yaml", teamPlan, "pass-on.yaml", passOn)
	loaded, err := plan.Load(w.path("plan.yaml"), own, nil)
	w.must(err)
	outcome, err := loaded.Run(t.Context(), plan.Options{Dir: w.path("run")})
	if w.must(err); outcome.Status != plan.Passed {
		t.Fatalf("%+v", outcome)
	}
	found, err := verify.Run(t.Context(), w.path("run"), "", own.Signatures())
	if !found.Verified || !slices.EqualFunc(found.NotProved, []string{`"issue" is not run again`}, strings.Contains) {
		t.Errorf("with the stage: %+v, %v", found, err)
	}
	w.refuses(map[string]forgery{"a stage beside it": {"own: its run is not the one", func(f workshop) {
		f.replan(runlog.CopyFile, "${{ matrix.n }}", "n")
	}}})
	w.proved("the `if` of command", "the `run` of command", "the `stdin` of pass_on.command",
		`"issue" is not run again`, `lacks the stage "issue"`)
}

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t, "plan.yaml", "stages: [{uses: command, with: {run: [echo]}}]")
	w.run("plan.yaml")
	recording := runlog.RecordingFile(1)
	w.refuses(map[string]forgery{
		"bytes": {"larger than the limit of 256 MiB", func(f workshop) { f.must(os.Truncate(f.path(recording), 256<<20+1)) }},
		"paths": {"more than the limit of 2000000 files", func(f workshop) {
			line := `{"files":{"matches":{"*":[` + strings.Repeat(`"",`, 400_000) + `""]}}}` + "\n"
			f.write(recording, f.read(recording)+strings.Repeat(line, 5))
		}},
	})

	var sums strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&sums, "%064d  %d\n", 0, i)
	}
	w.write("run/"+record.SumsFile, sums.String()+"this line is never reached")
	if got := w.verify("run").Problems; len(got) != 1 || !strings.Contains(got[0], "more than 1000 files that are missing") {
		t.Errorf("a list of other files: %.300q", got)
	}
}
