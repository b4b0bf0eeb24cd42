package desktop

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/pkg/cli"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

// The test binary is also cuaplan, when it is started under that name.
func TestMain(m *testing.M) {
	if os.Args[0] == "cuaplan" {
		os.Exit(cli.Main(stages.Builtin()))
	}
	m.Run()
}

// cuaplan runs a command at the root of the repository, and requires its exit status.
func cuaplan(t *testing.T, status int, args ...string) string {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), self, args...)
	command.Args[0], command.Dir = "cuaplan", "../.."
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status {
		t.Fatalf("cuaplan %s: %v, want status %d\n%s", strings.Join(args, " "), err, status, output)
	}
	return string(output)
}

// runAndVerify runs a plan with the mock model, and gives its folder once that has verified.
func runAndVerify(t *testing.T, status int, plan, scenario string, params ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "run")
	args := []string{"run", plan, "--mock-model", "--scenario", scenario, "--out", out}
	for _, param := range params {
		args = append(args, "--set", param)
	}
	t.Log(cuaplan(t, status, args...))
	cuaplan(t, 0, "verify", out)
	return out
}

// verdicts gives the evidence of each checker whose folder matches, after "yes: " or "no: ".
func verdicts(t *testing.T, pattern ...string) []string {
	t.Helper()
	dirs, _ := filepath.Glob(filepath.Join(pattern...))
	var found []string
	for _, dir := range dirs {
		verdict, err := episode.ReadVerdict(dir)
		if err != nil {
			t.Fatal(err)
		}
		found = append(found, map[bool]string{true: "yes: ", false: "no: "}[verdict.Passed]+strings.TrimSpace(verdict.Evidence))
	}
	return found
}

func (d *desktop) requireReset(t *testing.T) {
	t.Helper()
	if left, err := os.ReadDir(filepath.Join(d.home, "Desktop")); err != nil || len(left) > 0 {
		t.Errorf("the reset left %v, %v", left, err)
	}
}

func requireEqual(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRealDesktopPlan(t *testing.T) {
	t.Parallel()
	d := startDesktop(t)
	out := runAndVerify(t, 0, "plans/real-desktop.yaml", "fixtures/scenarios/real-desktop.yaml", "slot="+d.url)
	requireEqual(t, verdicts(t, out, "control"), "no: drafts")
	requireEqual(t, verdicts(t, out, "checker_hook"), "yes: final")
	d.requireReset(t)

	out = runAndVerify(t, 1, "plans/real-desktop.yaml", "fixtures/scenarios/wrong-click.yaml", "slot="+d.url)
	requireEqual(t, verdicts(t, out, "checker_hook"), "no: drafts")
	d.requireReset(t)
}

func TestPairedRunOnTwoDesktops(t *testing.T) {
	t.Parallel()
	left, right := startDesktop(t), startDesktop(t)
	out := runAndVerify(t, 0, "plans/real-desktop-pair.yaml", "fixtures/scenarios/real-desktop.yaml", "left="+left.url, "right="+right.url)
	for _, arm := range []string{"left", "right"} {
		found := verdicts(t, out, "trial/*"+arm+"*/*/checker_hook")
		requireEqual(t, slices.Sorted(slices.Values(found)), "no: drafts", "yes: Old notes (2026)", "yes: final")
	}
	left.requireReset(t)
	right.requireReset(t)

	dir := t.TempDir()
	t.Log(cuaplan(t, 0, "report", out, "--out", dir))
	type arm struct {
		Name        string `json:"name"`
		Passed      int    `json:"passed"`
		NotPassed   int    `json:"not_passed"`
		NotMeasured int    `json:"not_measured"`
	}
	type comparison struct {
		Difference float64 `json:"difference"`
		Verdict    string  `json:"verdict"`
	}
	var report struct {
		Arms        []arm        `json:"arms"`
		Comparisons []comparison `json:"comparisons"`
	}
	data, _ := os.ReadFile(filepath.Join(dir, "report.json"))
	// Three tasks are too few to call the arms equivalent.
	if err := json.Unmarshal(data, &report); err != nil ||
		!slices.Equal(report.Arms, []arm{{"left", 2, 1, 0}, {"right", 2, 1, 0}}) || !slices.Equal(report.Comparisons, []comparison{{0, "inconclusive"}}) {
		t.Errorf("the report is %+v, %v", report, err)
	}
}
