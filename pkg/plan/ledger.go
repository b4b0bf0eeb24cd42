package plan

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/cuaplan/cuaplan/internal/record"
)

// journalFile is the runner's write-ahead record. run.json is derived from it.
const journalFile = "journal.jsonl"

// entry is a line of the journal, with one of its pointers set.
type entry struct {
	Opened *opening `json:"opened,omitzero"`
	// Group and Attempt say where what follows belongs; both are empty outside groups.
	Group   string `json:"group,omitempty"`
	Attempt string `json:"attempt,omitempty"`

	Outlined *Result `json:"outlined,omitzero"`
	Planned  *Job    `json:"planned,omitzero"`
	Mock     *bool   `json:"mock_endpoint,omitzero"`
	Began    *began  `json:"began,omitzero"`
	Started  *Result `json:"started,omitzero"`
	Ended    *Result `json:"ended,omitzero"`

	Closed *time.Time `json:"closed,omitzero"`
}

// opening starts a run, and each resumption of it.
type opening struct {
	record.Header
	Name        string    `json:"name"`
	Mode        Mode      `json:"mode"`
	Fingerprint string    `json:"fingerprint"`
	PlanDigest  string    `json:"plan_sha256"`
	Shard       Shard     `json:"shard"`
	Time        time.Time `json:"time"`
	// EarlierSeal is the seal that a resumption broke.
	EarlierSeal string `json:"earlier_seal,omitempty"`
}

// began starts an attempt.
type began struct {
	Job  string `json:"job"`
	Slot string `json:"slot,omitempty"`
}

// track is the results of the plan's own stages, or of one attempt's.
type track struct {
	began
	group, dir string
	results    []Result
}

// last returns the newest result of a stage.
func (t *track) last(id string) (Result, bool) {
	for _, result := range slices.Backward(t.results) {
		if result.ID == id {
			return result, true
		}
	}
	return Result{}, false
}

// ledger is the state that a journal's entries add up to. A run keeps it as it goes, and a resumption or a check replays it.
type ledger struct {
	journal *record.Journal[entry]

	mu       sync.Mutex
	openings []opening
	closed   time.Time
	mock     *bool
	// outlines and jobs are by group id; the plan's own outline is under "".
	outlines map[string][]Result
	jobs     map[string][]Job
	// tracks is by attempt folder, with the plan's own under "".
	tracks map[string]*track
	// attempts is by group, in the order in which they began.
	attempts map[string][]*track
	// unfinished maps the folder of each stage that started and did not end to its track.
	unfinished map[string]*track
	// latest maps each slot's name to the last attempt on it, in any group.
	latest map[string]*track
	// startedAt orders the plan's own steps by when each, or a stage of its jobs, last started. It counts from 1.
	startedAt map[string]int
	starts    int
}

func newLedger() *ledger {
	return &ledger{
		outlines: map[string][]Result{}, jobs: map[string][]Job{},
		tracks: map[string]*track{"": {}}, attempts: map[string][]*track{}, unfinished: map[string]*track{},
		latest: map[string]*track{}, startedAt: map[string]int{},
	}
}

func readLedger(dir string) (*ledger, error) {
	l := newLedger()
	for e, err := range record.Entries[entry](filepath.Join(dir, journalFile)) {
		if err == nil && e.Opened != nil {
			err = e.Opened.Check()
		}
		if err == nil {
			err = l.apply(e)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the run's journal: %w", err)
		}
	}
	return l, nil
}

// add records entries. They count even if the write fails, so that resets can go on.
func (l *ledger) add(write func(...entry) error, entries ...entry) error {
	var errs []error
	for _, e := range entries {
		errs = append(errs, l.apply(e))
	}
	return errors.Join(append(errs, write(entries...))...)
}

func (l *ledger) apply(e entry) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.tracks[e.Attempt]
	switch {
	case e.Opened != nil:
		l.openings = append(l.openings, *e.Opened)
	case e.Outlined != nil:
		l.outlines[e.Group] = append(l.outlines[e.Group], *e.Outlined)
	case e.Planned != nil:
		l.jobs[e.Group] = append(l.jobs[e.Group], *e.Planned)
	case e.Mock != nil:
		l.mock = e.Mock
	case e.Closed != nil:
		l.closed = *e.Closed
	case e.Began != nil && t == nil && filepath.IsLocal(e.Attempt):
		t = &track{began: *e.Began, group: e.Group, dir: e.Attempt}
		l.tracks[e.Attempt], l.latest[t.Slot], l.attempts[e.Group] = t, t, append(l.attempts[e.Group], t)
	case e.Started != nil && t != nil && filepath.IsLocal(e.Started.Dir):
		result := *e.Started
		result.Status, result.CutOff, result.Message = Error, true, "cut off by a crash or a failed write"
		t.results, l.unfinished[result.Dir] = append(t.results, result), t
		l.starts++
		l.startedAt[cmp.Or(t.group, result.ID)] = l.starts
	case e.Ended != nil && t != nil && e.Ended.Dir == "":
		t.results = append(t.results, *e.Ended)
	case e.Ended != nil && t != nil && l.unfinished[e.Ended.Dir] == t:
		t.results[slices.IndexFunc(t.results, func(r Result) bool { return r.Dir == e.Ended.Dir })] = *e.Ended
		delete(l.unfinished, e.Ended.Dir)
	default:
		return errors.New("an entry does not follow from those before it")
	}
	return nil
}

func (l *ledger) track(dir string) *track {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tracks[dir]
}

func (l *ledger) lastOn(slotName string) *track {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.latest[slotName]
}

func (l *ledger) isMock() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.openings[0].Mode != Real || l.mock != nil && *l.mock
}

func (l *ledger) useEndpoint(mock bool) error {
	l.mu.Lock()
	earlier := l.mock
	l.mu.Unlock()
	if earlier == nil {
		return l.add(l.journal.Append, entry{Mock: &mock})
	} else if *earlier != mock {
		return errors.New("this run has used both the mock and a real endpoint, and their results must not mix; point every AWS endpoint at the same place, or start a new run")
	}
	return nil
}

// planFile names the copy of the plan with that digest. One that a resumption changed is kept beside the first.
func (l *ledger) planFile(digest string) string {
	if len(l.openings) == 0 || l.openings[0].PlanDigest == digest {
		return CopyFile
	}
	return fmt.Sprintf("plan.%.8s.yaml", digest)
}
