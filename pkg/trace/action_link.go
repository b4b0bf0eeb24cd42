package trace

// actionLink is how an action and its one row in another table name each other.
type actionLink[R Row] struct {
	table   *Table[R]
	actions *Table[*Action]
	// field is the action's field that names the row, and ref gives its value.
	field phrase
	ref   func(*Action) string
	// missingCode is for an action without its row.
	missingCode string
}

// actionOf gives the action that row names, if that action names row in turn. Otherwise it rejects row.
// Ids are unique, so no action can have two such rows.
func (l actionLink[R]) actionOf(row R, actionID, episodeID string) (*Action, bool) {
	action, ok := follow(l.table, row, "action_id", actionID, l.actions)
	switch _, id := row.identity(); {
	case !ok:
	case l.ref(action) != id:
		l.table.reject(row, "an action and its rows name each other, but it names %s, whose %s is %s",
			action, l.field, l.ref(action))
	case episodeID != "" && episodeID != action.EpisodeID:
		l.table.reject(row, "it is of episode %s, but %s is of %s", episodeID, action, action.EpisodeID)
	default:
		return action, true
	}
	return nil, false
}

// reportMissing records why an action has no accepted row.
func (l actionLink[R]) reportMissing(action *Action) {
	findings := &l.table.Findings
	switch row, ok := l.table.find(l.ref(action)); {
	case !ok && l.table.unnamed != nil:
		findings.consequence(action, l.missingCode, l.table.unnamed)
	case !ok:
		findings.onRow(action, l.missingCode, "it needs a row of its own, but its %s %s names none",
			l.field, l.ref(action))
	case row.where().rejected:
		findings.consequence(action, l.missingCode, row)
	default:
		findings.onRow(action, l.missingCode,
			"it needs a row of its own, but its %s names %s, which is another action's", l.field, row)
	}
}
