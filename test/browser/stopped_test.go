package browser

import (
	"os"
	"path/filepath"
	"testing"
)

// Each of four shards leaves its three jobs unmeasured for a reason of its own. The fourth is not given.
func TestJobsThatNeverStarted(t *testing.T) {
	dir := t.TempDir()
	shard := func(index, faults string, more ...string) string {
		scenario, out := filepath.Join(dir, index+".yaml"), filepath.Join(dir, index)
		if err := os.WriteFile(scenario, []byte("faults: "+faults), 0o600); err != nil {
			t.Fatal(err)
		}
		run := []string{"run", "testdata/stopped.yaml", "--dry-run", "--scenario", scenario, "--shard", index + "/4"}
		cuaplan(t, append(append(run, "--out", out), more...)...)
		return out
	}
	report := filepath.Join(dir, "report")
	// A quarter of this budget has room for one call.
	cuaplan(t, "report", "--out", report, shard("0", "[{at: preflight, kind: validation}]"),
		shard("1", "[{call: 2, kind: validation}]"), shard("2", "[]", "--set", "budget=1.52"))

	page := open(t, startBrowser(t), report)
	for cause, texts := range map[string][]string{
		"run_stopped":            {"3 jobs", "never started, because of preflight", "`cuaplan run --resume` runs them."},
		"not_started_max_errors": {"2 jobs", "raise max_errors"},
		"not_started_budget":     {"2 jobs", "Raise max_cost_usd, and `cuaplan run --resume` runs them."},
		"shard_missing":          {"3 jobs", "shard 3 is missing. Give that shard's folder"},
	} {
		page.wantNote(cause, texts...)
	}
	page.choose("cause", "preflight: run stopped")
	page.click(".tasks .match")
	page.wantText(".trouble", "never started, because of preflight")
	page.wantNoErrors()
}

func TestAnInterruptedRunIsNoShard(t *testing.T) {
	run, report := startHeldRun(t), filepath.Join(t.TempDir(), "report")
	run.allow(t, 1)
	if err := run.command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	run.allowAll(t)
	_ = run.command.Wait() // an interrupted run does not exit 0
	cuaplan(t, "report", run.dir, "--out", report)
	open(t, startBrowser(t), report).wantNote("was interrupted;", "The run was interrupted; `cuaplan run --resume`")
}
