package trace

// checkEpisodes requires an episode, since an empty bundle would pass every other check.
func checkEpisodes(episodes *Table[*Episode]) {
	if len(episodes.rows) == 0 {
		episodes.Findings.onFile(EpisodesFile, 1, codeEpisode, "a bundle needs at least one episode")
	}
}

// coverEpisodes records a finding for each accepted episode that has no accepted row in t.
func coverEpisodes[R Row](
	t *Table[R], code string, needed phrase, episodes *Table[*Episode],
	covered func(*Episode) bool, episodeOf func(R) string,
) {
	rejected := map[string]R{}
	for _, row := range t.rows {
		if row.where().rejected {
			rejected[episodeOf(row)] = row
		}
	}
	for episode := range episodes.Accepted {
		if covered(episode) {
			continue
		}
		if row, ok := rejected[episode.ID]; ok {
			t.Findings.consequence(episode, code, row)
		} else {
			t.Findings.onRow(episode, code, "each episode has %s, but no row names this one", needed)
		}
	}
}
