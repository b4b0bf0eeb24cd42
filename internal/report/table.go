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
	fmt.Fprintf(&out, "%s; %s\n\n", r.Setting(), r.CostText())
	for _, group := range r.Groups {
		fmt.Fprintf(&out, "%s, %s: %s\n\n", plain.Line(r.Name), plain.Line(group.ID), group.Size())
		group.printArms(&out)
		for _, arm := range group.Arms {
			r.printRemarks(&out, arm)
		}
		out.WriteString("\n")
		r.printComparisons(&out, group.Comparisons)
		group.printSlices(&out)
		if group.Against != nil {
			r.printAgainst(&out, group.Against)
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&out, "Note: %s\n", note)
	}
	return out.String()
}

func printTable(out *strings.Builder, rows [][]string) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // writing to a string cannot fail
}

func (g *Group) printArms(out *strings.Builder) {
	rows := [][]string{{
		plain.Line(cmp.Or(g.By, armKey)), "passed", "not passed", "not measured", "pass rate", "95% interval",
		"worst to best", "tasks measured", "est. cost", "time",
	}}
	for _, arm := range g.Arms {
		rows = append(rows, []string{
			plain.Line(arm.Name), fmt.Sprint(arm.Passed), fmt.Sprint(arm.NotPassed), fmt.Sprint(arm.NotMeasured),
			rates.figure(arm.PassRate), rates.span(arm.Rate.Interval), rates.span(arm.Cases()),
			fmt.Sprintf("%d of %d", arm.Rate.Tasks, arm.Planned), arm.CostText(), plain.Duration(arm.Seconds),
		})
	}
	printTable(out, rows)
}

func (r Report) printRemarks(out *strings.Builder, arm Arm) {
	remark := func(format string, args ...any) {
		fmt.Fprintf(out, "%s %s.\n", plain.Line(arm.Name), fmt.Sprintf(format, args...))
	}
	if own := setting(arm.Protocol, arm.Model); arm.Protocol != "" && own != r.Setting() {
		remark("ran under the %s", own)
	}
	if s := arm.Score; s != nil && s.Mean != nil {
		remark("has a mean score of %s (95%% interval %s; worst to best %s)",
			meanScores.figure(s.Mean), meanScores.span(s.Interval), meanScores.span(s.Cases()))
	}
	if s := arm.Steadiness; s != nil && s.Tasks > 0 {
		remark("passed always on %s and at least once on %s of the %s with every repeat measured",
			percent(*s.Always), percent(*s.AtLeastOnce), plain.Count(s.Tasks, "task"))
	}
	if arm.Limited > 0 {
		remark("did not pass %s because of our limits: a refused action, or no room to answer",
			plain.Count(arm.Limited, "job"))
	}
	if arm.EarlierAttempts > 0 {
		remark("had %s, not measured and run again; cost and time include them",
			plain.Count(arm.EarlierAttempts, "earlier attempt"))
	}
	if arm.ScreenshotsConverted > 0 {
		remark("had %s converted to JPEG", plain.Count(arm.ScreenshotsConverted, "screenshot"))
	}
}

func (r Report) printComparisons(out *strings.Builder, comparisons []Comparison) {
	for _, c := range comparisons {
		fmt.Fprintf(out, "%s - %s: %s\n  %s. %s\n\n", plain.Line(c.Arm), plain.Line(c.Baseline), c.Figures(), c.Verdict,
			strings.Join(c.Explain(r.Margin), "\n  "))
	}
}

func (g *Group) printSlices(out *strings.Builder) {
	if len(g.Slices) == 0 {
		return
	}
	rows := [][]string{{plain.Line(g.Slices[0].Field), "tasks"}}
	for _, arm := range g.Arms {
		rows[0] = append(rows[0], plain.Line(arm.Name))
	}
	for _, slice := range g.Slices {
		row := []string{plain.Short(slice.Value, 60), fmt.Sprint(slice.Tasks)}
		for _, arm := range slice.Arms {
			cell := fmt.Sprintf("%s (%s)", rates.figure(arm.PassRate), rates.span(arm.Rate.Interval))
			if arm.Rate.Tasks == 0 {
				cell = "none"
			} else if arm.Rate.Tasks != slice.Tasks {
				cell += " on " + plain.Count(arm.Rate.Tasks, "task")
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	printTable(out, rows)
	out.WriteString("\n")
}

func (r Report) printAgainst(out *strings.Builder, against *Against) {
	fmt.Fprintf(out, "Against the baseline, %s (%s):\n\n", plain.Line(r.Baseline.Name), r.Baseline.Setting())
	r.printComparisons(out, against.Comparisons)
	for _, d := range against.Differences {
		fmt.Fprintf(out, "Differs: %s\n", d)
	}
	for _, list := range against.ChangeLists() {
		var tasks []string
		for _, change := range list.Changes {
			tasks = append(tasks, plain.Line(change.Task))
		}
		fmt.Fprintf(out, "%s: %s\n", list.Title, plain.List(tasks))
	}
	if len(against.Differences)+len(against.Changed) > 0 {
		out.WriteString("\n")
	}
}
