package verify

import (
	"testing"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/internal/runs/runstest"
)

func TestOnlyAnOlderRunMayLackAnOutputAndOnlyOneAddedSince(t *testing.T) {
	type gained struct {
		builtin.FreezeOutputs
		Added int `plan:"added"`
	}
	derived := gained{builtin.FreezeOutputs{Hash: "h"}, 1}
	for _, c := range []struct {
		format  int
		outputs []string
		honest  bool
	}{
		{1, []string{"hash", `"h"`}, true},
		{1, []string{"hash", `"h"`, "added", "1"}, true},
		{1, []string{"hash", `"h"`, "added", "2"}, false},
		{1, []string{"added", "1"}, false},
		{2, []string{"hash", `"h"`}, false},
	} {
		a := &audit{run: &runs.Folder{}}
		a.run.SchemaVersion = c.format
		err := sameOutputs(a, runstest.Stage("freeze", builtin.FreezeStage, runlog.Passed, c.outputs...), derived)
		if (err == nil) != c.honest {
			t.Errorf("format %d with %v: %v", c.format, c.outputs, err)
		}
	}
}
