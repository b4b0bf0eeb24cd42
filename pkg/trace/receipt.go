package trace

// receipt is the tie between an action and its one row in another table.
type receipt[R Row] struct {
	table    *Table[R]
	actions  *Table[*Action]
	field    phrase // of the action, which names the row
	named    func(*Action) string
	coverage string // the code for an action without its row
}

// owner gives the action that row names, if that action names row in turn. Otherwise it rejects row.
// Ids are unique, so no action can have two such rows.
func (r receipt[R]) owner(row R, actionID, episodeID string) (*Action, bool) {
	action, ok := follow(r.table, row, "action_id", actionID, r.actions)
	switch _, id := row.identity(); {
	case !ok:
	case r.named(action) != id:
		r.table.reject(row, "an action and its rows name each other, but it names %s, whose %s is %s", action, r.field, r.named(action))
	case episodeID != "" && episodeID != action.EpisodeID:
		r.table.reject(row, "it is of episode %s, but %s is of %s", episodeID, action, action.EpisodeID)
	default:
		return action, true
	}
	return nil, false
}

// missing records why an action has no accepted row.
func (r receipt[R]) missing(action *Action) {
	switch row, ok := r.table.find(r.named(action)); {
	case !ok && r.table.unnamed != nil:
		r.table.Findings.after(action, r.coverage, r.table.unnamed)
	case !ok:
		r.table.Findings.onRow(action, r.coverage, "it needs a row of its own, but its %s %s names none", r.field, r.named(action))
	case row.where().rejected:
		r.table.Findings.after(action, r.coverage, row)
	default:
		r.table.Findings.onRow(action, r.coverage, "it needs a row of its own, but its %s names %s, which is another action's", r.field, row)
	}
}
