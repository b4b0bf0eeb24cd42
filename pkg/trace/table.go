package trace

import (
	"hash/maphash"
	"reflect"
	"slices"
	"sync/atomic"
)

// Row is a pointer to a row of any table, such as *Action.
type Row interface {
	identity() (*tableKind, string)
	where() *place
}

// IDOf gives a row's own id, such as an action's action_id.
func IDOf(row Row) string {
	_, id := row.identity()
	return id
}

// place is what the reader and the checks know about a row beyond its fields.
type place struct {
	line     int32
	index    int32 // in its table, so that a check can keep what it joined in a slice
	rejected bool
}

func (p *place) where() *place { return p }

// tableKind says where a table is kept and how findings name its rows.
type tableKind struct{ file, key, subject, code string }

var (
	episodeTable     = &tableKind{EpisodesFile, "episodes", "episode", codeEpisode}
	observationTable = &tableKind{ObservationsFile, "observations", "observation", codeObservation}
	actionTable      = &tableKind{ActionsFile, "actions", "action", codeAction}
	verdictTable     = &tableKind{VerdictsFile, "authority_verdicts", "authority_verdict", codeVerdict}
	transitionTable  = &tableKind{TransitionsFile, "state_transitions", "state_transition", codeTransition}
	recoveryTable    = &tableKind{RecoveriesFile, "recovery_receipts", "recovery_receipt", codeRecovery}
	replayTable      = &tableKind{ReplaysFile, "cold_replay", "cold_replay", codeReplay}
	outcomeTable     = &tableKind{OutcomesFile, "task_outcomes", "task_outcome", codeOutcome}
)

func (r *Episode) identity() (*tableKind, string)     { return episodeTable, r.ID }
func (r *Observation) identity() (*tableKind, string) { return observationTable, r.ID }
func (r *Action) identity() (*tableKind, string)      { return actionTable, r.ID }
func (r *Verdict) identity() (*tableKind, string)     { return verdictTable, r.ID }
func (r *Transition) identity() (*tableKind, string)  { return transitionTable, r.ID }
func (r *Recovery) identity() (*tableKind, string)    { return recoveryTable, r.ID }
func (r *Replay) identity() (*tableKind, string)      { return replayTable, r.ID }
func (r *Outcome) identity() (*tableKind, string)     { return outcomeTable, r.ID }

// Table holds the rows of one file and what their check found.
type Table[R Row] struct {
	Findings Findings
	rows     []R
	// unnamed is a row without an id, if there is one. A ref that names no row may have meant it.
	unnamed Row
	// claims has the rows that say their action succeeded, in the order of the rows.
	claims []successClaim

	// origin is the file that the rows were read from.
	origin fileOrigin

	seed      maphash.Seed
	slots     []slot
	lastFound atomic.Int32
}

// Accepted yields the rows that nothing has rejected, in the file's order. They must not be changed.
func (t *Table[R]) Accepted(yield func(R) bool) {
	for _, row := range t.rows {
		if !row.where().rejected && !yield(row) {
			return
		}
	}
}

// reject records a finding under the table's own code, and keeps the row from the checks that follow.
func (t *Table[R]) reject(row R, format string, args ...any) {
	table, _ := row.identity()
	row.where().rejected = true
	t.Findings.onRow(row, table.code, format, args...)
}

// rejectAfter rejects a row that rests on one which did not pass.
func (t *Table[R]) rejectAfter(row R, cause Row) {
	table, _ := row.identity()
	row.where().rejected = true
	t.Findings.consequence(row, table.code, cause)
}

// follow gives the accepted row of target that a field of row names. If there is none, it rejects row.
func follow[R, T Row](t *Table[R], row R, field phrase, id string, target *Table[T]) (T, bool) {
	named, ok := target.find(id)
	switch {
	case !ok && target.unnamed != nil:
		t.rejectAfter(row, target.unnamed)
	case !ok:
		t.reject(row, "its %s %s names no row", field, id)
	case named.where().rejected:
		t.rejectAfter(row, named)
	default:
		return named, true
	}
	return named, false
}

// Blank gives an empty row.
func Blank[R Row]() R { return reflect.New(reflect.TypeFor[R]().Elem()).Interface().(R) }

// TableName gives the name of the list that holds such rows in their file.
func TableName[R Row]() string {
	table, _ := Blank[R]().identity()
	return table.key
}

// source tells the reader to fill the table from its file.
func (t *Table[R]) source() *source {
	table, _ := Blank[R]().identity()
	return &source{
		name: table.file, code: table.code, findings: &t.Findings,
		tables: map[string]rowSink{table.key: t}, requiredList: table.key,
	}
}

// rowSink is a Table as the reader sees it.
type rowSink interface {
	rowType() reflect.Type
	add(row Row, claim *name)
	finish(origin fileOrigin)
}

func (t *Table[R]) rowType() reflect.Type { return reflect.TypeFor[R]().Elem() }

// finish is called once the file has been read.
func (t *Table[R]) finish(origin fileOrigin) {
	t.origin = origin
	t.index()
}

// add appends a row. If one of its fields says that its action succeeded, claim is that field's name.
func (t *Table[R]) add(row Row, claim *name) {
	row.where().index = int32(len(t.rows))
	if claim != nil {
		t.claims = append(t.claims, successClaim{row.where().index, claim.text})
	}
	if len(t.rows) == cap(t.rows) {
		t.rows = slices.Grow(t.rows, len(t.rows)) // doubling leaves far less garbage than append's smaller steps
	}
	t.rows = append(t.rows, row.(R))
}
