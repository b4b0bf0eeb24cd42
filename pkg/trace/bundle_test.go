package trace_test

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

const fixtures = "../../fixtures/bundles"

type object = map[string]any

// absent removes a field when it is given as the field's value.
type absent struct{}

// tables names the list and the id field of each table's file.
var tables = map[string][2]string{
	trace.EpisodesFile:     {"episodes", "episode_id"},
	trace.ObservationsFile: {"observations", "observation_id"},
	trace.ActionsFile:      {"actions", "action_id"},
	trace.VerdictsFile:     {"authority_verdicts", "verdict_id"},
	trace.TransitionsFile:  {"state_transitions", "transition_id"},
	trace.RecoveriesFile:   {"recovery_receipts", "recovery_id"},
	trace.ReplaysFile:      {"cold_replay", "replay_id"},
	trace.OutcomesFile:     {"task_outcomes", "outcome_id"},
}

// tester is a test or a property.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// draft is a bundle's files, to be edited. A row is addressed by its id, whichever table has it.
type draft struct {
	t     tester
	files map[string][]byte
}

func (d *draft) must(err error) {
	if d.t.Helper(); err != nil {
		d.t.Fatalf("%v", err)
	}
}

func fixture(t tester, name string) *draft {
	d, root := &draft{t, map[string][]byte{}}, os.DirFS(filepath.Join(fixtures, name))
	d.must(fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			d.files[path], err = fs.ReadFile(root, path)
		}
		return err
	}))
	return d
}

func (d *draft) document(file string) (document object) {
	d.must(json.Unmarshal(d.files[file], &document))
	return document
}

func (d *draft) edit(file string, change func(object)) {
	document := d.document(file)
	change(document)
	var err error
	d.files[file], err = record.Encode(document)
	d.must(err)
}

// editRow replaces a row with those that change returns.
func (d *draft) editRow(id string, change func(object) []any) *draft {
	for file, table := range tables {
		if d.files[file] == nil {
			continue
		}
		rows := d.document(file)[table[0]].([]any)
		if i := slices.IndexFunc(rows, func(row any) bool { return row.(object)[table[1]] == id }); i >= 0 {
			d.edit(file, func(document object) {
				document[table[0]] = slices.Replace(rows, i, i+1, change(rows[i].(object))...)
			})
			return d
		}
	}
	d.t.Fatalf("no row has the id %s", id)
	return nil
}

func with(row object, pairs ...any) object {
	for pair := range slices.Chunk(pairs, 2) {
		if row[pair[0].(string)] = pair[1]; pair[1] == (absent{}) {
			delete(row, pair[0].(string))
		}
	}
	return row
}

func (d *draft) set(id string, pairs ...any) *draft {
	return d.editRow(id, func(row object) []any { return []any{with(row, pairs...)} })
}

func (d *draft) clone(id string, pairs ...any) {
	d.editRow(id, func(row object) []any { return []any{row, with(maps.Clone(row), pairs...)} })
}

func (d *draft) drop(id string) { d.editRow(id, func(object) []any { return nil }) }

func (d *draft) top(file string, pairs ...any) *draft {
	d.edit(file, func(document object) { with(document, pairs...) })
	return d
}

func (d *draft) put(file, text string) *draft {
	d.files[file] = []byte(text)
	return d
}

func (d *draft) remove(file string) *draft {
	delete(d.files, file)
	return d
}

func (d *draft) replace(file, old, text string) {
	if !strings.Contains(string(d.files[file]), old) {
		d.t.Fatalf("%s has no %s", file, old)
	}
	d.put(file, strings.Replace(string(d.files[file]), old, text, 1))
}

func (d *draft) save(dir string) string {
	for name, data := range d.files {
		d.must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		d.must(os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

func (d *draft) validate() trace.Record {
	dir, err := os.MkdirTemp("", "bundle")
	d.must(err)
	defer os.RemoveAll(dir)
	return validate(d.t, d.save(dir))
}

func validate(t tester, dir string) trace.Record {
	r, err := trace.Validate(context.Background(), dir)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return r
}

func encoded(t tester, r trace.Record) string {
	data, err := record.Encode(r)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(data)
}

func wantPass(t tester, r trace.Record) {
	if t.Helper(); r.Status != trace.Pass || r.FindingCount != 0 {
		t.Fatalf("got %s with %+v, want a pass", r.Status, r.Findings)
	}
}

// wantFirst requires that the first finding is a cause, whose place and text hold every one of parts.
func wantFirst(t tester, r trace.Record, parts ...string) {
	if t.Helper(); r.Status != trace.Blocked || len(r.Findings) == 0 {
		t.Fatalf("got %s with %d findings, want %q", r.Status, len(r.Findings), parts)
	}
	first := r.Findings[0]
	for _, part := range parts {
		if got := first.Place() + ": " + first.Text(); !strings.Contains(got, part) || first.Consequence {
			t.Fatalf("the first finding is %s (consequence: %t), want a cause with %q", got, first.Consequence, part)
		}
	}
}
