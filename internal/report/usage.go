package report

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// Usage is what some jobs ran under and used up. It covers earlier attempts too: they were paid for.
type Usage struct {
	// ContractHash is nil unless all the episodes ran under one contract.
	ContractHash *string `json:"contract_hash"`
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

func usageOf(jobs Cell) (Usage, error) {
	u := Usage{CostUSD: new(0.0)}
	for _, job := range jobs {
		for _, attempt := range job.attempts {
			u.Seconds += attempt.Seconds
			for _, stage := range attempt.Stages {
				figures, err := job.shard.figuresOf(stage)
				if err != nil {
					return Usage{}, err
				}
				u.add(figures, stage.SpentUSD)
			}
		}
	}
	slices.Sort(u.contracts)
	if u.contracts = slices.Compact(u.contracts); len(u.contracts) == 1 {
		u.ContractHash = &u.contracts[0]
	}
	return u, nil
}

// figuresOf gives what a stage used. An episode that a crash cut off has its figures only in its record.
func (s *Shard) figuresOf(stage runs.Stage) (builtin.EpisodeOutputs, error) {
	switch {
	case !stage.IsEpisode(): // a preflight inside a job has a bill too
		return builtin.EpisodeOutputs{BillOutputs: stage.Bill}, nil
	case stage.Outputs == nil && s.run.Has(stage.Dir, episode.RecordFile):
		saved, err := episode.Read(s.run.Path(stage.Dir))
		return builtin.EpisodeOutputsOf(saved), err
	}
	return *stage.Episode, nil
}

func (u *Usage) add(figures builtin.EpisodeOutputs, chargedUSD float64) {
	if figures.ContractHash != "" {
		u.contracts = append(u.contracts, figures.ContractHash)
	}
	if figures.CostUSD == nil && chargedUSD > 0 {
		u.CostUSD = nil
	} else if figures.CostUSD != nil && u.CostUSD != nil {
		*u.CostUSD += *figures.CostUSD
	}
	u.ChargedUSD += chargedUSD
	u.APISeconds += figures.APISeconds
	u.EnvironmentSeconds += figures.EnvironmentSeconds
	u.Steps += figures.Steps
	u.ScreenshotsConverted += figures.ScreenshotsConverted
}
