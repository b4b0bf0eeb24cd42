package forecast

import (
	"strings"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/model"
)

const (
	// preflightOutputTokens is low because a preflight's turn only asks for a screenshot.
	preflightOutputTokens = 150
	// instructionGrain rounds the lengths of instructions up, so that most jobs share one pricing.
	instructionGrain = 512
)

// pricer works out the cost of each distinct piece of work once.
type pricer struct {
	Assumptions
	known map[pricedWork][]float64
}

type pricedWork struct {
	contract                         contract.Contract
	prices                           model.Prices
	instructionBytes, preflightTurns int
	cacheExpires                     bool
}

// costs gives, for each number of calls from 0, what that many cost.
func (p *pricer) costs(work Work, cacheExpires bool) []float64 {
	instructionBytes := (work.InstructionBytes/instructionGrain + 1) * instructionGrain
	key := pricedWork{work.Contract, work.Prices, instructionBytes, work.PreflightTurns, cacheExpires}
	if p.known[key] == nil {
		p.known[key] = p.price(key)
	}
	return p.known[key]
}

// price bills each call as the endpoint does: what lies before the last marker is read from the cache, and a new
// marker writes the rest to it.
func (p *pricer) price(work pricedWork) []float64 {
	typical := episode.TypicalStep{
		OutputTokens: p.OutputTokens, WordsBytes: p.WordsBytes, ScreenshotBytes: p.ScreenshotBytes,
	}
	if work.preflightTurns > 0 {
		typical = episode.TypicalStep{OutputTokens: preflightOutputTokens}
	}
	typical.OutputTokens = min(typical.OutputTokens, work.contract.MaxTokens)
	setup := episode.Setup{
		Frozen: contract.Frozen{Contract: work.contract}, PreflightTurns: work.preflightTurns,
		Instruction: strings.Repeat("i", work.instructionBytes),
	}
	costs, cached := []float64{0}, 0
	for i, call := range episode.Foresee(setup, typical) {
		if call.Opens {
			cached = 0
		}
		read := cached
		if work.cacheExpires {
			read = 0
		}
		if call.Marks {
			cached = call.Tokens
		}
		usage := bedrock.Usage{
			InputTokens: new(call.Tokens - cached), OutputTokens: &typical.OutputTokens,
			CacheWriteTokens: new(cached - read), CacheReadTokens: &read,
		}
		costs = append(costs, costs[i]+*usage.Cost(work.prices, true))
	}
	return costs
}
