package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/stats"
)

// The table and the page say things in the same words, which are here.

const mockWarning = "MOCK RUN: no real model took part, so these numbers say nothing about one."

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func setting(protocol, model string) string {
	if protocol == "" {
		return "no contract"
	}
	return plain.Line(protocol + " protocol, " + model)
}

// Setting names the protocol and the model.
func (r Report) Setting() string { return setting(r.Protocol, r.Model) }

// Setting names the protocol and the model.
func (b Baseline) Setting() string { return setting(b.Protocol, b.Model) }

// CostText is that of the whole run.
func (r Report) CostText() string {
	text := "about " + dollars(r.ChargedUSD)
	if r.Mock {
		text += " of mock usage"
	}
	return text + ", of which " + dollars(r.PreflightUSD) + " is preflights"
}

// CostText is the estimated cost, or its bound if the cost of a call is unknown.
func (a Arm) CostText() string {
	if a.CostUSD == nil {
		return "at most " + dollars(a.ChargedUSD)
	}
	return dollars(*a.CostUSD)
}

// Figures gives the difference and its interval.
func (c Comparison) Figures() string {
	if c.Tasks == 0 {
		return "no task was measured on both arms"
	}
	return fmt.Sprintf("%s points (%s%% interval %s, %s)", rateGaps.figure(c.Difference.Difference),
		trimmed(c.Confidence), rateGaps.span(c.Interval), plain.Count(c.Tasks, "paired task"))
}

// Explain says what the verdict means, and what it covers.
func (c Comparison) Explain(margin float64) []string {
	if c.Tasks == 0 {
		return []string{"There is nothing to compare."}
	}
	arm, baseline := plain.Line(c.Arm), plain.Line(c.Baseline)
	sentences := []string{c.meaning(margin), fmt.Sprintf("On the %s measured on both, %s passes %s and %s %s.",
		plain.Count(c.Tasks, "task"), arm, percent(*c.ArmMean), baseline, percent(*c.BaselineMean))}
	if c.WithUnmeasured != c.Interval {
		sentences = append(sentences,
			fmt.Sprintf("Allowing for the unknown jobs, the interval is %s.", rateGaps.span(c.WithUnmeasured)))
	}
	if c.LimitsCouldDecide {
		sentences = append(sentences, fmt.Sprintf("Our limits could decide this: they ended %s of %s and %d of %s.",
			plain.Count(c.limited[1], "job"), arm, c.limited[0], baseline))
	}
	if c.Score != nil {
		sentences = append(sentences, fmt.Sprintf("In mean score the difference is %s (%s).",
			scoreGaps.figure(c.Score.Difference), scoreGaps.span(c.Score.Interval)))
	}
	return sentences
}

func (c Comparison) meaning(margin float64) string {
	switch arm, baseline := plain.Line(c.Arm), plain.Line(c.Baseline); {
	case c.Worse():
		return fmt.Sprintf("%s passes more often than %s.", baseline, arm)
	case c.Verdict == stats.Different:
		return fmt.Sprintf("%s passes more often than %s.", arm, baseline)
	case c.Verdict == stats.Equivalent:
		return fmt.Sprintf("Any difference is under %s points.", trimmed(margin))
	case c.Interval.Verdict(margin) != stats.Inconclusive:
		return "The answer depends on jobs that were not measured, or got a second try."
	}
	return fmt.Sprintf("The data fit both no difference and one of %s points or more.", trimmed(margin))
}

// Size says how many jobs of what shape the group has.
func (g *Group) Size() string {
	size := []string{plain.Count(len(g.tasks), "task"), plain.Count(len(g.Arms), "arm"), plain.Count(g.Repeats, "repeat")}
	variants := len(slices.MaxFunc(g.tasks, func(a, b []*Row) int { return len(a) - len(b) }))
	if variants > 1 {
		size = slices.Insert(size, 1, plain.Count(variants, "variant"))
	}
	text := strings.Join(size, " × ")
	if excluded := len(g.tasks)*variants*len(g.Arms)*g.Repeats - len(g.jobs); excluded > 0 {
		text += ", less " + plain.Count(excluded, "excluded job")
	}
	return text
}

func (d Difference) String() string {
	text := d.In + ", " + d.Name
	if d.Now != "" {
		text += fmt.Sprintf(": %s, was %s", plain.Short(d.Now, 80), plain.Short(d.Baseline, 80))
	}
	if d.Arms != nil {
		text += " (on " + plain.List(d.Arms) + ")"
	}
	return plain.Line(text + ", in " + plain.Count(d.Tasks, "task"))
}

// ChangeList is the tasks that changed one way on one arm.
type ChangeList struct {
	Title   string
	Changes []Change
}

// ChangeLists relies on the order of Changed.
func (a *Against) ChangeLists() (lists []ChangeList) {
	for i, change := range a.Changed {
		if i == 0 || change.Arm != a.Changed[i-1].Arm || change.Worse != a.Changed[i-1].Worse {
			way := map[bool]string{true: "Worse", false: "Better"}[change.Worse]
			lists = append(lists, ChangeList{Title: way + " on " + plain.Line(change.Arm)})
		}
		last := &lists[len(lists)-1]
		last.Changes = append(last.Changes, change)
	}
	return lists
}

// Figures says how far the task moved.
func (c Change) Figures() string {
	if c.Rate == c.BaselineRate {
		return fmt.Sprintf("score %s → %s", thousandths(c.BaselineScore), thousandths(c.Score))
	}
	return fmt.Sprintf("%.0f%% → %.0f%%", 100*c.BaselineRate, 100*c.Rate)
}

// Tip says what a job's square stands for.
func (j *Job) Tip() string {
	tip := fmt.Sprintf("Repeat %d: %s", j.Repeat, strings.ReplaceAll(string(j.Outcome), "_", " "))
	if j.hasPartialScore() {
		tip += ", score " + short(*j.Score)
	}
	return plain.Line(tip + "; " + cmp.Or(j.Label(), string(j.Ending)))
}
