package osworld

import (
	"fmt"
	"strings"
	"testing"
)

const (
	// The folder is renamed only if the episode ran after the set-up, and before the evaluator's own steps.
	renaming = `"config": [{"type": "execute", "command": "reset-desktop drafts"}], "evaluator": {
		"postconfig": [{"type": "execute", "command": "rmdir Desktop/drafts"}],
		"command": "test -d Desktop/final && echo 1"}`
	impossible = `"evaluator": {"func": "infeasible"}`
	claimed    = `"instruction": "claim", "evaluator": {"command": "echo 1"}`
)

func TestRewardsAreOSWorlds(t *testing.T) {
	r := newRig(t, tasks{
		"os/solved":      `"instruction": "rename", ` + renaming,
		"os/unsolved":    `"instruction": "claim", ` + renaming,
		"os/abandoned":   `"instruction": "give up", "evaluator": {"command": "echo 1"}`,
		"os/refused":     `"instruction": "refuse", "evaluator": {"command": "echo 1"}`,
		"gimp/partly":    `"instruction": "claim", "evaluator": {"command": "echo 0.625"}`,
		"gimp/seen":      `"instruction": "give up", ` + impossible,
		"gimp/unseen":    `"instruction": "claim", ` + impossible,
		"gimp/no-tool":   `"instruction": "claim", "evaluator": {"command": ["not-installed"]}`,
		"chrome/proxied": `"proxy": true, ` + claimed,
		"chrome/drive":   `"config": [{"type": "googledrive"}], ` + claimed,
	})
	r.needDesktop()
	// The refusal fails its job, and so the run.
	r.requireIn(r.cuaplan(1, r.runArgs("--set", "desktops=2")...), "Left out: 2 of 10 tasks, for lack of a proxy")
	r.requireNothingLeft()
	printed := r.requireRewards(map[string]string{
		"os/solved": "1", "os/unsolved": "0", "os/abandoned": "0", "os/refused": "0",
		"gimp/partly": "0.625", "gimp/seen": "1", "gimp/unseen": "0", "gimp/no-tool": "0",
	})
	r.requireIn(printed, "Wrote a result for 8 of 8 jobs")
	r.requireIn(r.read("results/no_result.txt"), "chrome/proxied needs proxy", "chrome/drive needs google_drive")
	r.requireIn(r.read("results/NO_TRAINING_USE"), "must not be used")
	r.requireIn(r.cuaplan(0, "report", "run", "--out", "report"), "domain", "gimp", "left out 2 tasks")
	ledger := r.read("checkout/ledger")
	if strings.Count(ledger, "start ") != 8 || strings.Count(ledger, "evaluate ") != 7 {
		t.Errorf("each task must get one new machine, and at most one evaluation:\n%s", ledger)
	}
	r.requireIn(r.cuaplan(2, "export", "osworld", "run", "--out", "results"), "is not empty")
}

func TestWhatBreaksIsNotMeasured(t *testing.T) {
	const afterSteps = `"instruction": "claim", "evaluator": {"command": "echo 1", "postconfig": [%s]}`
	r := newRig(t, tasks{
		"os/fine":        claimed,
		"os/unreachable": `"config": [{"type": "unreachable"}], ` + claimed,
		"os/no-program":  `"config": [{"type": "execute", "command": ["not-installed"]}], ` + claimed,
		"os/unsaved":     fmt.Sprintf(afterSteps, `{"type": "unreachable"}`),
		"os/dead":        fmt.Sprintf(afterSteps, `{"type": "execute", "command": "kill $PPID; sleep 60"}`),
		"os/raises":      `"instruction": "claim", "evaluator": {"command": "echo words"}`,
		"os/nan":         `"instruction": "claim", "evaluator": {"command": "echo nan"}`,
	})
	r.needDesktop()
	r.edit("plans/osworld.yaml", "attempts: 3", "attempts: 1")
	r.requireIn(r.cuaplan(1, r.runArgs("--set", "desktops=3")...), `grep '"detail"' run/run.json`)
	r.requireNothingLeft()
	printed := r.requireRewards(map[string]string{"os/fine": "1"})
	for job, cause := range map[string]string{
		"unreachable": "could not reach the guest server", "no-program": "/execute: HTTP 500",
		"unsaved": "could not reach the guest server", "dead": "/execute: no answer",
		"raises": "could not convert", "nan": "the reward is nan",
	} {
		r.requireIn(printed, job+" has no result")
		r.requireIn(r.read("run/run.json"), cause)
		attempt := "run/trial/" + job + "/1/"
		r.requireIn(r.read(attempt+"set_up/stderr.txt")+r.read(attempt+"score/stderr.txt"), cause)
	}
}

// An evaluator may raise at what the model left, so a loss may stand for a 0.
func TestAnEvaluatorThatRaisesCannotLiftTheWorstCase(t *testing.T) {
	r := newRig(t, tasks{
		"os/fine":   `"instruction": "claim", "evaluator": {"command": "echo 0.5"}`,
		"os/always": `"instruction": "claim", "evaluator": {"command": "echo words"}`,
		"os/once":   `"instruction": "claim", "evaluator": {"command": "mkdir MARK && echo words || echo 1"}`,
	})
	r.needDesktop()
	r.edit("checkout/evaluation_examples/examples/os/once.json", "MARK", r.path("mark"))
	r.edit("plans/osworld.yaml", "attempts: 3", "attempts: 2")
	r.cuaplan(1, r.runArgs()...)
	r.requireRewards(map[string]string{"os/fine": "0.5", "os/once": "1"})
	r.requireIn(r.read("results/no_result.txt"),
		"always has no result", "once has the result of a second try", "the mean reward is 0.167")
	r.requireIn(r.cuaplan(0, "report", "run", "--out", "report"),
		" 0.0% to 66.7% ", "worst to best 0.167 to 0.833", "a second try at 1 job", "1 job of trial not measured")
}

func TestRepeatsAndShardsAreExported(t *testing.T) {
	r := newRig(t, tasks{"os/one": claimed, "os/two": claimed})
	r.needDesktop()
	// This provider's machines start dirty, so the address changes before the set-up.
	params := []string{"--set", "repeat=2", "--set", "desktops=2", "--set", "provider=vmware"}
	for _, shard := range []string{"0", "1"} {
		r.cuaplan(0, r.runArgs(append(params, "--shard", shard+"/2", "--out", "shard-"+shard)...)...)
	}
	r.requireNothingLeft()
	r.requireIn(r.cuaplan(0, "export", "osworld", "shard-0", "shard-1", "--out", "all"), "4 of 4 jobs")
	for _, repeat := range []string{"repeat-1", "repeat-2"} {
		r.requireIn(r.read("all/"+repeat+"/"+modelFolder+"os/one/result.txt"), "1\n")
	}
	r.requireIn(r.cuaplan(0, "export", "osworld", "shard-0", "--out", "half"), "2 of 4 jobs", "shard 1 is missing")
}
