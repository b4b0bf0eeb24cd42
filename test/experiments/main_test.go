// Package experiments runs whole experiments through the command, and breaks them on the way.
package experiments

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cuaplan/cuaplan/pkg/cli"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

// TestMain puts cuaplan on PATH.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cuaplan": func() { os.Exit(cli.Main(stages.Builtin())) }})
}

// workspace is a folder in which cuaplan runs with nothing of the user's environment.
type workspace struct {
	*testing.T
	dir string
	env []string
}

func newWorkspace(t *testing.T, env ...string) *workspace {
	dir := t.TempDir()
	return &workspace{t, dir, append(env, "PATH="+os.Getenv("PATH"), "HOME="+dir, "AWS_EC2_METADATA_DISABLED=true", "GORACE=atexit_sleep_ms=0")}
}

func (w *workspace) write(name, text string) {
	if err := os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o700); err != nil {
		w.Fatal(err)
	}
}

func (w *workspace) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = w.dir, w.env
	return command
}

// cuaplan requires the exit status and returns all that was printed.
func (w *workspace) cuaplan(status int, args ...string) string {
	w.Helper()
	command := w.command("cuaplan", args...)
	output, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || command.ProcessState.ExitCode() != status {
		w.Fatalf("cuaplan %q: %v, want exit status %d\n%s", args, err, status, output)
	}
	return string(output)
}

// results is the part of report.json that does not depend on the clock.
type results struct {
	Arms []struct {
		Name         string             `json:"name"`
		ContractHash string             `json:"contract_hash"`
		Passed       int                `json:"passed"`
		NotPassed    int                `json:"not_passed"`
		NotMeasured  int                `json:"not_measured"`
		PassRate     float64            `json:"pass_rate"`
		Interval     map[string]float64 `json:"interval"`
	} `json:"arms"`
	Comparisons []struct {
		Difference float64            `json:"difference"`
		Interval   map[string]float64 `json:"interval"`
		Verdict    string             `json:"verdict"`
	} `json:"comparisons"`
}

func (w *workspace) report(runs ...string) (report results) {
	w.Helper()
	out := filepath.Join(w.TempDir(), "report")
	w.cuaplan(0, append([]string{"report", "--out", out}, runs...)...)
	data, err := os.ReadFile(filepath.Join(out, "report.json"))
	if err = errors.Join(err, json.Unmarshal(data, &report)); err != nil || len(report.Arms) == 0 {
		w.Fatalf("report.json has no arms: %v", err)
	}
	return report
}
