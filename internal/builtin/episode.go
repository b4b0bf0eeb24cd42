package builtin

import (
	"cmp"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/preflight"
)

// FreezeOutputs are those of freeze.
type FreezeOutputs struct {
	Hash string `plan:"hash" doc:"Their SHA-256, the same on any day and machine."`
}

// PreflightOutputs are those of preflight.
type PreflightOutputs struct {
	Calls          int    `plan:"calls" doc:"How many calls were made: none in a job that shares an earlier preflight."`
	BindingControl string `plan:"binding_control" doc:"refused or accepted; empty without the control."`
	BillOutputs
}

// PreflightOutputsOf gives the outputs that follow from a preflight's record.
func PreflightOutputsOf(r preflight.Record) PreflightOutputs {
	return PreflightOutputs{Calls: r.Calls, BindingControl: r.BindingControl, BillOutputs: billOutputsOf(r.Bill)}
}

// SharedPreflightOutputs are those of a stage that shares the preflight of another, and so calls and pays nothing.
func SharedPreflightOutputs(r preflight.Record) PreflightOutputs {
	return PreflightOutputs{BindingControl: r.BindingControl, BillOutputs: BillOutputs{CostUSD: new(0.0)}}
}

// EpisodeOutputs are those of episode.
type EpisodeOutputs struct {
	Ending          string `plan:"ending" doc:"done_claimed or max_steps (passed); action_rejected or model_stopped (failed); endpoint_error, backend_error, request_too_large, budget_exceeded or interrupted (error)."`
	Cause           string `plan:"cause" doc:"Why it ended so, in one word such as throttled, desktop or max_tokens; empty if nothing went wrong."`
	ModelAnswered   bool   `plan:"model_answered" doc:"Whether the model gave any usable answer."`
	FinalText       string `plan:"final_text,private" doc:"The words of the model's last response: a claim, not a result."`
	Steps           int    `plan:"steps" doc:"How many model calls were made, not counting those that were sent again."`
	Conversations   int    `plan:"conversations" doc:"How many conversations those took. Only extended has more than one."`
	ResentCalls     int    `plan:"resent_calls" doc:"How often a call was sent again."`
	RejectedActions int    `plan:"rejected_actions" doc:"How many tool calls were rejected."`
	BillOutputs
	APISeconds           float64 `plan:"api_seconds" doc:"Time spent waiting for the model."`
	EnvironmentSeconds   float64 `plan:"environment_seconds" doc:"Time spent waiting for the desktop."`
	ScreenshotsConverted int     `plan:"screenshots_converted" doc:"How many screenshots the model was sent as JPEG."`
	ContractHash         string  `plan:"contract_hash" doc:"The hash of the contract."`
}

// EpisodeOutputsOf gives the outputs that follow from an episode's record.
func EpisodeOutputsOf(r episode.Record) EpisodeOutputs {
	counts := cmp.Or(r.Counts, &episode.Counts{}) // format 1 has none
	return EpisodeOutputs{
		Cause: r.Cause, ModelAnswered: r.ModelAnswered(),
		Conversations: counts.Conversations, ResentCalls: counts.ResentCalls, RejectedActions: counts.RejectedActions,
		Ending: string(r.Ending), FinalText: r.FinalText, Steps: r.Steps, BillOutputs: billOutputsOf(r.Bill),
		APISeconds: r.APISeconds, EnvironmentSeconds: r.EnvironmentSeconds,
		ScreenshotsConverted: r.ScreenshotsConverted, ContractHash: r.Hash,
	}
}

// BillOutputs are those that every stage which calls the model has.
type BillOutputs struct {
	Usage      bedrock.Usage `plan:"usage" doc:"The endpoint's token counts, summed. One that it did not report is null."`
	CostUSD    *float64      `plan:"cost_usd" doc:"The estimated cost; null if that of any call is unknown."`
	ChargedUSD float64       `plan:"charged_usd" doc:"What budgets count: a call of unknown cost at the most that it could cost."`
}

func billOutputsOf(bill episode.Bill) BillOutputs {
	return BillOutputs{bill.Usage, bill.CostUSD, bill.ChargedUSD}
}

// Estimate is the cost in words.
func (b BillOutputs) Estimate() string {
	return episode.Bill{CostUSD: b.CostUSD, ChargedUSD: b.ChargedUSD}.Estimate()
}
