// Package stored holds records as each released format wrote them, and tests that they still open.
package stored

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cuaplan/cuaplan/pkg/cli"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

// TestMain puts cuaplan on PATH.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cuaplan": func() { os.Exit(cli.Main(stages.Builtin())) }})
}

// TestStoredRecordsOpen runs each testdata/NAME.txtar beside a copy of the run folder testdata/NAME, as ./run.
func TestStoredRecordsOpen(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			name := filepath.Base(env.WorkDir)[len("script-"):]
			return os.CopyFS(filepath.Join(env.WorkDir, "run"), os.DirFS(filepath.Join("testdata", name)))
		},
	})
}
