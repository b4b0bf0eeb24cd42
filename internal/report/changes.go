package report

import (
	"cmp"
	"math"
	"slices"
)

// Change is a task whose result on an arm is not the baseline's.
type Change struct {
	Group         string  `json:"group"`
	Arm           string  `json:"arm"`
	Task          string  `json:"task"`
	BaselineRate  float64 `json:"baseline_pass_rate"`
	Rate          float64 `json:"pass_rate"`
	BaselineScore float64 `json:"baseline_mean_score"`
	Score         float64 `json:"mean_score"`
	Worse         bool    `json:"worse"`
	// Address opens side by side the two jobs that show it best.
	Address string `json:"address"`
}

// changes lists the tasks that got worse, and then those that got better.
func (p pairing) changes() []Change {
	var worse, better []Change
	for _, row := range p.group.Rows {
		before, now := p.cellBefore(row).measured(), row.Cells[p.arm].measured()
		if len(before) == 0 || len(now) == 0 {
			continue
		}
		c := Change{
			Group: p.group.ID, Arm: p.group.armNames[p.arm], Task: row.Name, BaselineRate: *before.mean(passes),
			Rate: *now.mean(passes), BaselineScore: *before.mean(scores), Score: *now.mean(scores),
		}
		if c.Rate == c.BaselineRate && math.Abs(c.Score-c.BaselineScore) < 1e-9 {
			continue
		}
		row.addBaseline(p.cellBefore(row)...)
		for _, job := range now {
			job.changed = true
		}
		if c.Worse = cmp.Or(c.Rate-c.BaselineRate, c.Score-c.BaselineScore) < 0; c.Worse {
			c.Address = slices.MaxFunc(before, byResult).Beside(slices.MinFunc(now, byResult))
			worse = append(worse, c)
		} else {
			c.Address = slices.MinFunc(before, byResult).Beside(slices.MaxFunc(now, byResult))
			better = append(better, c)
		}
	}
	return append(worse, better...)
}

func byResult(a, b *Job) int {
	return cmp.Or(cmp.Compare(passes(a), passes(b)), cmp.Compare(scores(a), scores(b)))
}
