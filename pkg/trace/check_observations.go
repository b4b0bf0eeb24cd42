package trace

import "slices"

// checkObservations requires that each observation belongs to an episode, and that each episode has one.
func checkObservations(observations *Table[*Observation], episodes *Table[*Episode]) {
	observed := make([]bool, len(episodes.rows))
	for observation := range observations.Accepted {
		if episode, ok := follow(observations, observation, "episode_id", observation.EpisodeID, episodes); ok {
			observed[episode.index] = true
			slices.Sort(observation.AffordanceRefs) // so that shows can search it
		}
	}
	coverEpisodes(observations, codeObservationCoverage, "an observation", episodes,
		func(e *Episode) bool { return observed[e.index] },
		func(o *Observation) string { return o.EpisodeID })
}

// shows says whether an affordance was on the screen. It needs the list that checkObservations has sorted.
func (o *Observation) shows(affordance string) bool {
	_, found := slices.BinarySearch(o.AffordanceRefs, affordance)
	return found
}
