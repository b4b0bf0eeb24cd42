// Command teamplan is cuaplan with one more stage.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/cuaplan/cuaplan/pkg/cli"
	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/stages"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

type budgetIn struct {
	Actions *stages.Rows[*trace.Action] `plan:"actions" doc:"The actions that check-actions accepted."`
	Most    int                         `plan:"most" default:"20" min:"1" doc:"The last step that an episode may take."`
}

type budgetOut struct {
	Longest int `plan:"longest" doc:"The highest step of any episode."`
}

func checkBudget(_ context.Context, call *plan.Call, in budgetIn) (out budgetOut, err error) {
	findings := &trace.Findings{}
	for action := range in.Actions.All() {
		out.Longest = max(out.Longest, action.StepIndex)
		if action.StepIndex > in.Most {
			message := fmt.Sprintf("step %d is past the budget of %d", action.StepIndex, in.Most)
			findings.Reject(action, "TEAM_OVER_STEP_BUDGET", message)
		}
	}
	return out, in.Actions.Bundle().Report(call, findings)
}

func main() {
	os.Exit(cli.Main(append(stages.Builtin(), plan.NewStage(plan.Spec[budgetIn, budgetOut]{
		Name:    "check-step-budget",
		Summary: "Checks that no episode takes more steps than its budget.",
		Safe:    true, Repeatable: true, Run: checkBudget,
	}))))
}
