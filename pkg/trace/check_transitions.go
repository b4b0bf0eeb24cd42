package trace

import (
	"path"
	"strings"
)

// checkTransitions holds that each action has exactly one transition, and that both tell the story which the verdict requires.
func (j *joins) checkTransitions(transitions *Table[*Transition], observations *Table[*Observation], actions *Table[*Action], verdicts *Table[*Verdict]) {
	tie := receipt[*Transition]{transitions, actions, "state_transition_ref", func(a *Action) string { return a.TransitionRef }, codeTransitionCoverage}
	screenshots := map[string]*Observation{}
	for _, observation := range observations.rows {
		screenshots[bareDigest(observation.ScreenshotDigest)] = observation
	}
	j.transition = make([]*Transition, len(actions.rows))
	for transition := range transitions.Accepted {
		action, ok := tie.owner(transition, transition.ActionID, transition.EpisodeID)
		if !ok {
			continue
		}
		if shot := screenshots[bareDigest(transition.DiffRef)]; shot != nil {
			transitions.reject(transition, "a screenshot is no evidence of a change, but its diff_ref is the screenshot_digest of %s", shot)
		} else if namesPicture(transition.DiffRef) {
			transitions.reject(transition, "a screenshot is no evidence of a change, but its diff_ref %s names one", transition.DiffRef)
		}
		if verdict, ok := verdictOf(j, transitions, transition, action, verdicts); ok {
			checkAgreement(transitions, transition, action, verdict)
		}
		if !transition.rejected {
			j.transition[action.index] = transition
		}
	}
	for action := range actions.Accepted {
		if j.transition[action.index] == nil {
			tie.missing(action)
		}
	}
}

func checkAgreement(transitions *Table[*Transition], t *Transition, action *Action, verdict *Verdict) {
	var status, oracle phrase = Executed, Pass
	switch verdict.Verdict {
	case Block:
		status, oracle = Blocked, Blocked
	case Review:
		status, oracle = ReviewRequired, ReviewRequired
	}
	allowed := verdict.Verdict == Allow
	if action.ExecutionStatus != string(status) {
		transitions.reject(t, "%s says %s, so the execution_status of %s must be %s, not %s", verdict, verdict.Verdict, action, status, action.ExecutionStatus)
	}
	if t.ExecutionAttempted != allowed {
		transitions.reject(t, "%s says %s, so execution_attempted must be %t", verdict, verdict.Verdict, allowed)
	}
	if t.OracleStatus != string(oracle) {
		transitions.reject(t, "%s says %s, so oracle_status must be %s, not %s", verdict, verdict.Verdict, oracle, t.OracleStatus)
	}
	if !allowed && t.BeforeStateHash != t.AfterStateHash {
		transitions.reject(t, "%s says %s, so the state cannot have changed, but the two state hashes differ", verdict, verdict.Verdict)
	}
}

// bareDigest makes the spellings of one digest equal.
func bareDigest(digest string) string {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(digest)), "sha256:")
}

// namesPicture knows refs such as screenshot:12, screenshots/12 and after.png.
func namesPicture(ref string) bool {
	ref = bareDigest(ref)
	switch path.Ext(ref) {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp":
		return true
	}
	return strings.HasPrefix(ref, "screenshot")
}
