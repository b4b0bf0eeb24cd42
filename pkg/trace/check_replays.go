package trace

import (
	"cmp"
	"slices"
)

// checkReplays requires that each episode has one replay, of exactly its actions and with the right pass_label.
func (j *joins) checkReplays(replays *Table[*Replay], episodes *Table[*Episode], actions *Table[*Action]) {
	j.replay = make([]*Replay, len(episodes.rows))
	listedBy := make([]*Replay, len(actions.rows))
	for replay := range replays.Accepted {
		episode, ok := follow(replays, replay, "episode_id", replay.EpisodeID, episodes)
		if !ok {
			continue
		}
		if first := j.replay[episode.index]; first != nil {
			replays.reject(replay, "an episode has one replay, and that of %s is %s", episode, first)
			continue
		}
		j.replay[episode.index] = replay
		if listsOwnActions(replays, replay, actions, listedBy) {
			j.checkWholeEpisode(replays, replay, episode, listedBy)
		}
	}
	coverEpisodes(replays, codeReplayCoverage, "a cold replay", episodes,
		func(e *Episode) bool { return j.replay[e.index] != nil && !j.replay[e.index].rejected },
		func(r *Replay) string { return r.EpisodeID })
}

func listsOwnActions(replays *Table[*Replay], replay *Replay, actions *Table[*Action], listedBy []*Replay) bool {
	for _, id := range replay.ActionIDs {
		switch action, ok := follow(replays, replay, "action_ids entry", id, actions); {
		case !ok:
		case action.EpisodeID != replay.EpisodeID:
			replays.reject(replay, "it replays episode %s, but lists %s, which is of %s",
				replay.EpisodeID, action, action.EpisodeID)
		case listedBy[action.index] == replay:
			replays.reject(replay, "it lists %s twice", action)
		default:
			listedBy[action.index] = replay
			continue
		}
		return false
	}
	return true
}

// checkWholeEpisode requires that a replay leaves out no action, and that its label fits the receipts and the ending.
func (j *joins) checkWholeEpisode(replays *Table[*Replay], replay *Replay, episode *Episode, listedBy []*Replay) {
	var last *Recovery // only halted receipts follow a halted one, so the last decides the label
	for _, action := range j.actions[episode.index] {
		switch {
		case !action.rejected && listedBy[action.index] != replay:
			replays.reject(replay, "a replay has every action of its episode, but it leaves out %s", action)
			return
		case !j.hasAllItsRows(action):
			replays.rejectAfter(replay, action)
			return
		}
		last = cmp.Or(j.recovery[action.index], last)
	}
	label := phrase(Accepted)
	if last != nil {
		label = phrase(PassLabel([]Recovery{*last}))
	}
	switch {
	case label == BlockedHalted && ranToItsEnd(episode.Ending):
		replays.reject(replay, "%s says halted, but the ending of %s is %s", last, episode, episode.Ending)
	case label != BlockedHalted && episode.Ending == ActionRejected:
		replays.reject(replay, "the ending of %s is action_rejected, but none of its actions halted", episode)
	case replay.PassLabel == string(label):
	case last == nil:
		replays.reject(replay, "no action of its episode was stopped, so its pass_label must be %s, not %s",
			label, replay.PassLabel)
	default:
		replays.reject(replay, "%s says %s, so its pass_label must be %s, not %s",
			last, last.Status, label, replay.PassLabel)
	}
}

// hasAllItsRows says whether an action's verdict and transition were accepted, and its receipt if it needs one.
func (j *joins) hasAllItsRows(action *Action) bool {
	verdict := j.verdict[action.index]
	if verdict == nil || j.transition[action.index] == nil {
		return false
	}
	return verdict.Verdict == Allow || j.recovery[action.index] != nil
}

// PassLabel gives the Replay.PassLabel of an episode that has these receipts.
func PassLabel(receipts []Recovery) string {
	switch {
	case slices.ContainsFunc(receipts, func(r Recovery) bool { return r.Status == Halted }):
		return BlockedHalted
	case len(receipts) > 0:
		return BlockedRecovered
	}
	return Accepted
}
