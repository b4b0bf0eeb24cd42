package report

import (
	"fmt"
	"math"
	"strconv"

	"github.com/cuaplan/cuaplan/internal/stats"
)

// unit says how one kind of number is shown: in full, and beside a grid line.
type unit struct{ show, tick func(float64) string }

var (
	rates      = unit{percent, func(share float64) string { return trimmed(share) + "%" }}
	rateGaps   = unit{points, func(gap float64) string { return sign(gap) + trimmed(gap) }}
	meanScores = unit{thousandths, short}
	scoreGaps  = unit{show: func(gap float64) string { return sign(gap) + thousandths(gap) }}
)

func (u unit) figure(value *float64) string {
	if value == nil {
		return "none"
	}
	return u.show(*value)
}

func (u unit) span(interval stats.Interval) string {
	return u.show(interval.Low) + " to " + u.show(interval.High)
}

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

func sign(gap float64) string {
	if gap > 1e-9 {
		return "+"
	}
	return ""
}

func thousandths(score float64) string { return fmt.Sprintf("%.3f", score) }
func short(value float64) string       { return strconv.FormatFloat(value, 'g', 4, 64) }

// trimmed shows a share that the user or the method chose, such as a margin, without needless zeros.
func trimmed(share float64) string { return short(100 * share) }

func dollars(usd float64) string { return fmt.Sprintf("$%.2f", usd) }
