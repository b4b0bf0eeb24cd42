// Package forecast says what a plan is likely to cost and how long it will take, beside the ceiling that the rehearsal
// gives. The calls come from episode.Foresee, so the rules of conversations are not repeated here. Start with Of.
package forecast

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/model"
)

// Work is the calls of an episode or a preflight.
type Work struct {
	Contract         contract.Contract
	Prices           model.Prices
	InstructionBytes int
	// PreflightTurns is zero for an episode.
	PreflightTurns int
	// Budget is an episode's own max_cost_usd, where that is less than the most that it could cost.
	Budget *float64
}

// IsWork implements lang.Work.
func (Work) IsWork() {}

// Forecast is what a plan is likely to take.
type Forecast struct {
	Cases       []Case      `json:"cases"`
	Assumptions Assumptions `json:"assumptions"`
	Groups      []Group     `json:"groups"`
	// CeilingIsCap says that the most that the plan can cost is lowered by a budget.
	CeilingIsCap bool `json:"ceiling_is_cap"`
	// StagesAtCeiling counts those that spend on what cannot be foreseen, and so count at the most that they can cost.
	StagesAtCeiling int `json:"stages_at_ceiling"`
}

// Group is how a group's jobs share the time.
type Group struct {
	ID             string   `json:"id"`
	Slots          int      `json:"slots"`
	CallsPerMinute *float64 `json:"calls_per_minute"`
}

// Case is the whole plan, if its episodes have some length.
type Case struct {
	Length Length `json:"length"`
	// Steps is the mean of an episode.
	Steps float64 `json:"steps"`
	// USD is what would be spent. It is less than UncappedUSD where a budget ends the work early.
	USD         float64 `json:"usd"`
	UncappedUSD float64 `json:"uncapped_usd"`
	// Hours is for all of the work, whatever the budget.
	Hours float64 `json:"hours"`
	// CacheExpires says that an episode's calls are so far apart that the cache is lost between them.
	CacheExpires bool `json:"cache_expires"`
	// ExtendedUSD is UncappedUSD with extended in place of strict. It is given only where that is under half as much.
	ExtendedUSD *float64 `json:"extended_usd"`
}

// IsCapped says that USD is only a budget's cap.
func (c Case) IsCapped() bool { return c.USD < c.UncappedUSD }

// Of forecasts a plan. It is nil if the plan has no episode whose contract is known.
func Of(batches []lang.Batch, assumed Assumptions) *Forecast {
	f := &Forecast{Assumptions: assumed}
	if episodes := f.survey(batches); episodes == 0 {
		return nil
	}
	lengths := []Length{Ten, Half, All}
	if assumed.Like != "" {
		lengths = append(lengths, Like)
	}
	prices := &pricer{Assumptions: assumed, known: map[pricedWork][]float64{}}
	for _, length := range lengths {
		planned := tally{pricer: prices, length: length}.plan(batches)
		extended := tally{pricer: prices, length: length, asExtended: true}.plan(batches)
		if planned.UncappedUSD > 2*extended.UncappedUSD {
			planned.ExtendedUSD = &extended.UncappedUSD
		}
		f.Cases = append(f.Cases, planned)
	}
	return f
}

// survey notes what does not depend on the episodes' length.
func (f *Forecast) survey(batches []lang.Batch) (episodes int) {
	for _, batch := range batches {
		most := 0.0
		for _, job := range batch.Jobs {
			for _, stage := range job.Stages {
				work, foreseen := stage.Work.(Work)
				if most += stage.USD; !foreseen {
					f.StagesAtCeiling++
				} else if work.PreflightTurns == 0 {
					episodes++
				}
				f.CeilingIsCap = f.CeilingIsCap || work.Budget != nil
			}
		}
		f.CeilingIsCap = f.CeilingIsCap || batch.MaxCostUSD != nil && *batch.MaxCostUSD < most
		if slices.ContainsFunc(batch.Jobs, spends) && batch.Group != "" {
			f.Groups = append(f.Groups, Group{batch.Group, busySlots(batch), batch.CallsPerMinute})
		}
	}
	return episodes
}

func spends(job lang.JobLoad) bool { return len(job.Stages) > 0 }
