package trace

// checkTransitions holds that each action has exactly one transition, and that both tell the story which the verdict requires.
func (j *joins) checkTransitions(transitions *Table[*Transition], observations *Table[*Observation], actions *Table[*Action], verdicts *Table[*Verdict]) {
	tie := receipt[*Transition]{transitions, actions, "state_transition_ref", func(a *Action) string { return a.TransitionRef }, codeTransitionCoverage}
	j.screenshots = newScreenshots(observations.rows)
	j.transition = make([]*Transition, len(actions.rows))
	for transition := range transitions.Accepted {
		action, ok := tie.owner(transition, transition.ActionID, transition.EpisodeID)
		if !ok {
			continue
		}
		refuseScreenshot(transitions, transition, "diff_ref", transition.DiffRef, j.screenshots)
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
