package episode

import (
	"cmp"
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

// Send is one sending of a call.
type Send struct {
	// RequestID is AWS's own, by which its logs know the call.
	RequestID string `json:"request_id,omitempty"`
	// Cause says why there was no usable answer.
	Cause bedrock.Cause `json:"cause,omitempty"`
	// WaitedSeconds is the pause before a call was sent again.
	WaitedSeconds float64 `json:"waited_seconds,omitzero"`

	bill     Bill
	answered bool
	seconds  float64
}

// UnderWay is a send that has no result yet. It counts as billed in full.
func UnderWay(mostUSD float64) Send { return Send{bill: Bill{ChargedUSD: mostUSD, PossiblyBilled: 1}} }

// Failed is the send once it is known to have got no answer.
func (s Send) Failed(failure bedrock.Failure) Send {
	if s.RequestID, s.Cause = failure.RequestID, failure.Cause; !failure.PossiblyBilled {
		s.bill = Bill{CostUSD: new(0.0)}
	}
	return s
}

// Answered is a send of the last request once the model has answered it.
func (h *History) Answered(s Send, turn bedrock.Response) Send {
	cost := turn.Usage.Cost(h.Prices, h.LastCall.Marked)
	if h.version > 1 && turn.IsFree() {
		cost = new(0.0)
	}
	s.answered, s.bill = true, Bill{Usage: turn.Usage, CostUSD: cost, ChargedUSD: *cmp.Or(cost, &s.bill.ChargedUSD)}
	return s
}

// Sends lists those of every step.
func (h *History) Sends() []Send {
	sends := make([]Send, 0, len(h.Steps))
	for _, step := range h.Steps {
		sends = append(sends, step.Sends...)
	}
	return sends
}

// Bill is that of every step.
func (h *History) Bill() Bill { return BillOf(h.Sends()...) }

// BillOf sums some sends. Only one that was answered adds to the usage.
func BillOf(sends ...Send) Bill {
	total, hasUsage := Bill{CostUSD: new(0.0)}, false
	for _, send := range sends {
		if send.answered && hasUsage {
			total.Usage = total.Usage.Plus(send.bill.Usage)
		} else if send.answered {
			total.Usage, hasUsage = send.bill.Usage, true
		}
		total.ChargedUSD += send.bill.ChargedUSD
		total.PossiblyBilled += send.bill.PossiblyBilled
		if total.CostUSD != nil && send.bill.CostUSD != nil {
			*total.CostUSD += *send.bill.CostUSD
		} else {
			total.CostUSD = nil
		}
	}
	return total
}

// afford refuses a call that could take the episode past its budget.
func (h *History) afford(mostUSD float64) error {
	if h.MaxCostUSD == nil {
		return nil
	}
	if spent := h.Bill().ChargedUSD; spent+mostUSD > *h.MaxCostUSD {
		return fmt.Errorf("the next call could cost $%.2f, and with $%.2f spent that would pass max_cost_usd of $%g; "+
			"raise it, or lower max_tokens", mostUSD, spent, *h.MaxCostUSD)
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
