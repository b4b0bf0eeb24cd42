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
	ruleErrorTrial      = "preflight_tries_an_error_result"
	ruleSameTurn        = "another_action_of_the_turn_was_rejected"
	ruleUnfaithful      = "guest_cannot_perform"
)

// The reason for any other rule can hold a part of what the model typed.
var rulesThatQuoteNoText = []string{ruleScreenshotsOnly, string(action.RuleRefusedAction), string(action.RuleOffScreen)}

// judgement is what becomes of a turn.
type judgement struct {
	acts []Act
	// end is set if the turn is the last, and failure if the endpoint's answer is of no use.
	end     *end
	failure *bedrock.Failure
}

// judge decides on the answer to the call under way, before anything runs.
// An ending's message can reach a public log, so it quotes nothing of the model's.
func (h *History) judge(turn bedrock.Response) judgement {
	whole := turn.StopReason == bedrock.StopEndTurn || turn.StopReason == bedrock.StopToolUse
	switch contradiction := turn.Contradiction(); {
	case contradiction != "" && h.version > 1:
		message := "Bedrock's answer " + contradiction + ", which is the endpoint's fault; run it again"
		return judgement{failure: &bedrock.Failure{Cause: bedrock.BadAnswer, Message: message}}
	case turn.StopReason == bedrock.StopEndTurn && len(turn.Calls) == 0:
		return judgement{end: &end{Ending: DoneClaimed}}
	case turn.StopReason == bedrock.StopContextFull && h.rules().StartsOver:
		return judgement{}
	case !whole || len(turn.Calls) == 0:
		return judgement{end: modelStopped(turn)}
	}
	acts := make([]Act, len(turn.Calls))
	for i, call := range turn.Calls {
		acts[i] = h.judgeCall(call)
	}
	if i := slices.IndexFunc(acts, func(a Act) bool { return a.Verdict == Block }); i >= 0 {
		return h.rejectTurn(acts, acts[i])
	}
	if i := slices.IndexFunc(acts, func(a Act) bool { return a.Rule == ruleUnfaithful }); i >= 0 {
		message := fmt.Sprintf("the guest cannot perform this %s faithfully, since it is not ASCII or takes too long; "+
			"nothing of this turn was sent, and a task that needs it can be measured only with protocol: extended",
			acts[i].Action.Kind)
		return judgement{acts: acts, end: &end{Ending: BackendError, Cause: CauseUnfaithful, Message: message}}
	}
	return judgement{acts: acts}
}

func (h *History) judgeCall(call bedrock.ToolCall) Act {
	parsed, err := h.actionRules().Parse(call.Name, call.Input)
	act := Act{Input: string(call.Input), Action: parsed, Verdict: Allow, Status: NotSent}
	rejection, rejected := errors.AsType[*action.Rejection](err)
	switch {
	case rejected:
		act.block(string(rejection.Rule), rejection.Reason)
	case h.isPreflight() && parsed.Kind != action.Screenshot:
		act.block(ruleScreenshotsOnly, fmt.Sprintf("a preflight allows only screenshot, not %s", parsed.Kind))
	case h.isPreflight() && h.rules().TellsRejections && len(h.Steps) == TrialStep:
		act.block(ruleErrorTrial, "the preflight tries out an error result here, so ask for a screenshot again")
	case err != nil && h.rules().TellsRejections:
		act.block(ruleUnfaithful, err.Error())
	case err != nil:
		act.Rule, act.Reason = ruleUnfaithful, err.Error()
	case parsed.Script() != "":
		act.Script = parsed.Script()
		if err := action.Validate(act.Script); err != nil {
			act.block(ruleNotLiteral, err.Error())
		}
	}
	return act
}

// rejectTurn blocks every call of a turn because of the first that was at fault.
func (h *History) rejectTurn(acts []Act, first Act) judgement {
	for i := range acts {
		if acts[i].Verdict == Allow {
			acts[i].block(ruleSameTurn, "another action of this turn was rejected")
		}
	}
	// A preflight stops at its first failure under either protocol.
	if h.rules().TellsRejections && (!h.isPreflight() || first.Rule == ruleErrorTrial) {
		return judgement{acts: acts}
	}
	why := first.Rule + "; `cuaplan show` gives the call"
	if slices.Contains(rulesThatQuoteNoText, first.Rule) {
		why = first.Reason
	}
	message := "the model asked for an action that is not allowed, so nothing of its turn ran: " + why
	return judgement{acts: acts, end: &end{Ending: ActionRejected, Cause: first.Rule, Message: message}}
}

func (a *Act) block(rule, reason string) {
	a.Verdict, a.Status, a.Rule, a.Reason, a.Script = Block, Blocked, rule, reason, ""
}

func modelStopped(turn bedrock.Response) *end {
	reason, cause := plain.Short(turn.StopReason, 40), turn.StopReason
	remedy := "read its last words with `cuaplan show`"
	switch turn.StopReason {
	case bedrock.StopMaxTokens:
		remedy = "raise max_tokens or lower effort to give it more room"
	case bedrock.StopContextFull:
		remedy = "lower max_steps, since the history is never trimmed, or use protocol: extended"
	case bedrock.StopRefusal:
		if refusal := turn.Refusal(); refusal != nil {
			remedy = fmt.Sprintf("its category is %s, and `cuaplan show` gives the explanation",
				plain.Short(refusal.Category, 40))
		}
	default:
		cause = CauseUnknownStop
	}
	message := fmt.Sprintf("the model stopped (%s) with no whole action and no claim to be done; %s", reason, remedy)
	return &end{Ending: ModelStopped, Cause: cause, Message: message}
}

// verdicts is the acts' verdicts as the journal holds them.
func verdicts(acts []Act) []string {
	list := make([]string, len(acts))
	for i, act := range acts {
		list[i] = strings.TrimSuffix(act.Verdict+": "+act.Rule, ": ")
	}
	return list
}

// told is the reason that the model is given for each call of a turn that was rejected and is not the last.
func (j judgement) told() (reasons []string) {
	for _, act := range j.acts {
		if act.Verdict == Block && j.end == nil {
			reasons = append(reasons, act.Reason)
		}
	}
	return reasons
}
