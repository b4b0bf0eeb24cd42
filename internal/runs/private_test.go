package runs

import (
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

func TestAReasonOfFormat1QuotesNoCommand(t *testing.T) {
	const message = "login hunter2 exited with status 1"
	failed := runlog.Result{ID: "set_up", Uses: builtin.CommandStage, Status: runlog.Error, Message: message}
	attempts := []runlog.Attempt{{Status: runlog.Error, Stages: []runlog.Result{failed}}}
	folder := &Folder{Run: runlog.Run{Stages: []runlog.Result{{ID: "jobs", Jobs: []runlog.Job{{Attempts: attempts}}}}}}
	folder.SchemaVersion = 1
	jobs, err := folder.Jobs()
	if err != nil {
		t.Fatal(err)
	}
	got := jobs[0].Attempts[0]
	if strings.Contains(got.Reason, "hunter2") || !strings.Contains(got.Reason, "set_up") || got.Stages[0].Detail != message {
		t.Errorf("the reason is %q, and the detail %q", got.Reason, got.Stages[0].Detail)
	}
}
