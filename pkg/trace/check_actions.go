package trace

import (
	"cmp"
	"slices"
)

// checkActions requires that each action has a step of its own, and acts on something that its episode had shown.
func (j *joins) checkActions(actions *Table[*Action], episodes *Table[*Episode], observations *Table[*Observation]) {
	j.actions = make([][]*Action, len(episodes.rows))
	for action := range actions.Accepted {
		if episode, ok := follow(actions, action, "episode_id", action.EpisodeID, episodes); ok {
			j.actions[episode.index] = append(j.actions[episode.index], action)
			checkObserved(actions, action, observations)
		}
	}
	for _, steps := range j.actions {
		slices.SortFunc(steps, byStep)
		for i := 1; i < len(steps); i++ {
			if steps[i].StepIndex == steps[i-1].StepIndex {
				actions.reject(steps[i], "each action has a step of its own, but step %d is also that of %s",
					steps[i].StepIndex, steps[i-1])
			}
		}
	}
}

// byStep orders the actions of an episode. Those that wrongly share a step stay in their file's order.
func byStep(a, b *Action) int {
	return cmp.Or(cmp.Compare(a.StepIndex, b.StepIndex), cmp.Compare(a.index, b.index))
}

func checkObserved(actions *Table[*Action], action *Action, observations *Table[*Observation]) {
	seen, ok := follow(actions, action, "observation_ref", action.ObservationRef, observations)
	switch {
	case !ok:
	case seen.EpisodeID != action.EpisodeID:
		actions.reject(action, "an action rests on an observation of its own episode, %s, but %s is of %s",
			action.EpisodeID, seen, seen.EpisodeID)
	case seen.StepIndex >= action.StepIndex:
		actions.reject(action, "an action rests on an earlier observation, but it is step %d and %s is step %d",
			action.StepIndex, seen, seen.StepIndex)
	case !seen.shows(action.AffordanceRef):
		actions.reject(action, "an action uses what was on the screen, but %s did not show its affordance %s",
			seen, action.AffordanceRef)
	}
}
