package report

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// Usage is what some jobs ran under and used up. It covers earlier attempts too: they were paid for.
type Usage struct {
	// ContractHash is nil unless all the episodes ran under one contract.
	ContractHash *string `json:"contract_hash"`
	// Tokens sums the calls that were answered.
	Tokens bedrock.Usage `json:"tokens"`
	// CostUSD is nil if the cost of a call is unknown. ChargedUSD counts such a call as the most that it could cost.
	CostUSD              *float64 `json:"cost_usd"`
	ChargedUSD           float64  `json:"charged_usd"`
	Seconds              float64  `json:"seconds"`
	APISeconds           float64  `json:"api_seconds"`
	EnvironmentSeconds   float64  `json:"environment_seconds"`
	Steps                int      `json:"steps"`
	ScreenshotsConverted int      `json:"screenshots_converted"`

	contracts []string
	// answered says that a call was, so that a count of tokens which is nil is unknown, and not none.
	answered bool
}

func nothingUsed() Usage { return Usage{CostUSD: new(0.0)} }

// usageOf is that of one stage.
func usageOf(figures builtin.EpisodeOutputs, chargedUSD float64) Usage {
	u := Usage{
		Tokens: figures.Usage, CostUSD: figures.CostUSD, ChargedUSD: chargedUSD,
		APISeconds: figures.APISeconds, EnvironmentSeconds: figures.EnvironmentSeconds,
		Steps: figures.Steps, ScreenshotsConverted: figures.ScreenshotsConverted,
		answered: figures.ModelAnswered || figures.Usage != bedrock.Usage{},
	}
	if figures.ContractHash != "" {
		u.contracts = []string{figures.ContractHash}
	}
	return u
}

func (u *Usage) add(more Usage) {
	for _, hash := range more.contracts {
		if !slices.Contains(u.contracts, hash) {
			u.contracts = append(u.contracts, hash)
		}
	}
	if u.ContractHash = nil; len(u.contracts) == 1 {
		u.ContractHash = &u.contracts[0]
	}
	if more.answered && u.answered {
		u.Tokens = u.Tokens.Plus(more.Tokens)
	} else if more.answered {
		u.Tokens, u.answered = more.Tokens, true
	}
	if more.CostUSD == nil && more.ChargedUSD > 0 {
		u.CostUSD = nil
	} else if more.CostUSD != nil && u.CostUSD != nil {
		*u.CostUSD += *more.CostUSD
	}
	u.ChargedUSD += more.ChargedUSD
	u.Seconds += more.Seconds
	u.APISeconds += more.APISeconds
	u.EnvironmentSeconds += more.EnvironmentSeconds
	u.Steps += more.Steps
	u.ScreenshotsConverted += more.ScreenshotsConverted
}

func preflightUSD(run *runs.Folder) (usd float64) {
	for result := range run.Results() {
		if result.Uses == builtin.PreflightStage {
			usd += result.SpentUSD
		}
	}
	return usd
}
