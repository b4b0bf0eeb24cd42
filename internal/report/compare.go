package report

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/stats"
)

// maxComparedArms bounds the comparisons, which grow with the square of the arms.
const maxComparedArms = 8

// Comparison is Arm's pass rate less Baseline's: an arm that comes first in the matrix, or the baseline run.
type Comparison struct {
	Group    string `json:"group"`
	Arm      string `json:"arm"`
	Baseline string `json:"baseline"`
	stats.Difference
	Verdict stats.Verdict `json:"verdict"`
	// LimitsCouldDecide says that the verdict might be another, had no job met a limit of ours.
	LimitsCouldDecide bool `json:"our_limits_could_decide"`
	// Score is the same difference in mean score. It is nil where every score is 0 or 1.
	Score *stats.Difference `json:"mean_score,omitzero"`

	// limited counts such jobs on Baseline and on Arm.
	limited [2]int
}

// Worse says that Arm passes less often.
func (c Comparison) Worse() bool { return c.Verdict == stats.Different && c.Interval.High < 0 }

func (g *Group) compareArms(margin float64) {
	if len(g.Arms) > maxComparedArms {
		return
	}
	pairs := len(g.Arms) * (len(g.Arms) - 1) / 2
	for first, baseline := range g.Arms {
		for second := first + 1; second < len(g.Arms); second++ {
			c := Comparison{Group: g.ID, Arm: g.Arms[second].Name, Baseline: baseline.Name}
			c.measure(columnOf(g.tasks, onArm(first)), columnOf(g.tasks, onArm(second)), margin, pairs, g.Scored)
			g.Comparisons = append(g.Comparisons, c)
		}
	}
}

// measure fills in one of so many comparisons, which share one chance of error.
func (c *Comparison) measure(baseline, arm column, margin float64, comparisons int, scored bool) {
	compare := func(ofBaseline, ofArm measure) stats.Difference {
		return stats.Compare(baseline.tasks(ofBaseline), arm.tasks(ofArm), comparisons)
	}
	c.Difference = compare(passes, passes)
	c.Verdict = c.Difference.Verdict(margin)
	if scored {
		c.Score = new(compare(scores, scores))
	}
	c.limited = [2]int{baseline.jobs().count((*Job).Limited), arm.jobs().count((*Job).Limited)}
	if c.limited == [2]int{} {
		return
	}
	extremes := []stats.Difference{compare(passesWithoutLimits, passes), compare(passes, passesWithoutLimits)}
	c.LimitsCouldDecide = slices.ContainsFunc(extremes, func(other stats.Difference) bool {
		turnsRound := c.Verdict == stats.Different && (other.Interval.High < 0) != c.Worse()
		return other.Verdict(margin) != c.Verdict || turnsRound
	})
}
