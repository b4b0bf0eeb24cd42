package stages

import (
	"context"
	"strings"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

type checkRowsIn struct {
	Rows    anyRows        `plan:"rows" doc:"The rows that a check accepted, such as stages.check_actions.actions."`
	Require plan.Condition `plan:"require,required" doc:"What each row must meet. It sees row, with the fields of that table, and extra, with the row's other fields."`
	Code    string         `plan:"code,required" doc:"The error_code of a finding, used as typed."`
}

func checkRowsStage() *plan.Stage {
	return plan.NewStage(plan.Spec[checkRowsIn, struct{}]{
		Name:    builtin.CheckRowsStage,
		Summary: "A team's own check: fails with a finding for each row that does not meet a condition.",
		Safe:    true, Repeatable: true, Run: runCheckRows,
		Check: func(review *plan.Review, in checkRowsIn) struct{} {
			if in.Rows != nil {
				review.Condition("require", in.Require, plan.Vars{"row": in.Rows.blank(), "extra": map[string]any{}})
			}
			if review.Given("code") && review.Known("code") && strings.TrimSpace(in.Code) == "" {
				review.Problem("code", "code is blank; name the rule, as in TEAM_NO_TYPING")
			}
			return struct{}{}
		},
	})
}

func runCheckRows(ctx context.Context, call *plan.Call, in checkRowsIn) (none struct{}, err error) {
	findings, err := builtin.CheckRows(ctx, in.Rows.each(), in.Rows.Extras, in.Require, in.Code)
	if err != nil {
		return none, err
	}
	return none, in.Rows.Bundle().Report(call, findings)
}
