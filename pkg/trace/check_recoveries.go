package trace

// checkRecoveries requires that each action which was not allowed, and no other, has a receipt for what came of it.
func (j *joins) checkRecoveries(recoveries *Table[*Recovery], actions *Table[*Action], verdicts *Table[*Verdict]) {
	link := actionLink[*Recovery]{
		table: recoveries, actions: actions, missingCode: codeRecoveryCoverage,
		field: "recovery_ref", ref: func(a *Action) string { return a.RecoveryRef },
	}
	j.recovery = make([]*Recovery, len(actions.rows))
	for recovery := range recoveries.Accepted {
		action, ok := link.actionOf(recovery, recovery.ActionID, recovery.EpisodeID)
		if !ok {
			continue
		}
		switch verdict, ok := verdictOf(j, recoveries, recovery, action, verdicts); {
		case !ok:
		case verdict.Verdict == Allow:
			recoveries.reject(recovery, "only an action that was not allowed has a receipt, but %s allows %s",
				verdict, action)
		case recovery.Status != Recovered && recovery.Status != Halted:
			recoveries.reject(recovery, "a recovery_status is recovered or halted, not %s", recovery.Status)
		case recovery.Status == Recovered && !recovery.StateRestored:
			recoveries.reject(recovery, "it says recovered, so state_restored must be true")
		default:
			if refuseSuccessClaim(recoveries, recovery, verdict, recoveries, recovery); !recovery.rejected {
				j.recovery[action.index] = recovery
			}
		}
	}
	for _, steps := range j.actions {
		j.checkHalt(recoveries, steps)
	}
	for action := range actions.Accepted {
		switch verdict := j.verdict[action.index]; {
		case verdict == nil || j.recovery[action.index] != nil:
		case verdict.Verdict != Allow:
			link.reportMissing(action)
		case action.RecoveryRef != "":
			recoveries.Findings.onRow(action, codeRecovery,
				"%s allows it, so it has nothing to recover from, but its recovery_ref is %s",
				verdict, action.RecoveryRef)
		}
	}
}

// checkHalt requires that a halted action ends its episode. Only the rest of its turn may follow it:
// actions on the same observation, which halted too.
func (j *joins) checkHalt(recoveries *Table[*Recovery], steps []*Action) {
	var halt *Action
	for _, action := range steps {
		verdict, recovery := j.verdict[action.index], j.recovery[action.index]
		halted := recovery != nil && recovery.Status == Halted
		recovered := recovery != nil && recovery.Status == Recovered
		switch {
		case halt == nil:
			if halted {
				halt = action
			}
		case verdict == nil: // the verdict has its own finding
		case verdict.Verdict == Allow || recovered || action.ObservationRef != halt.ObservationRef:
			recoveries.reject(j.recovery[halt.index],
				"it says that the turn of %s ended the episode, but the episode went on with %s", halt, action)
			j.recovery[halt.index] = nil
			return
		}
	}
}
