package report

import (
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/pkg/plan"
)

func TestThePageQuotesNoFilledInCommandOfAnOlderRun(t *testing.T) {
	run, crashed := experiment(row{"vm"}, row{"p"}), stage("checker", checkerStage, plan.Error)
	crashed.Message = "judge --token hunter2 exited with status 3"
	run.SchemaVersion, run.Stages[0].Jobs[0].Attempts[0].Stages = 1, []plan.Result{done, crashed}
	report := mustReport(t, "", run)
	script, err := report.Jobs[0].script(report.Header, linkInPlace)
	if err != nil || strings.Contains(string(script), "hunter2") || !strings.Contains(string(script), "run.json") {
		t.Errorf("%v: %s", err, script)
	}
}
