package episode

import (
	"fmt"

	"github.com/cuaplan/cuaplan/internal/bedrock"
)

// Bill is what some calls used and cost. Dollars are estimates.
type Bill struct {
	// Usage sums the calls that were answered.
	Usage bedrock.Usage `json:"usage"`
	// CostUSD is nil if the cost of any call is unknown.
	CostUSD *float64 `json:"cost_usd"`
	// ChargedUSD is what budgets count: each call of unknown cost at the most that it could cost.
	ChargedUSD float64 `json:"charged_usd"`
	// PossiblyBilled counts calls that got no answer but may have run.
	PossiblyBilled int `json:"possibly_billed_calls"`
}

// Bill sums the steps. Only the last can be unanswered.
func (h *History) Bill() Bill {
	total := Bill{CostUSD: new(0.0)}
	for i, step := range h.Steps {
		total = total.Plus(step.Bill, step.StopReason != "")
		if i == 0 {
			total.Usage = step.Usage
		}
	}
	return total
}

// Plus adds one more call to a bill. Only a call that was answered adds to the usage.
func (b Bill) Plus(call Bill, answered bool) Bill {
	if answered {
		b.Usage = b.Usage.Plus(call.Usage)
	}
	b.ChargedUSD += call.ChargedUSD
	b.PossiblyBilled += call.PossiblyBilled
	if b.CostUSD != nil && call.CostUSD != nil {
		b.CostUSD = new(*b.CostUSD + *call.CostUSD)
	} else {
		b.CostUSD = nil
	}
	return b
}

// BillOf is the bill for an answer to the last request.
func (h *History) BillOf(turn bedrock.Response) Bill {
	bill := Bill{Usage: turn.Usage, CostUSD: h.Prices.Cost(turn.Usage, h.LastCall.Marked), ChargedUSD: h.LastCall.MostUSD}
	if bill.CostUSD != nil {
		bill.ChargedUSD = *bill.CostUSD
	}
	return bill
}

// afford refuses a call that could take the episode past its budget.
func (h *History) afford(mostUSD float64) error {
	if h.MaxCostUSD == nil {
		return nil
	}
	if spent := h.Bill().ChargedUSD; spent+mostUSD > *h.MaxCostUSD {
		return fmt.Errorf("the next call could cost $%.2f, and with $%.2f spent that would pass max_cost_usd of $%g; raise it, or lower max_tokens",
			mostUSD, spent, *h.MaxCostUSD)
	}
	return nil
}

// Estimate is the cost in words.
func (b Bill) Estimate() string {
	if b.CostUSD == nil {
		return fmt.Sprintf("cost unknown, at most about $%.2f", b.ChargedUSD)
	}
	return fmt.Sprintf("about $%.2f", *b.CostUSD)
}
