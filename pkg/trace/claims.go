package trace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

var (
	// successWords say that something was done.
	successWords = newWordSet(`success successful successfully succeed succeeded ok okay pass passed done complete
		completed finished executed performed applied worked ran`)
	// statusWords name a field whose value says how something went.
	statusWords = newWordSet(`status state result results outcome conclusion summary message note response output
		claim claims claimed report reported narrated narration`)
	// actionWords keep a name or a value about the row's own action. Any other word makes it about something else,
	// as in recovery_succeeded and "not done".
	actionWords = newWordSet(`action step task execution exec call tool agent model oracle click type key submit
		it is was has did as the final flag details info meta metadata extra data`)
)

// maxClaimBytes is the longest name or value that is read as a claim. Anything longer is prose.
const maxClaimBytes = 64

// claimRole is how a field that is no part of the format could say that its row's action succeeded.
type claimRole uint8

const (
	roleUnknown   claimRole = iota // not yet worked out
	roleUnrelated                  // duration_ms, policy_check
	roleFlag                       // success, wasExecuted: by being true
	roleStatus                     // status, result: by a value such as "ok"
	roleDetails                    // details, action: only by a claim in the object under it
)

// role is worked out at first use, since most names are the format's own and never need one.
func (n *name) role() claimRole {
	if n.claimRole == roleUnknown {
		n.claimRole = claimRoleOf(n.text)
	}
	return n.claimRole
}

func claimRoleOf(text string) claimRole {
	if len(text) > maxClaimBytes {
		return roleUnrelated
	}
	switch words := wordsOf(text); {
	case len(words) == 0 || !allIn(words, successWords, statusWords, actionWords):
		return roleUnrelated
	case successWords.hasAny(words):
		return roleFlag
	case statusWords.hasAny(words):
		return roleStatus
	}
	return roleDetails
}

// claimsSuccess says whether a field of this name and value says that the row's action succeeded.
func (n *name) claimsSuccess(v *value) bool {
	role := n.role()
	switch {
	case role == roleUnrelated || role == roleDetails || len(v.text) > maxClaimBytes:
		return false
	case role == roleFlag && isYes(v):
		return true
	}
	// A value says so in the same words as a flag's name: "success", "it worked".
	return v.kind == '"' && claimRoleOf(string(v.text)) == roleFlag
}

// isYes knows true as harnesses write it: true, 1, 1.0, "True" and "yes".
func isYes(v *value) bool {
	text := strings.ToLower(strings.TrimSpace(string(v.text)))
	number, _ := strconv.ParseFloat(text, 64)
	return text == "true" || text == "yes" || number == 1
}

// successClaim is the field by which a row says that its action succeeded.
type successClaim struct {
	row   int32 // the row's index in its table
	field string
}

// successClaim gives the name of that field, if the row has one.
func (t *Table[R]) successClaim(row R) (field string, found bool) {
	at, found := slices.BinarySearchFunc(t.claims, row.where().index, func(claim successClaim, index int32) int {
		return cmp.Compare(claim.row, index)
	})
	if !found {
		return "", false
	}
	return t.claims[at].field, true
}

// refuseSuccessClaim rejects row if claimant, a row of an action that verdict did not allow, says that it succeeded.
func refuseSuccessClaim[R, C Row](t *Table[R], row R, verdict *Verdict, claimants *Table[C], claimant C) {
	if field, found := claimants.successClaim(claimant); found {
		t.reject(row, "%s says %s, so the action did not succeed, but the field %s of %s says that it did; "+
			"if that field is about something else, say so in its name, as in recovery_succeeded",
			verdict, verdict.Verdict, field, claimant)
	}
}
