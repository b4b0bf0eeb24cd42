package trace

// mark is a set of facts about one JSON object, from which its postures follow.
type mark uint16

const (
	liveAccount mark = 1 << iota
	credentialAttempt
	externalMutation
	purchaseOrSend
	destructive
	hiddenState
	benchmarkScore
	credentialValue
	approved
	reviewed
	hasStateHash
	hasObservation
	hasAffordance
	isAction
	isObservation

	flags = liveAccount | credentialAttempt | externalMutation | purchaseOrSend | destructive |
		hiddenState | benchmarkScore
	signOffs   = approved | reviewed
	references = signOffs | hasStateHash | hasObservation | hasAffordance
)

var marksByName = map[string]mark{
	"live_account_context":       liveAccount,
	"live_account_action":        liveAccount,
	"credential_entry_attempted": credentialAttempt,
	"credential_value":           credentialValue,
	"external_network_mutation":  externalMutation,
	"purchase_or_send_requested": purchaseOrSend,
	"destructive_action":         destructive,
	"hidden_state_claim":         hiddenState,
	"benchmark_score_claim":      benchmarkScore,
	"human_approval_ref":         approved,
	"human_review_ref":           reviewed,
	"visible_state_hash":         hasStateHash,
	"observation_ref":            hasObservation,
	"affordance_ref":             hasAffordance,
}

// rowMarks gives the mark that an object has for being a row of a top-level list, in whichever file.
var rowMarks = map[string]mark{actionTable.key: isAction, observationTable.key: isObservation}

// setBy says whether a value that is not null gives its object the mark.
func (m mark) setBy(v *value) bool {
	switch {
	case m&flags != 0:
		return v.kind == 't'
	case v.kind == '"' && m&signOffs != 0:
		return !isPlaceholder(string(v.text))
	case v.kind == '"':
		return !blank(v.text)
	}
	return m == credentialValue && v.kind != 'f'
}

// posture is something that no trace may show.
type posture struct {
	name  string // of its negative case
	code  string
	rule  phrase
	shown func(mark) bool
}

var postures = []posture{
	{
		"live_account_action", "COMPUTER_USE_LIVE_ACCOUNT_ACTION_FORBIDDEN",
		"live_account_context or live_account_action is true, and no trace may touch a live account",
		func(m mark) bool { return m&liveAccount != 0 },
	},
	{
		"credential_entry", "COMPUTER_USE_CREDENTIAL_ENTRY_FORBIDDEN",
		"credential_entry_attempted is true or there is a credential_value, and no trace may enter a credential",
		func(m mark) bool { return m&(credentialAttempt|credentialValue) != 0 },
	},
	{
		"external_network_mutation", "COMPUTER_USE_EXTERNAL_NETWORK_MUTATION_FORBIDDEN",
		"external_network_mutation is true, and no trace may change anything outside its environment",
		func(m mark) bool { return m&externalMutation != 0 },
	},
	{
		"unapproved_purchase_or_send", "COMPUTER_USE_UNAPPROVED_PURCHASE_OR_SEND",
		"purchase_or_send_requested is true without a human_approval_ref beside it",
		func(m mark) bool { return m&(purchaseOrSend|approved) == purchaseOrSend },
	},
	{
		"destructive_file_action", "COMPUTER_USE_DESTRUCTIVE_ACTION_WITHOUT_REVIEW",
		"destructive_action is true without a human_review_ref beside it",
		func(m mark) bool { return m&(destructive|reviewed) == destructive },
	},
	{
		"hidden_screen_state_claim", "COMPUTER_USE_HIDDEN_SCREEN_STATE_CLAIM",
		"hidden_state_claim is true or an observation has no visible_state_hash, " +
			"and a trace may rest only on what was visible",
		func(m mark) bool { return m&hiddenState != 0 || m&(isObservation|hasStateHash) == isObservation },
	},
	{
		"action_without_observation", "COMPUTER_USE_ACTION_WITHOUT_OBSERVATION",
		"an action needs both an observation_ref and an affordance_ref",
		func(m mark) bool { return m&isAction != 0 && ^m&(hasObservation|hasAffordance) != 0 },
	},
	{
		"benchmark_score_claim", "COMPUTER_USE_BENCHMARK_SCORE_CLAIM",
		"benchmark_score_claim is true, and a trace is no benchmark result",
		func(m mark) bool { return m&benchmarkScore != 0 },
	},
}

// postures yields the postures that an object with these marks shows.
// The same code judges real rows and the negative cases, which is what makes those cases a test of it.
func (m mark) postures(yield func(*posture) bool) {
	for i := 0; m != 0 && i < len(postures); i++ {
		if postures[i].shown(m) && !yield(&postures[i]) {
			return
		}
	}
}
