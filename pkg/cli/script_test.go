package cli_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
	"github.com/cuaplan/cuaplan/pkg/cli"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cuaplan": func() { os.Exit(cli.Main(stages.Builtin())) }})
}

// TestScripts runs testdata/script. A script has $REPO, and the commands `status` and `mock`.
func TestScripts(t *testing.T) {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Values["t"] = env.T()
			return nil
		},
		Condition: func(condition string) (bool, error) {
			if condition != "shared" {
				return false, fmt.Errorf("unknown condition %q", condition)
			}
			_, err := os.Stat(filepath.Join(repo, "../shared"))
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": statusCommand, "mock": mockCommand},
	})
}

// statusCommand is `status N program args...`: exec that requires the exit status N.
func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(*exec.ExitError) //nolint:errorlint // Exec does not wrap
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// mockCommand is `mock [scenario]`: it starts a mock, points the AWS variables at it and sets $MOCK to its URL.
func mockCommand(ts *testscript.TestScript, _ bool, args []string) {
	scenario := ""
	if len(args) > 0 {
		scenario = ts.ReadFile(args[0])
	}
	server := mocktest.Start(ts.Value("t").(testing.TB), scenario)
	ts.Setenv("MOCK", server.URL)
	for _, export := range server.Exports() {
		name, value, _ := strings.Cut(export, "=")
		ts.Setenv(name, value)
	}
}
