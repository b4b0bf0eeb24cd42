package report

import (
	"fmt"
	"math"
)

// axis places values along a plot's width.
type axis struct{ low, high float64 }

func rateAxis() axis { return axis{0, 1} }

// DifferenceAxis is centred on zero, and just wide enough for the margin and every interval.
func (g *Group) DifferenceAxis(margin float64) axis {
	reach := margin
	for _, c := range g.Comparisons {
		reach = max(reach, -c.WithUnmeasured.Low, c.WithUnmeasured.High)
	}
	reach = min(1, math.Ceil(reach*10+0.1)/10)
	return axis{-reach, reach}
}

// At is a value's place, as a length in SVG.
func (a axis) At(value float64) string { return a.Between(a.low, value) }

// Between is the length from one value to another.
func (a axis) Between(from, to float64) string {
	return fmt.Sprintf("%.2f%%", 100*(to-from)/(a.high-a.low))
}

// Ticks are the five values that get a grid line.
func (a axis) Ticks() (ticks [5]float64) {
	for i := range ticks {
		ticks[i] = a.low + (a.high-a.low)*float64(i)/4
	}
	return ticks
}
