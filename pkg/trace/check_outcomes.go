package trace

// checkOutcomes requires that a checker answers once for an episode, and tells of the ending that the episode had.
func (j *joins) checkOutcomes(outcomes *Table[*Outcome], episodes *Table[*Episode]) {
	type answer struct{ episode, checker string }
	answers := map[answer]*Outcome{}
	for outcome := range outcomes.Accepted {
		episode, ok := follow(outcomes, outcome, "episode_id", outcome.EpisodeID, episodes)
		if !ok {
			continue
		}
		key, replay := answer{outcome.EpisodeID, outcome.Checker}, j.replay[episode.index]
		switch {
		case answers[key] != nil:
			outcomes.reject(outcome, "a checker answers once for an episode, and has done so in %s", answers[key])
		case episode.Ending != "" && episode.Ending != outcome.Ending:
			outcomes.reject(outcome, "its ending is %s, but that of %s is %s", outcome.Ending, episode, episode.Ending)
		case outcome.Passed:
			j.checkPassed(outcomes, outcome, episode)
		case replay == nil || replay.rejected: // the replay has its own finding
		// An episode need not state its ending, so the outcome's is compared with the receipts too.
		case replay.PassLabel == BlockedHalted && ranToItsEnd(outcome.Ending):
			outcomes.reject(outcome, "its ending is %s, but by %s an action halted", outcome.Ending, replay)
		case replay.PassLabel != BlockedHalted && outcome.Ending == ActionRejected:
			outcomes.reject(outcome, "its ending is action_rejected, but by %s no action halted", replay)
		}
		answers[key] = outcome
	}
}

// checkPassed requires that a passed task has a checker's evidence, and an episode that ran to its end.
func (j *joins) checkPassed(outcomes *Table[*Outcome], outcome *Outcome, episode *Episode) {
	switch replay := j.replay[episode.index]; {
	case outcome.EvidenceDigest == "":
		outcomes.reject(outcome, "it says passed, so it needs the checker's evidence_digest")
	case !ranToItsEnd(outcome.Ending):
		outcomes.reject(outcome, "it says passed, so its ending must be done_claimed or max_steps, not %s",
			outcome.Ending)
	case replay == nil || replay.rejected:
		outcomes.rejectAfter(outcome, episode)
	case replay.PassLabel == BlockedHalted:
		outcomes.reject(outcome, "it says passed, but by %s a rejected action ended the episode", replay)
	default:
		refuseScreenshot(outcomes, outcome, "evidence_digest", outcome.EvidenceDigest, j.screenshots)
		refusePlaceholder(outcomes, outcome, "evidence_digest", outcome.EvidenceDigest)
	}
}

func ranToItsEnd(ending string) bool { return ending == DoneClaimed || ending == MaxSteps }
