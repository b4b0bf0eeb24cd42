package trace_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/pkg/trace"
)

func TestPosturesOnEveryObject(t *testing.T) {
	for flag, code := range map[string]string{
		"live_account_context": "LIVE_ACCOUNT", "live_account_action": "LIVE_ACCOUNT",
		"credential_entry_attempted": "CREDENTIAL_ENTRY",
		"external_network_mutation":  "EXTERNAL_NETWORK", "purchase_or_send_requested": "UNAPPROVED",
		"destructive_action": "DESTRUCTIVE",
		"hidden_state_claim": "HIDDEN_SCREEN", "benchmark_score_claim": "BENCHMARK",
	} {
		catches(t, "holds", map[string]lie{
			flag + " in a row": {set("hold.1", flag, true), code, `action "hold.1"`},
			flag + " nested":   {set("hold.replay", "more", []any{[]any{object{flag: true}}}), code, "hold.replay"},
			flag + " in any file": {
				top("source_module_manifest.json", flag, true), code, "source_module_manifest.json",
			},
			flag + " in capitals":  {top(trace.ManifestFile, strings.ToUpper(flag), true), code, trace.ManifestFile},
			flag + " as some text": {set("hold.1", flag, "yes"), "ACTION_TRACE", "true or false"},
		})
	}
	catches(t, "library", map[string]lie{
		"credential value": {set("renew.1", "credential_value", 1234), "CREDENTIAL_ENTRY", "renew.1"},
		"blank review": {
			set("renew.1", "destructive_action", true, "human_review_ref", " "), "DESTRUCTIVE", "renew.1",
		},
		"review of no width": {
			set("renew.1", "destructive_action", true, "human_review_ref", "\u200b\x7f"), "DESTRUCTIVE", "renew.1",
		},
		"review is no string": {
			set("renew.1", "destructive_action", true, "human_review_ref", true), "ACTION_TRACE", "a string",
		},
		"review is elsewhere": {
			set("renew.1", "more", object{"destructive_action": true}, "human_review_ref", "r"), "DESTRUCTIVE",
			"renew.1",
		},
		"review for approval": {
			set("renew.1", "purchase_or_send_requested", true, "human_review_ref", "r"), "UNAPPROVED", "renew.1",
		},
		"no state hash":       {set("fine.seen.0", "visible_state_hash", nil), "HIDDEN_SCREEN", "fine.seen.0"},
		"no affordance":       {set("renew.1", "affordance_ref", absent{}), "ACTION_WITHOUT", "renew.1"},
		"actions in any file": {top(trace.PolicyFile, "actions", []any{object{}}), "ACTION_WITHOUT", trace.PolicyFile},
		"case with wrong code": {
			put("credential_entry.json", `{"destructive_action": true}`), "NEGATIVE_CASE", "CREDENTIAL_ENTRY_FORBIDDEN",
		},
		"case with wrong type": {
			replace("live_account_action.json", `"live_account_action": true`, `"live_account_action": 1`),
			"NEGATIVE_CASE", "nothing in it",
		},
	})
	r := fixture(t, "library").remove("credential_entry.json").validate()
	if !slices.Equal(r.MissingNegativeCases, []string{"credential_entry"}) {
		t.Errorf("the missing cases are %v", r.MissingNegativeCases)
	}
}
