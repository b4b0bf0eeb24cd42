package report

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/stats"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// maxComparedArms bounds the comparisons, which grow with the square of the arms.
const maxComparedArms = 8

// Arm is the result of one value of the compared key.
type Arm struct {
	Group string `json:"group"`
	Name  string `json:"name"`
	// ContractHash is nil unless all the arm's episodes ran under one contract.
	ContractHash *string `json:"contract_hash"`
	stats.Tally
	stats.Rate
	Endings          map[episode.Ending]int `json:"endings"`
	ClaimedNotPassed int                    `json:"claimed_not_passed"`

	// The rest covers earlier attempts too: they were paid for.
	EarlierAttempts int `json:"earlier_attempts"`
	// CostUSD is nil if the cost of a call is unknown. ChargedUSD counts such a call as the most that it could cost.
	CostUSD              *float64 `json:"cost_usd"`
	ChargedUSD           float64  `json:"charged_usd"`
	Seconds              float64  `json:"seconds"`
	APISeconds           float64  `json:"api_seconds"`
	EnvironmentSeconds   float64  `json:"environment_seconds"`
	Steps                int      `json:"steps"`
	ScreenshotsConverted int      `json:"screenshots_converted"`

	contracts []string
}

// Comparison is Arm's pass rate less Baseline's, which comes first in the matrix.
type Comparison struct {
	Group    string `json:"group"`
	Arm      string `json:"arm"`
	Baseline string `json:"baseline"`
	stats.Difference
}

// sumUp fills in the arms and compares each pair of them.
func (g *Group) sumUp(margin float64) {
	tallies := make([][]stats.Tally, len(g.Arms))
	for column := range g.Arms {
		var jobs Cell
		for _, task := range g.Tasks {
			tallies[column] = append(tallies[column], task.Cells[column].tally())
			jobs = append(jobs, task.Cells[column]...)
		}
		g.Arms[column].count(jobs)
		g.Arms[column].Rate = stats.Estimate(tallies[column])
	}
	if len(g.Arms) > maxComparedArms {
		return
	}
	pairs := len(g.Arms) * (len(g.Arms) - 1) / 2
	for first, baseline := range g.Arms {
		for second := first + 1; second < len(g.Arms); second++ {
			g.Comparisons = append(g.Comparisons, Comparison{
				Group: g.ID, Arm: g.Arms[second].Name, Baseline: baseline.Name,
				Difference: stats.Compare(tallies[first], tallies[second], margin, pairs),
			})
		}
	}
}

func (a *Arm) count(jobs Cell) {
	a.Tally, a.Endings, a.CostUSD = jobs.tally(), map[episode.Ending]int{}, new(0.0)
	for _, job := range jobs {
		a.Endings[job.Ending]++
		a.EarlierAttempts += job.EarlierAttempts
		if job.ClaimedNotPassed() {
			a.ClaimedNotPassed++
		}
		for _, attempt := range job.attempts {
			a.Seconds += attempt.Seconds
			for _, stage := range episodesOf(attempt) {
				a.countEpisode(stage)
			}
		}
	}
	slices.Sort(a.contracts)
	if a.contracts = slices.Compact(a.contracts); len(a.contracts) == 1 {
		a.ContractHash = &a.contracts[0]
	}
}

func (a *Arm) countEpisode(stage plan.Result) {
	if hash := output[string](stage, "contract_hash"); hash != "" {
		a.contracts = append(a.contracts, hash)
	}
	if cost := output[*float64](stage, "cost_usd"); cost == nil && stage.SpentUSD > 0 {
		a.CostUSD = nil
	} else if cost != nil && a.CostUSD != nil {
		*a.CostUSD += *cost
	}
	a.ChargedUSD += stage.SpentUSD
	a.APISeconds += output[float64](stage, "api_seconds")
	a.EnvironmentSeconds += output[float64](stage, "environment_seconds")
	a.Steps += output[int](stage, "steps")
	a.ScreenshotsConverted += output[int](stage, "screenshots_converted")
}
