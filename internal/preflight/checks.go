package preflight

import (
	"fmt"
	"slices"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/plain"
)

// leastChecks is how many every protocol has.
const leastChecks = 4

// Check is one thing that a preflight must show.
type Check struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail"`
}

// checks gives those of every protocol, and one for each further thing that the contract's protocol relies on.
func (a *audit) checks(history *episode.History) []Check {
	var accepted []sent
	var most sent
	for i, step := range history.Steps {
		if request := a.requests[i]; step.StopReason != "" {
			accepted = append(accepted, request)
			most.signedThinking = max(most.signedThinking, request.signedThinking)
			most.screenshots = max(most.screenshots, request.screenshots)
		}
	}
	thinking := "an accepted request replayed " + plain.Count(most.signedThinking, "signed thinking block")
	if most.signedThinking == 0 {
		thinking += "; at a low effort the model may not think, so run it again or with more turns"
	}
	rules := history.Contract.Rules()
	appends := func(s sent) bool {
		return s.appendsOnly || rules.MovesMarkers && s.appendsButForMarkers || rules.StartsOver && s.messages == 1
	}
	// Where large screenshots fill a conversation before it has six, no episode will have more either.
	fillsEarly := slices.ContainsFunc(history.Steps, func(s episode.Step) bool {
		wasRefused := slices.ContainsFunc(s.Sends, func(send episode.Send) bool { return send.Cause == bedrock.TooLarge })
		return s.NewConversation && s.Number > episode.TrialStep && !wasRefused
	})
	kept := "the messages of the one before, byte for byte"
	if rules.StartsOver {
		kept = "the messages of the one before in its conversation, cache markers apart"
	}
	checks := []Check{
		a.every("settings_never_change", "the first one's tool, effort, system prompt and max_tokens",
			func(s sent) bool { return s.sameSettings }),
		a.every("history_is_append_only", kept, appends),
		{"signed_thinking_replayed", most.signedThinking > 0, thinking},
		{"six_screenshots_accepted", most.screenshots >= MinTurns || fillsEarly,
			"an accepted request held " + plain.Count(most.screenshots, "screenshot")},
	}
	if rules.MovesMarkers && history.Contract.Cache {
		checks = append(checks, some(accepted, "moved_markers_accepted", "had moved a marker before signed thinking",
			func(s sent) bool { return s.signedThinking > 0 && s.appendsButForMarkers && !s.appendsOnly }))
	}
	if rules.TellsRejections {
		checks = append(checks, some(accepted, "error_result_accepted", "held an error result",
			func(s sent) bool { return s.errorResults > 0 }))
	}
	if rules.StartsOver {
		checks = append(checks, some(accepted, "new_conversation_accepted", "began a new conversation",
			func(s sent) bool { return s.messages == 1 && !s.appendsButForMarkers }))
	}
	return checks
}

func (a *audit) every(name, what string, holds func(sent) bool) Check {
	if i := slices.IndexFunc(a.requests, func(s sent) bool { return !holds(s) }); i >= 0 {
		return Check{name, false, fmt.Sprintf("request %d did not keep %s", i+1, what)}
	}
	detail := fmt.Sprintf("of %s, each kept %s", plain.Count(len(a.requests), "request"), what)
	return Check{name, len(a.requests) > 1, detail}
}

func some(accepted []sent, name, what string, holds func(sent) bool) Check {
	if slices.ContainsFunc(accepted, holds) {
		return Check{name, true, "an accepted request " + what}
	}
	return Check{name, false, "no accepted request " + what}
}
