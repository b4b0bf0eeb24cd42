package report

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// Table is the report for a terminal.
func (r Report) Table() string {
	var out strings.Builder
	if r.Mock {
		fmt.Fprintf(&out, "%s\n\n", mockWarning)
	}
	for _, group := range r.Groups {
		fmt.Fprintf(&out, "%s, %s: %s\n\n", plain.Line(r.Name), plain.Line(group.ID), group.Size())
		group.printArms(&out)
		for _, c := range group.Comparisons {
			fmt.Fprintf(&out, "%s - %s: %s\n  %s. %s\n\n",
				plain.Line(c.Arm), plain.Line(c.Baseline), c.Figures(), c.Verdict,
				strings.Join(c.Explain(r.Margin), "\n  "))
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&out, "Note: %s\n", note)
	}
	return out.String()
}

func (g *Group) printArms(out *strings.Builder) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s\tpassed\tnot passed\tnot measured\tpass rate\t95%% interval\tworst to best\t"+
		"est. cost\ttime\n", plain.Line(cmp.Or(g.By, armKey)))
	for _, arm := range g.Arms {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%s\t%s\t%s\t%s\t%s\n",
			plain.Line(arm.Name), arm.Passed, arm.NotPassed, arm.NotMeasured, arm.RateText(),
			percentRange(arm.Interval.Low, arm.Interval.High), percentRange(arm.WorstCase, arm.BestCase),
			arm.CostText(), plain.Duration(arm.Seconds))
	}
	_ = table.Flush() // writing to a string cannot fail
	for _, arm := range g.Arms {
		if arm.EarlierAttempts > 0 {
			fmt.Fprintf(out, "%s had %s, not measured and run again; cost and time include them.\n",
				plain.Line(arm.Name), plain.Count(arm.EarlierAttempts, "earlier attempt"))
		}
		if arm.ScreenshotsConverted > 0 {
			fmt.Fprintf(out, "%s had %s converted to JPEG.\n",
				plain.Line(arm.Name), plain.Count(arm.ScreenshotsConverted, "screenshot"))
		}
	}
	out.WriteString("\n")
}
