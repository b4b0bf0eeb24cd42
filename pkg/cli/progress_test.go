package cli

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cuaplan/cuaplan/internal/runner"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// followed gives what a group with that many busy slots prints in that time.
func followed(t *testing.T, onTerminal bool, slots int, lasts time.Duration) string {
	var printed strings.Builder
	synctest.Test(t, func(t *testing.T) {
		d := &display{app: &app{stderr: &printed}, plan: &plan.Plan{}, results: &printed, onTerminal: onTerminal}
		d.plan.Forecast.Calls = 1
		state := plan.GroupState{Tally: plan.Tally{
			Group: "trial", Total: 12, Done: 6, Slots: slots, SpentUSD: 1.5,
			Arms: []runner.ArmTally{{Name: "vm", Passed: 1, Measured: 4}, {Name: "oci", Passed: 2, Measured: 2}},
		}}
		for i := range slots {
			state.States = append(state.States, runner.SlotState{
				Name: fmt.Sprintf(`{"name":"desk-%d"}`, i), Job: "a.vm", Stage: "episode", Step: "step 3/15\x1b[2J",
			})
		}
		d.GroupStarted(plan.Tally{Group: "trial", Total: 12, Now: func() plan.GroupState { return state }})
		time.Sleep(lasts)
		d.StageEnded("", plan.Result{ID: "trial", Status: plan.Passed})
		synctest.Wait()
	})
	return printed.String()
}

func TestALogGetsALineEveryMinute(t *testing.T) {
	printed := followed(t, false, 2, 10*time.Minute)
	const says = "2 of 2 slots busy; passed so far: vm 1/4 (25%), oci 2/2 (100%)\n"
	if strings.Count(printed, says) < 10 || strings.Contains(printed, "\x1b") {
		t.Error(printed)
	}
}

func TestThePanelFitsTheTerminalAndIsErased(t *testing.T) {
	printed := followed(t, true, 500, redrawEvery+time.Millisecond)
	for _, want := range []string{"6/12 done", "$1.50", "vm 1/4 (25%)", "desk-0", "episode step 3/15", "more slots"} {
		if !strings.Contains(printed, want) {
			t.Errorf("%q is not in %q", want, printed)
		}
	}
	last := printed[strings.LastIndex(printed, erasePanel):]
	if strings.Contains(printed, "\x1b[2J") || strings.Contains(last, "done") {
		t.Errorf("a step steers the terminal, or the panel stays: %q", printed)
	}
}
