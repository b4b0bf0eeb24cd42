package report

import (
	"fmt"
	"math"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/stats"
)

// axis places values along a plot's width.
type axis struct {
	low, high float64
	unit
	// Margin is shaded on both sides of zero.
	Margin float64
}

// At is a value's place, as a length in SVG.
func (a axis) At(value float64) string { return a.Between(a.low, value) }

// Between is the length from one value to another.
func (a axis) Between(from, to float64) string {
	return fmt.Sprintf("%.2f%%", 100*(to-from)/(a.high-a.low))
}

// OfDifferences says that zero is in the middle.
func (a axis) OfDifferences() bool { return a.low < 0 }

type tick struct{ At, Label string }

// Ticks are the five places that get a grid line.
func (a axis) Ticks() (ticks [5]tick) {
	for i := range ticks {
		value := a.low + (a.high-a.low)*float64(i)/4
		ticks[i] = tick{a.At(value), a.tick(value)}
	}
	return ticks
}

// plot is one line of a chart: an estimate, its interval, and what the unknown jobs could make of it.
type plot struct {
	Axis     axis
	Name     string
	Covers   string
	Value    *float64
	Interval stats.Interval
	// Unknown is nil if no job is.
	Unknown *stats.Interval
	// Aside is a second figure, which is not drawn.
	Aside string
}

func (p plot) Figure() string { return p.Axis.figure(p.Value) }
func (p plot) Span() string   { return p.Axis.span(p.Interval) }

// Cases is the pass rate from the worst case to the best.
func (a Arm) Cases() stats.Interval { return stats.Interval{Low: a.WorstCase, High: a.BestCase} }

// Cases is the mean score from the worst case to the best.
func (s Score) Cases() stats.Interval { return stats.Interval{Low: s.Worst, High: s.Best} }

func (a Arm) plot(u unit, value *float64, interval, cases stats.Interval) plot {
	p := plot{
		Axis: axis{high: 1, unit: u}, Name: plain.Line(a.Name), Value: value, Interval: interval,
		Covers: fmt.Sprintf("%d of %s", a.Rate.Tasks, plain.Count(a.Planned, "task")),
	}
	if a.Unknown() > 0 {
		p.Unknown, p.Covers = &cases, p.Covers+" · worst to best "+u.span(cases)
	}
	return p
}

// RatePlot draws the pass rate.
func (a Arm) RatePlot() plot { return a.plot(rates, a.PassRate, a.Rate.Interval, a.Cases()) }

// Plots draws each arm's pass rate. A slice has no chart of scores, so its mean scores are in words.
func (s Slice) Plots() (plots []plot) {
	for _, arm := range s.Arms {
		p := arm.RatePlot()
		if arm.Unknown() == 0 && arm.Planned == s.Tasks {
			p.Covers = "" // the slice's own count says it
		}
		if arm.Score != nil && arm.Mean != nil {
			p.Aside = "mean score " + thousandths(*arm.Mean)
		}
		plots = append(plots, p)
	}
	return plots
}

// ScorePlot draws the mean score.
func (a Arm) ScorePlot() plot { return a.plot(meanScores, a.Mean, a.Score.Interval, a.Score.Cases()) }

// differencePlots centres the axis on zero, and makes it just wide enough for the margin and every interval.
func differencePlots(comparisons []Comparison, margin float64) (plots []plot) {
	along, reach := axis{unit: rateGaps, Margin: margin}, margin
	for _, c := range comparisons {
		d := c.Difference
		p := plot{
			Name: plain.Line(c.Arm + " − " + c.Baseline), Covers: plain.Count(d.Tasks, "paired task"),
			Value: d.Difference, Interval: d.Interval,
		}
		if d.WithUnmeasured != d.Interval {
			p.Unknown = &d.WithUnmeasured
		}
		plots, reach = append(plots, p), max(reach, -d.WithUnmeasured.Low, d.WithUnmeasured.High)
	}
	along.high = min(1, math.Ceil(reach*10+0.1)/10)
	along.low = -along.high
	for i := range plots {
		plots[i].Axis = along
	}
	return plots
}
