package report

import (
	"html/template"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// This file is what only the overview's templates ask for.

var templateFuncs = template.FuncMap{
	"line": plain.Line, "count": plain.Count, "duration": plain.Duration, "trimmed": trimmed, "rate": rates.figure,
	"comparing": comparing, "minus": func(value float64) float64 { return -value },
}

// chart is some comparisons with their plots.
type chart struct {
	Comparisons []Comparison
	Margin      float64
	Plots       []plot
}

func comparing(comparisons []Comparison, margin float64) chart {
	return chart{comparisons, margin, differencePlots(comparisons, margin)}
}

// Link is Address, which is escaped already. A template would take its colon for the end of an unsafe scheme.
func (c Change) Link() template.URL { return template.URL(c.Address) }

// SettingsDiffer says that the arms do not all have one protocol and model.
func (g *Group) SettingsDiffer() bool {
	differs := func(arm Arm) bool { return arm.Protocol != g.Arms[0].Protocol || arm.Model != g.Arms[0].Model }
	return slices.ContainsFunc(g.Arms, differs)
}

// CauseLabels lists each once.
func (g *Group) CauseLabels() (labels []string) {
	for _, cause := range g.Causes {
		labels = append(labels, cause.Label())
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// Filters names the grid's filters that match the job.
func (j *Job) Filters(armsDisagree bool) string {
	var names []string
	add := func(name string, matches bool) {
		if matches {
			names = append(names, name)
		}
	}
	add("disagree", armsDisagree && j.Outcome != runs.NotMeasured)
	add("changed", j.changed)
	add("unmeasured", j.Outcome == runs.NotMeasured)
	add("second", j.SecondTry)
	add("claimed", j.ClaimedNotPassed())
	add("limited", j.Limited())
	return strings.Join(names, " ")
}
