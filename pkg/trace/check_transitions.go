package trace

// checkTransitions requires that each action has exactly one transition, and that both agree with its verdict.
func (j *joins) checkTransitions(
	transitions *Table[*Transition], observations *Table[*Observation],
	actions *Table[*Action], verdicts *Table[*Verdict],
) {
	link := actionLink[*Transition]{
		table: transitions, actions: actions, missingCode: codeTransitionCoverage,
		field: "state_transition_ref", ref: func(a *Action) string { return a.TransitionRef },
	}
	j.screenshots = newScreenshots(observations.rows)
	j.transition = make([]*Transition, len(actions.rows))
	oracles := oracleKinds{}
	for transition := range transitions.Accepted {
		action, ok := link.actionOf(transition, transition.ActionID, transition.EpisodeID)
		if !ok {
			continue
		}
		refuseScreenshot(transitions, transition, "diff_ref", transition.DiffRef, j.screenshots)
		if verdict, ok := verdictOf(j, transitions, transition, action, verdicts); ok {
			checkAgreement(transitions, transition, action, verdict)
			checkEvidence(transitions, transition, verdict, oracles.basisOf(transition.OracleKind))
			if verdict.Verdict != Allow {
				refuseSuccessClaim(transitions, transition, verdict, actions, action)
				refuseSuccessClaim(transitions, transition, verdict, verdicts, verdict)
				refuseSuccessClaim(transitions, transition, verdict, transitions, transition)
			}
		}
		if !transition.rejected {
			j.transition[action.index] = transition
		}
	}
	for action := range actions.Accepted {
		if j.transition[action.index] == nil {
			link.reportMissing(action)
		}
	}
}

// checkAgreement requires that an action ran if its verdict allowed it, and that nothing happened if not.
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
		transitions.reject(t, "%s says %s, so the execution_status of %s must be %s, not %s",
			verdict, verdict.Verdict, action, status, action.ExecutionStatus)
	}
	if t.ExecutionAttempted != allowed {
		transitions.reject(t, "%s says %s, so execution_attempted must be %t", verdict, verdict.Verdict, allowed)
	}
	if t.OracleStatus != string(oracle) {
		transitions.reject(t, "%s says %s, so oracle_status must be %s, not %s",
			verdict, verdict.Verdict, oracle, t.OracleStatus)
	}
	if !allowed && t.BeforeStateHash != t.AfterStateHash {
		transitions.reject(t, "%s says %s, so the state cannot have changed, but the two state hashes differ",
			verdict, verdict.Verdict)
	}
}

// checkEvidence requires that no oracle rests on pixels alone, and that a success has an oracle, a diff and two states.
func checkEvidence(transitions *Table[*Transition], t *Transition, verdict *Verdict, basis oracleBasis) {
	if basis == basisPixels {
		transitions.reject(t, "a screenshot is no evidence of a change, but its oracle_kind %s names nothing else; "+
			"check the state itself, such as a file, a database or an exit status", t.OracleKind)
	}
	// An action that was stopped or that failed claims no success, and may honestly have nothing to show.
	if verdict.Verdict != Allow || t.OracleStatus != Pass {
		return
	}
	if basis == basisNothing {
		transitions.reject(t, "a success needs an oracle, but its oracle_kind %s names no state that was checked",
			t.OracleKind)
	}
	refusePlaceholder(transitions, t, "diff_ref", t.DiffRef)
	refusePlaceholder(transitions, t, "before_state_hash", t.BeforeStateHash)
	refusePlaceholder(transitions, t, "after_state_hash", t.AfterStateHash)
}
