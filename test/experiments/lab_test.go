package experiments

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheLabsExperimentsAreShortAndWork(t *testing.T) {
	for name, want := range map[string]struct {
		arms      []string
		contracts int
	}{
		"prompts":  {[]string{"brief", "careful"}, 2},
		"efforts":  {[]string{"low", "high", "max"}, 3},
		"desktops": {[]string{"vm", "oci"}, 1},
		"models":   {[]string{"opus-5-5", "sonnet-5-5"}, 2},
		"nightly":  {[]string{"trial"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, plan := newWorkspace(t), "plans/lab/"+name+".yaml"
			w.cuaplan(0, "init")
			text, err := os.ReadFile(filepath.Join(w.dir, plan))
			if err != nil || strings.Count(string(text), "\n") > 25 {
				t.Errorf("the plan is longer than 25 lines, or unreadable: %v", err)
			}
			w.cuaplan(0, "check", plan)
			w.cuaplan(0, "run", plan, "--dry-run", "--out", "run")
			if err := os.RemoveAll(filepath.Join(w.dir, "plans")); err != nil { // the run has its own copies
				t.Fatal(err)
			}
			w.cuaplan(0, "verify", "run")

			arms, contracts := []string{}, map[string]bool{}
			for _, arm := range w.report("run").Arms {
				arms, contracts[arm.ContractHash] = append(arms, arm.Name), true
				if arm.Passed != 24 {
					t.Errorf("%s passed %d jobs, want 8 tasks 3 times", arm.Name, arm.Passed)
				}
			}
			found, err := w.command("find", "run", "-name", "preflight.json").Output()
			preflights := strings.Count(string(found), "\n")
			oneEach := len(contracts) == want.contracts && preflights == want.contracts
			if err != nil || !slices.Equal(arms, want.arms) || !oneEach {
				t.Errorf("arms %q, %d contracts, %d preflights (%v); want %+v",
					arms, len(contracts), preflights, err, want)
			}
		})
	}
}

func TestTheNightlyRunFailsOnlyOnADrop(t *testing.T) {
	w := newWorkspace(t)
	w.cuaplan(0, "init")
	w.write("drop.yaml", "turns: [{text: I give up.}]")
	night := func(out string, more ...string) {
		w.cuaplan(0, append([]string{"run", "plans/lab/nightly.yaml", "--dry-run", "--out", out}, more...)...)
	}
	night("first")
	night("same")
	night("worse", "--scenario", "drop.yaml")
	w.cuaplan(0, "report", "same", "--baseline", "first", "--out", "same-report")
	said := w.cuaplan(1, "report", "worse", "--baseline", "first", "--out", "worse-report", "--format", "junit")
	if !strings.Contains(said, "<failure") {
		t.Errorf("CI is not told of the drop:\n%s", said)
	}
}
