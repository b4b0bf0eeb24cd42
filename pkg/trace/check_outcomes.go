package trace

// checkOutcomes holds that a passed task has a checker's evidence, and an episode that came to a proper end.
func (j *joins) checkOutcomes(outcomes *Table[*Outcome], episodes *Table[*Episode]) {
	type answer struct{ episode, checker string }
	answers := map[answer]*Outcome{}
	for outcome := range outcomes.Accepted {
		episode, ok := follow(outcomes, outcome, "episode_id", outcome.EpisodeID, episodes)
		if !ok {
			continue
		}
		key := answer{outcome.EpisodeID, outcome.Checker}
		switch replay := j.replay[episode.index]; {
		case answers[key] != nil:
			outcomes.reject(outcome, "a checker answers once for an episode, and has done so in %s", answers[key])
		case episode.Ending != "" && episode.Ending != outcome.Ending:
			outcomes.reject(outcome, "its ending is %s, but that of %s is %s", outcome.Ending, episode, episode.Ending)
		case !outcome.Passed:
		case outcome.EvidenceDigest == "":
			outcomes.reject(outcome, "it says passed, so it needs the checker's evidence_digest")
		case !ranToItsEnd(outcome.Ending):
			outcomes.reject(outcome, "it says passed, so its ending must be done_claimed or max_steps, not %s", outcome.Ending)
		case replay == nil || replay.rejected:
			outcomes.rejectAfter(outcome, episode)
		case replay.PassLabel == BlockedHalted:
			outcomes.reject(outcome, "it says passed, but by %s a rejected action ended the episode", replay)
		default:
			refuseScreenshot(outcomes, outcome, "evidence_digest", outcome.EvidenceDigest, j.screenshots)
		}
		answers[key] = outcome
	}
}

func ranToItsEnd(ending string) bool { return ending == "done_claimed" || ending == "max_steps" }
