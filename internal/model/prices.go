package model

import (
	"cmp"
	"errors"
	"math"
	"reflect"
	"slices"
)

// Prices are US dollars for a million tokens. Every cost worked out from them is an estimate.
type Prices struct {
	Input      float64    `json:"input"`
	Output     float64    `json:"output"`
	CacheRead  float64    `json:"cache_read"`
	CacheWrite float64    `json:"cache_write"`
	LongPrompt *Surcharge `json:"long_prompt,omitzero"`
	Source     string     `json:"source"`
}

// Surcharge multiplies every price of a call whose input is longer than AboveTokens.
type Surcharge struct {
	AboveTokens int     `json:"above_tokens"`
	Factor      float64 `json:"factor"`
}

// price is what Anthropic lists, which holds for the global profile.
type price struct {
	input, output, cacheRead float64
	longPrompt               *Surcharge
}

// listedOn must change with any price of the table, since a record that names it is held to those prices.
const listedOn = "list prices of 2027-01-02"

const (
	geographicPremium = 1.1
	cacheWritePremium = 1.25 // for the five-minute cache
)

// ListPrices are Anthropic's prices, plus the premium of a geographic profile.
func (m Model) ListPrices() Prices {
	premium := geographicPremium
	if m.Profile == "global" {
		premium = 1
	}
	// Records hold these numbers, and 0.22 reads better than 0.22000000000000003.
	priced := func(usd float64) float64 { return math.Round(usd*premium*1e6) / 1e6 }
	return Prices{
		Input: priced(m.price.input), Output: priced(m.price.output), CacheRead: priced(m.price.cacheRead),
		CacheWrite: priced(m.price.input * cacheWritePremium), LongPrompt: m.price.longPrompt,
		Source: listedOn,
	}
}

// CheckPrices refuses prices that are below zero, or that pass for the model's list prices and are others.
func (m Model) CheckPrices(p Prices) error {
	if min(p.Input, p.Output, p.CacheRead, p.CacheWrite) < 0 {
		return errors.New("a price is below zero")
	}
	if p.Source == listedOn && !reflect.DeepEqual(p, m.ListPrices()) {
		return errors.New("these are not the model's " + listedOn)
	}
	return nil
}

// Dearest is the model with the highest prices.
func Dearest() Model {
	byPrice := func(a, b Model) int { return cmp.Compare(a.ListPrices().Output, b.ListPrices().Output) }
	return slices.MaxFunc(All(), byPrice)
}

// For gives the prices of a call with that much input.
func (p Prices) For(inputTokens int) Prices {
	if long := p.LongPrompt; long != nil && inputTokens > long.AboveTokens {
		p.Input, p.Output = p.Input*long.Factor, p.Output*long.Factor
		p.CacheRead, p.CacheWrite = p.CacheRead*long.Factor, p.CacheWrite*long.Factor
	}
	return p
}
