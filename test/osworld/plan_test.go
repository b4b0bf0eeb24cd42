package osworld

import (
	"os"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
)

func TestThePlanChoosesItsTasks(t *testing.T) {
	r := newRig(t, tasks{
		"os/a": claimed, "os/b": claimed, "gimp/c": claimed, "chrome/d": `"proxy": true, ` + claimed,
		"chrome/e": `"proxy": true, "config": [{"type": "googledrive"}], ` + claimed,
	})
	r.write("checkout/evaluation_examples/small.json", `{"os": ["b"]}`)
	r.write("mine.json", `{"os": ["a"], "gimp": ["c"]}`)
	r.write("lost.json", `{"os": ["a", "z"]}`)
	r.write("flat.json", `["a", "b"]`)
	for _, c := range []struct {
		param  string
		status int
		want   string
	}{
		{"repeat=2", 0, " 6 jobs"}, {"domain=os", 0, " 2 jobs"}, {"have=[proxy]", 0, " 4 jobs"},
		{"have=[proxy, google_drive]", 0, " 5 jobs"}, {"tasks=small.json", 0, " 1 job"},
		{"tasks=" + r.path("mine.json"), 0, " 2 jobs"},
		{"domain=gmip", 2, `no domain "gmip"`}, {"domain=chrome", 2, "every listed task is left out"},
		{"have=[drive]", 2, "proxy or google_drive, not drive"}, {"tasks=" + r.path("lost.json"), 2, "os/z.json"},
		{"tasks=" + r.path("flat.json"), 2, "must hold one JSON object"},
	} {
		printed := r.cuaplan(c.status, "check", "plans/osworld.yaml",
			"--set", "osworld=checkout", "--set", "python=sh", "--set", c.param)
		r.requireIn(printed, c.want)
	}
}

func TestADryRunStartsNoMachineAndHasNothingToExport(t *testing.T) {
	r := newRig(t, tasks{"os/a": claimed})
	r.cuaplan(0, "run", "plans/osworld.yaml", "--dry-run", "--set", "osworld=checkout", "--out", "run")
	r.requireIn(r.cuaplan(1, "export", "osworld", "run", "--out", "results"), "no job has a result")
	if r.read("checkout/ledger")+r.read("results/no_result.txt") != "" {
		t.Error("a dry run left a machine or an export")
	}
}

func TestOnlyARunOfThePlanIsExported(t *testing.T) {
	r := newRig(t, nil)
	r.cuaplan(0, "run", "plans/rename-folder.yaml", "--dry-run", "--out", "run")
	r.requireIn(r.cuaplan(2, "export", "osworld", "run", "--out", "results"), "not a job of plans/osworld.yaml")
	r.requireIn(r.cuaplan(2, "export", "csv", "run", "--out", "results"), "the only one is osworld")
}

func TestACheckoutThatCannotRunCostsNothing(t *testing.T) {
	r := newRig(t, tasks{"os/a": claimed})
	r.needDesktop()
	r.write("checkout/evaluation_examples/settings/proxy/dataimpulse.json", `[{"username": "your_username"}]`)
	refuses := func(want string, more ...string) {
		r.requireIn(r.cuaplan(1, r.runArgs(more...)...), want)
		if r.read("run/preflight/preflight.json") != "" {
			t.Error("the preflight ran")
		}
		r.must(os.RemoveAll(r.path("run")))
	}
	refuses("has no evaluation_examples", "--set", "have=[google_drive]")
	refuses("still has the example's account", "--set", "have=[proxy]")
	refuses("cannot start with the provider dokcer", "--set", "provider=dokcer")
	refuses("would delete your `machines`", "--set", "provider=aws", "--set", "machines=[i-1]")
	r.write("checkout/desktop_env/desktop_env.py", "import not_installed")
	refuses("No module named 'not_installed'; set `python`")
}

func TestTheDefaultsCutNothingShortAndTheCostComesFirst(t *testing.T) {
	r := newRig(t, tasks{"os/a": claimed})
	params := []string{"plans/osworld.yaml", "--set", "osworld=checkout", "--set", "python=false", "--set", "repeat=369"}
	if printed := r.cuaplan(0, append([]string{"check"}, params...)...); strings.Contains(printed, "cap") {
		t.Errorf("a budget would end the run:\n%s", printed)
	}
	r.requireIn(r.cuaplan(0, append([]string{"check", "--set", "budget=100"}, params...)...), "only the budget's cap")

	// This run is no mock run, and its first stage stops it.
	r.env = []string{
		"AWS_ENDPOINT_URL=" + mocktest.Start(t, "").URL, "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=made-up", "AWS_SECRET_ACCESS_KEY=made-up",
	}
	beforeStages, _, _ := strings.Cut(r.cuaplan(1, append([]string{"run"}, params...)...), " checkout ")
	r.requireIn(beforeStages, "Forecast, if episodes take", "100 steps, all of max_steps")
}

func TestTheModelHasRoomToThinkAndTheBudgetMayChange(t *testing.T) {
	r := newRig(t, tasks{"os/a": claimed})
	r.write("long.yaml", "turns: [{text: Done., output_tokens: 100000}]")
	run := []string{
		"run", "plans/osworld.yaml", "--dry-run", "--scenario", "long.yaml", "--set", "osworld=checkout", "--out", "run",
	}
	r.requireIn(r.cuaplan(0, run...), "effort max", "done_claimed")
	r.cuaplan(0, append(run, "--resume", "--rerun-unmeasured", "--set", "budget=50")...)
	r.cuaplan(0, "verify", "run")
}
