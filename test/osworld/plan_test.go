package osworld

import "testing"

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
	r.cuaplan(1, r.runArgs("--set", "have=[google_drive]", "--out", "first")...)
	r.requireIn(r.read("first/checkout/stderr.txt"), "has no evaluation_examples")
	r.write("checkout/desktop_env/desktop_env.py", "import not_installed")
	r.cuaplan(1, r.runArgs()...)
	r.requireIn(r.read("run/checkout/stderr.txt"), "No module named 'not_installed'; set `python`")
	if r.read("run/preflight/preflight.json") != "" {
		t.Error("the preflight ran")
	}
}
