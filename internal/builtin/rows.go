package builtin

import (
	"context"
	"fmt"
	"iter"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// CheckRows gives a finding for each row that does not meet a condition.
func CheckRows(
	ctx context.Context, rows iter.Seq[trace.Row], readExtras func(context.Context) (*trace.Extras, error),
	require lang.Condition, code string,
) (findings *trace.Findings, err error) {
	findings, message, vars := &trace.Findings{}, "it does not meet "+require.String(), lang.Vars{}
	var extras *trace.Extras
	if require.Reads("extra") {
		if extras, err = readExtras(ctx); err != nil {
			return nil, err
		}
	}
	for row := range rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if vars["row"] = row; extras != nil {
			if vars["extra"], err = formula.DecodeJSON(extras.Of(row)); err != nil {
				return nil, err
			}
		}
		holds, err := require.Holds(vars)
		if err != nil {
			return nil, fmt.Errorf("for the row %q: %w", plain.Short(trace.IDOf(row), 80), err)
		}
		if !holds {
			findings.Reject(row, code, message)
		}
	}
	return findings, nil
}
