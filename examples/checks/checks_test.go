// Package checks_test runs the three examples of a team's own check, with the binary that the third one builds.
package checks_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

func TestExamples(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "teamplan")
	build := exec.Command("go", "build", "-C", "gostage", "-mod=readonly", "-o", binary)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	// Each edit leaves a bundle that the standard checks pass.
	for plan, breach := range map[string]struct {
		edit          *strings.Replacer
		code, subject string
	}{
		"expression.yaml": {strings.NewReplacer(`"sha256:`, `"md5:`), "TEAM_TYPING_WITHOUT_DIGEST", "search.1"},
		"command.yaml": {strings.NewReplacer("checkbox:paid-in-cash", "button:waive"),
			"TEAM_REPEATED_ACTION", "fine.3"},
		"gostage/plan.yaml": {strings.NewReplacer(`"step_index": 3`, `"step_index": 4`),
			"TEAM_OVER_STEP_BUDGET", "fine.3"},
	} {
		t.Run(plan, func(t *testing.T) {
			if _, err := exec.LookPath("python3"); err != nil && plan == "command.yaml" {
				t.Skip("this example needs python3")
			}
			if status, r := run(t, binary, plan); status != 0 || r.Status != trace.Pass {
				t.Errorf("the fixture: exit status %d, %+v", status, r.Findings)
			}
			status, r := run(t, binary, plan, "--set", "bundle="+edited(t, breach.edit))
			if status != 1 || r.Status != trace.Blocked || len(r.Findings) != 1 ||
				r.Findings[0].Code != breach.code || r.Findings[0].SubjectID != breach.subject {
				t.Errorf("the breach: exit status %d, %+v", status, r.Findings)
			}
		})
	}
}

func run(t *testing.T, binary string, args ...string) (int, trace.Record) {
	out := filepath.Join(t.TempDir(), "run")
	command := exec.Command(binary, append([]string{"run", "--out", out}, args...)...)
	output, _ := command.CombinedOutput() // the exit status is returned
	r, err := record.Read[trace.Record](filepath.Join(out, "bundle_validate", trace.RecordFile))
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return command.ProcessState.ExitCode(), r
}

func edited(t *testing.T, edit *strings.Replacer) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../fixtures/bundles/library")); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, trace.ActionsFile)
	data, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, []byte(edit.Replace(string(data))), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}
