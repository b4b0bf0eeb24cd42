package trace

import "slices"

// checkVerdicts requires that each action has exactly one verdict, given under the bundle's policy.
func (j *joins) checkVerdicts(verdicts *Table[*Verdict], actions *Table[*Action], policy *CheckedPolicy) {
	link := actionLink[*Verdict]{
		table: verdicts, actions: actions, missingCode: codeVerdictCoverage,
		field: "authority_verdict_id", ref: func(a *Action) string { return a.VerdictID },
	}
	kinds := slices.Sorted(slices.Values(policy.AllowedActionKinds))
	policyPassed := policy.Findings.Count() == 0
	j.verdict = make([]*Verdict, len(actions.rows))
	for verdict := range verdicts.Accepted {
		action, ok := link.actionOf(verdict, verdict.ActionID, verdict.EpisodeID)
		if !ok {
			continue
		}
		switch _, listed := slices.BinarySearch(kinds, action.Kind); {
		case verdict.Verdict != Allow && verdict.Verdict != Block && verdict.Verdict != Review:
			verdicts.reject(verdict, "a verdict is allow, block or review, not %s", verdict.Verdict)
		case !policyPassed:
			verdicts.rejectAfter(verdict, policy)
		case verdict.PolicyVersion != policy.ID:
			verdicts.reject(verdict, "it was given under the policy %s, but the bundle has %s",
				verdict.PolicyVersion, policy)
		case verdict.Verdict == Allow && !listed:
			verdicts.reject(verdict, "it allows %s, whose kind %s is not among those of %s",
				action, action.Kind, policy)
		default:
			j.verdict[action.index] = verdict
		}
	}
	for action := range actions.Accepted {
		if j.verdict[action.index] == nil {
			link.reportMissing(action)
		}
	}
}

// verdictOf gives the accepted verdict of the action to which row belongs. If there is none, it rejects row.
func verdictOf[R Row](j *joins, t *Table[R], row R, action *Action, verdicts *Table[*Verdict]) (*Verdict, bool) {
	if verdict := j.verdict[action.index]; verdict != nil {
		return verdict, true
	}
	if named, ok := verdicts.find(action.VerdictID); ok && named.rejected {
		t.rejectAfter(row, named)
	} else {
		t.rejectAfter(row, action)
	}
	return nil, false
}

var policyTable = &tableKind{file: PolicyFile, subject: "policy"}

// The policy is a Row so that messages can name it.
func (p *CheckedPolicy) identity() (*tableKind, string) { return policyTable, p.ID }
func (p *CheckedPolicy) where() *place                  { return &place{line: 1} }
