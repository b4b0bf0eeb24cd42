package report

import (
	"maps"
	"slices"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/stats"
)

// maxComparedArms bounds the comparisons, which grow with the square of the arms.
const maxComparedArms = 8

// Arm is the result of one value of the compared key.
type Arm struct {
	Group string `json:"group"`
	Name  string `json:"name"`
	stats.Tally
	stats.Rate
	Endings          map[episode.Ending]int `json:"endings"`
	ClaimedNotPassed int                    `json:"claimed_not_passed"`
	EarlierAttempts  int                    `json:"earlier_attempts"`
	Usage
}

// Comparison is Arm's pass rate less Baseline's, which comes first in the matrix.
type Comparison struct {
	Group    string `json:"group"`
	Arm      string `json:"arm"`
	Baseline string `json:"baseline"`
	stats.Difference
}

// sumUp fills in the arms and compares each pair of them.
func (g *Group) sumUp(margin float64) error {
	tasks := make([][]stats.Task, len(g.Arms))
	for column := range g.Arms {
		var jobs Cell
		for _, rows := range g.tasks {
			var task stats.Task
			for _, row := range rows {
				task, jobs = append(task, row.Cells[column].tally()), append(jobs, row.Cells[column]...)
			}
			tasks[column] = append(tasks[column], task)
		}
		arm := &g.Arms[column]
		arm.count(jobs)
		arm.Rate = stats.Estimate(tasks[column])
		var err error
		if arm.Usage, err = usageOf(jobs); err != nil {
			return err
		}
	}
	g.compare(tasks, margin)
	return nil
}

func (g *Group) compare(tasks [][]stats.Task, margin float64) {
	if len(g.Arms) > maxComparedArms {
		return
	}
	pairs := len(g.Arms) * (len(g.Arms) - 1) / 2
	for first, baseline := range g.Arms {
		for second := first + 1; second < len(g.Arms); second++ {
			g.Comparisons = append(g.Comparisons, Comparison{
				Group: g.ID, Arm: g.Arms[second].Name, Baseline: baseline.Name,
				Difference: stats.Compare(tasks[first], tasks[second], margin, pairs),
			})
		}
	}
}

// Endings lists those that the group has, the model's own first.
func (g *Group) Endings() []episode.Ending {
	all := map[episode.Ending]int{}
	for _, arm := range g.Arms {
		maps.Copy(all, arm.Endings)
	}
	endings := slices.Sorted(maps.Keys(all))
	slices.SortStableFunc(endings, func(a, b episode.Ending) int { return int(b.Counts() - a.Counts()) })
	return endings
}

func (a *Arm) count(jobs Cell) {
	a.Tally, a.Endings = jobs.tally(), map[episode.Ending]int{}
	for _, job := range jobs {
		a.Endings[job.Ending]++
		a.EarlierAttempts += job.EarlierAttempts
		if job.ClaimedNotPassed() {
			a.ClaimedNotPassed++
		}
	}
}
