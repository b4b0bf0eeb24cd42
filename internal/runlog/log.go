package runlog

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/cuaplan/cuaplan/internal/record"
)

// Log is the state that a journal's entries add up to. Jobs use it side by side.
type Log struct {
	journal *record.Journal[Entry]

	mu       sync.Mutex
	openings []Opening
	closed   time.Time
	mock     *bool
	// outlines and jobs are by group id; the plan's own outline is under "".
	outlines map[string][]Result
	jobs     map[string][]Job
	// tracks is by attempt folder, with the plan's own under "".
	tracks map[string]*Track
	// attempts is by group, in the order in which they began.
	attempts map[string][]*Track
	resets   map[string][]*Track
	// unfinished maps the folder of each stage that started and did not end to its track.
	unfinished map[string]*Track
	// lastOn maps each slot's name to the last attempt on it, in any group.
	lastOn map[string]*Track
	// lastStart is what LastStart gives, and starts counts the stages that have started.
	lastStart map[string]int
	starts    int
	// openGroup is the group whose jobs have begun since the last opening, until it ends.
	openGroup string
}

// New returns the log of a run that has not begun.
func New() *Log {
	return &Log{
		outlines: map[string][]Result{}, jobs: map[string][]Job{},
		tracks: map[string]*Track{"": {}}, attempts: map[string][]*Track{}, unfinished: map[string]*Track{},
		lastOn: map[string]*Track{}, lastStart: map[string]int{}, resets: map[string][]*Track{},
	}
}

// Read replays the journal of the run in dir.
func Read(dir string) (*Log, error) {
	l, shared := New(), newCompactor()
	for e, err := range record.Entries[Entry](filepath.Join(dir, JournalFile)) {
		if err == nil && e.Opened != nil {
			err = e.Opened.Check()
		}
		if err == nil {
			shared.entry(&e)
			err = l.apply(e)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the run's journal: %w", err)
		}
	}
	return l, nil
}

// OpenJournal lets the log take new entries, which go to the journal in dir.
func (l *Log) OpenJournal(dir string) (err error) {
	l.journal, err = record.OpenJournal[Entry](filepath.Join(dir, JournalFile))
	return err
}

// CloseJournal releases the journal's file.
func (l *Log) CloseJournal() error { return l.journal.Close() }

// Append returns once the entries are on disk.
func (l *Log) Append(entries ...Entry) error { return l.add(l.journal.Append, entries) }

// Note is Append for entries that nothing waits on: they survive the process, and the next Append flushes them.
func (l *Log) Note(entries ...Entry) error { return l.add(l.journal.Note, entries) }

// add applies the entries even if the write fails, so that resets can go on.
func (l *Log) add(write func(...Entry) error, entries []Entry) error {
	var errs []error
	for _, e := range entries {
		errs = append(errs, l.apply(e))
	}
	return errors.Join(append(errs, write(entries...))...)
}

func (l *Log) apply(e Entry) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.tracks[e.Attempt]
	switch {
	case e.Opened != nil:
		l.openings, l.openGroup = append(l.openings, *e.Opened), ""
	case e.Outlined != nil:
		l.outlines[e.Group] = append(l.outlines[e.Group], *e.Outlined)
	case e.Planned != nil:
		l.jobs[e.Group] = append(l.jobs[e.Group], *e.Planned)
	case e.Mock != nil:
		l.mock = e.Mock
	case e.Closed != nil:
		l.closed = *e.Closed
	case e.Began != nil && t == nil && filepath.IsLocal(e.Attempt):
		l.begin(&Track{AttemptStart: *e.Began, Group: e.Group, Dir: e.Attempt})
	case e.Started != nil && t != nil && filepath.IsLocal(e.Started.Dir):
		l.start(t, *e.Started)
	case e.Ended != nil && t != nil && (e.Ended.Dir == "" || l.unfinished[e.Ended.Dir] == t):
		l.end(t, *e.Ended)
	case e.Requeued != nil && t != nil && t.Dir != "" && !t.ResetOnly:
		t.Requeued = *e.Requeued
	default:
		return errors.New("an entry does not follow from those before it")
	}
	l.mark(e)
	return nil
}

func (l *Log) begin(t *Track) {
	l.reserve(t)
	l.tracks[t.Dir], l.openGroup = t, t.Group
	if t.ResetOnly {
		l.resets[t.Group] = append(l.resets[t.Group], t)
	} else {
		l.lastOn[t.Slot], l.attempts[t.Group] = t, append(l.attempts[t.Group], t)
	}
}

// start gives the stage the result that stands if its end never reaches the journal.
func (l *Log) start(t *Track, result Result) {
	result.Status, result.CutOff, result.Message = Error, true, "cut off by a crash or a failed write"
	t.Results, l.unfinished[result.Dir] = append(t.Results, result), t
	l.starts++
	l.lastStart[cmp.Or(t.Group, result.ID)] = l.starts
}

func (l *Log) end(t *Track, result Result) {
	if t.Dir == "" {
		l.openGroup = ""
	}
	if result.Dir == "" {
		t.Results = append(t.Results, result)
		return
	}
	t.Results[t.index(result.Dir)] = result
	delete(l.unfinished, result.Dir)
}

// UseEndpoint records whether a stage found the mock or a real endpoint. It refuses a run that would mix the two.
func (l *Log) UseEndpoint(mock bool) error {
	l.mu.Lock()
	earlier := l.mock
	l.mu.Unlock()
	if earlier == nil {
		return l.Append(Entry{Mock: &mock})
	} else if *earlier != mock {
		return errors.New("this run has used both the mock and a real endpoint, and their results must not mix; " +
			"point every AWS endpoint at the same place, or start a new run")
	}
	return nil
}
