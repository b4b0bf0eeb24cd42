package report

import (
	"path/filepath"
	"slices"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/pkg/plan"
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

// figuresOf reads a stage's figures from its outputs. An episode that a crash cut off has them only in its record.
func (s *Shard) figuresOf(stage plan.Result) (figures episode.Record, err error) {
	if isEpisode(stage) && stage.Outputs == nil && s.holds(stage.Dir, episode.RecordFile) {
		return episode.Read(filepath.Join(s.dir, stage.Dir))
	}
	if stage.SpentUSD > 0 { // a preflight inside a job, too
		figures.CostUSD = output[*float64](stage, "cost_usd")
	}
	if isEpisode(stage) {
		figures.Hash = output[string](stage, "contract_hash")
		figures.APISeconds, figures.EnvironmentSeconds = output[float64](stage, "api_seconds"), output[float64](stage, "environment_seconds")
		figures.Steps, figures.ScreenshotsConverted = output[int](stage, "steps"), output[int](stage, "screenshots_converted")
	}
	return figures, nil
}

func (u *Usage) add(figures episode.Record, chargedUSD float64) {
	if figures.Hash != "" {
		u.contracts = append(u.contracts, figures.Hash)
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
