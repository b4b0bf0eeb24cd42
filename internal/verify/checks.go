package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// This file runs load-bundle, the standard checks and check-rows again. bundles.go gives them their bundle.

// check is what a stage finds in a bundle.
type check func(*trace.Bundle) (*trace.Findings, error)

// checkStandard checks load-bundle or a standard check.
func (a *audit) checkStandard(ctx context.Context, result stage) error {
	standard := trace.Checks()
	i := slices.IndexFunc(standard, func(c trace.Check) bool { return c.Name == result.Uses })
	return a.runAgain(ctx, result, result.Handles["bundle"], func(b *trace.Bundle) (*trace.Findings, error) {
		if i < 0 || b.Loading().Count() > 0 {
			return b.Loading(), nil
		}
		return standard[i].Findings(b), nil
	})
}

func (a *audit) checkRows(ctx context.Context, result stage) error {
	givers := a.giversOf(result)
	given, _ := result.input("require")
	require, known := given.(lang.Condition)
	if len(givers) != 1 || !known {
		if concluded(result.Result) {
			a.believe("the rows that %s took are not on record, so its result is taken on trust", result.ID)
		}
		return nil
	}
	rule := ruleOn[givers[0].Uses]
	if rule == nil {
		return fmt.Errorf("%s gives no rows", givers[0].ID)
	}
	err := a.runAgain(ctx, result, givers[0].Handles["bundle"], func(b *trace.Bundle) (*trace.Findings, error) {
		return rule(ctx, b, require)
	})
	if _, unknown := errors.AsType[lang.LeftOut](err); unknown {
		a.believeUnknown(result.ID, "require")
		return nil
	}
	return err
}

type rowRule func(context.Context, *trace.Bundle, lang.Condition) (*trace.Findings, error)

// ruleOn applies a condition to the rows that each standard check gives.
var ruleOn = map[string]rowRule{
	"check-episodes":           on(func(b *trace.Bundle) *trace.Table[*trace.Episode] { return b.Episodes() }),
	"check-observations":       on(func(b *trace.Bundle) *trace.Table[*trace.Observation] { return b.Observations() }),
	"check-actions":            on(func(b *trace.Bundle) *trace.Table[*trace.Action] { return b.Actions() }),
	"check-authority-verdicts": on(func(b *trace.Bundle) *trace.Table[*trace.Verdict] { return b.Verdicts() }),
	"check-state-transitions":  on(func(b *trace.Bundle) *trace.Table[*trace.Transition] { return b.Transitions() }),
	"check-recovery-receipts":  on(func(b *trace.Bundle) *trace.Table[*trace.Recovery] { return b.Recoveries() }),
	"check-cold-replay":        on(func(b *trace.Bundle) *trace.Table[*trace.Replay] { return b.Replays() }),
	"check-outcomes":           on(func(b *trace.Bundle) *trace.Table[*trace.Outcome] { return b.Outcomes() }),
}

func on[R trace.Row](tableOf func(*trace.Bundle) *trace.Table[R]) rowRule {
	return func(ctx context.Context, b *trace.Bundle, require lang.Condition) (*trace.Findings, error) {
		table := tableOf(b)
		// This compiles the condition for such rows, as the stage's Check did. A real row shows any error.
		_, _ = require.Holds(lang.Vars{"row": trace.Blank[R](), "extra": map[string]any{}})
		rows := func(yield func(trace.Row) bool) { table.Accepted(func(row R) bool { return yield(row) }) }
		findings, err := builtin.CheckRows(ctx, rows, table.Extras, require, "")
		if _, unknown := errors.AsType[lang.LeftOut](err); err != nil && !unknown {
			err = errors.New("it has a result, but its `require` gives none") // the cause could quote a param
		}
		return findings, err
	}
}
