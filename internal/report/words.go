package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/stats"
)

// The table and the page say things in the same words, which are here.

const mockWarning = "MOCK RUN: no real model took part, so these numbers say nothing about one."

// percent keeps 0.0% and 100.0% for none and all.
func percent(share float64) string {
	if share > 1e-9 && share < 1-1e-9 {
		share = min(max(share, 0.001), 0.999)
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

// points shows a difference of two shares.
func points(difference float64) string {
	if math.Abs(difference) < 1e-9 {
		return "0.0"
	}
	return fmt.Sprintf("%+.1f", 100*difference)
}

// trimmed shows a share that the user or the method chose, such as a margin, without needless zeros.
func trimmed(share float64) string { return strconv.FormatFloat(100*share, 'g', 4, 64) }

func percentRange(low, high float64) string { return percent(low) + " to " + percent(high) }

func pointsRange(interval stats.Interval) string {
	return points(interval.Low) + " to " + points(interval.High)
}

func dollars(usd float64) string { return fmt.Sprintf("$%.2f", usd) }

// RateText is the pass rate, if there is one.
func (a Arm) RateText() string {
	if a.PassRate == nil {
		return "none"
	}
	return percent(*a.PassRate)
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
	return fmt.Sprintf("%s points (%s%% interval %s, %s)",
		points(*c.Difference.Difference), trimmed(c.Confidence), pointsRange(c.Interval),
		plain.Count(c.Tasks, "paired task"))
}

// Explain says what the verdict means, in a sentence or two.
func (c Comparison) Explain(margin float64) []string {
	better, worse := plain.Line(c.Arm), plain.Line(c.Baseline)
	if c.Interval.High < 0 {
		better, worse = worse, better
	}
	var sentences []string
	switch {
	case c.Verdict == stats.Different:
		sentences = append(sentences, fmt.Sprintf("%s passes more often than %s.", better, worse))
	case c.Verdict == stats.Equivalent:
		sentences = append(sentences, fmt.Sprintf("Any difference is under %s points.", trimmed(margin)))
	case c.Tasks == 0:
		return []string{"There is nothing to compare."}
	case c.Interval.Verdict(margin) != stats.Inconclusive:
		sentences = append(sentences,
			"The answer depends on jobs that were not measured; run them with --rerun-unmeasured.")
	default:
		sentences = append(sentences, fmt.Sprintf("The data fit both no difference and one of %s points or more.",
			trimmed(margin)))
	}
	if c.WithUnmeasured != c.Interval {
		sentences = append(sentences, fmt.Sprintf("Allowing for the unmeasured jobs, the interval is %s.",
			pointsRange(c.WithUnmeasured)))
	}
	return sentences
}

// Size says how many jobs of what shape the group has.
func (g *Group) Size() string {
	size := []string{plain.Count(len(g.tasks), "task"), plain.Count(len(g.Arms), "arm"),
		plain.Count(len(g.Rows[0].Cells[0]), "repeat")}
	if variants := len(g.tasks[0]); variants > 1 {
		size = slices.Insert(size, 1, plain.Count(variants, "variant"))
	}
	return strings.Join(size, " × ")
}
