package episode

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/plain"
)

// The rules that are the episode's own; the allowlist's are action.Rule.
const (
	ruleNotLiteral      = "script_not_literal"
	ruleScreenshotsOnly = "preflight_allows_only_screenshots"
	ruleSameTurn        = "another_action_of_the_turn_was_rejected"
	ruleUnfaithful      = "guest_cannot_perform"
)

// judge decides, before anything runs, what becomes of a turn: its acts, and the end if it is the last.
func (s Setup) judge(turn bedrock.Response) ([]Act, *end) {
	whole := turn.StopReason == bedrock.StopEndTurn || turn.StopReason == bedrock.StopToolUse
	switch {
	case turn.StopReason == bedrock.StopEndTurn && len(turn.Calls) == 0:
		return nil, &end{Ending: DoneClaimed}
	case !whole || len(turn.Calls) == 0:
		return nil, &end{Ending: ModelStopped, Message: stopMessage(turn.StopReason)}
	}
	acts := make([]Act, len(turn.Calls))
	for i, call := range turn.Calls {
		acts[i] = s.judgeCall(call)
	}
	if i := slices.IndexFunc(acts, func(a Act) bool { return a.Verdict == Block }); i >= 0 {
		for j := range acts {
			if acts[j].Verdict == Allow {
				acts[j].block(ruleSameTurn, "another action of this turn was rejected")
			}
		}
		return acts, &end{Ending: ActionRejected, Message: "the model asked for an action that is not allowed, so nothing of its turn ran: " + acts[i].Reason}
	}
	if i := slices.IndexFunc(acts, func(a Act) bool { return a.Rule == ruleUnfaithful }); i >= 0 {
		return acts, &end{Ending: BackendError, Message: acts[i].Reason + "; nothing of this turn was sent, and the task cannot be measured on this guest if it needs that"}
	}
	return acts, nil
}

func (s Setup) judgeCall(call bedrock.ToolCall) Act {
	parsed, err := action.Rules{Dialect: action.Format1, Screen: s.Contract.Screen.Size()}.Parse(call.Name, call.Input)
	act := Act{Input: string(call.Input), Action: parsed, Verdict: Allow, Status: NotSent}
	rejection, rejected := errors.AsType[*action.Rejection](err)
	switch {
	case rejected:
		act.block(string(rejection.Rule), rejection.Reason)
	case s.PreflightTurns > 0 && parsed.Kind != action.Screenshot:
		act.block(ruleScreenshotsOnly, fmt.Sprintf("a preflight allows only screenshot, not %s", parsed.Kind))
	case err != nil:
		act.Rule, act.Reason = ruleUnfaithful, err.Error()
	case parsed.Kind != action.Screenshot:
		act.Script = parsed.Script()
		if err := action.Validate(act.Script); err != nil {
			act.block(ruleNotLiteral, err.Error())
		}
	}
	return act
}

func (a *Act) block(rule, reason string) {
	a.Verdict, a.Status, a.Rule, a.Reason, a.Script = Block, Blocked, rule, reason, ""
}

func stopMessage(reason string) string {
	remedy := "read its last words with `cuaplan show`"
	switch reason {
	case "max_tokens":
		remedy = "raise max_tokens or lower effort to give it more room"
	case "model_context_window_exceeded":
		remedy = "lower max_steps, since the history is never trimmed"
	}
	return fmt.Sprintf("the model stopped (%s) with no whole action and no claim to be done; %s", plain.Short(reason, 40), remedy)
}

// verdicts is the acts' verdicts as the journal holds them.
func verdicts(acts []Act) []string {
	list := make([]string, len(acts))
	for i, act := range acts {
		list[i] = strings.TrimSuffix(act.Verdict+": "+act.Rule, ": ")
	}
	return list
}
