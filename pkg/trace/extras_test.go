package trace_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/pkg/trace"
)

func (d *draft) load(t *testing.T) (bundle *trace.Bundle, dir string) {
	dir = d.save(t.TempDir())
	bundle, err := trace.Load(t.Context(), dir)
	d.must(err)
	return bundle, dir
}

func TestExtrasAreEachRowsOwn(t *testing.T) {
	d := fixture(t, "holds").set("hold.1", "ms", 1, "body_redacted", false) // a rejected row still has its place
	d.replace(trace.ActionsFile, `"action_id": "weed.2"`,
		`"version": 3.10, "\u0061ction_id": "weed.2", "a\"b": {"step_index":[null]}`)
	d.replace(trace.ActionsFile, `{`, "\ufeff"+`{"about": {"actions": [{"ms": 2}]}, "name": "actions",`)
	bundle, _ := d.load(t)
	extras, err := bundle.Actions().Extras(t.Context())
	d.must(err)
	got := map[string]string{}
	for action := range bundle.Actions().Accepted {
		got[action.ID] = string(extras.Of(action))
	}
	want := map[string]string{"weed.1": "{}", "weed.2": `{"version":3.10,"a\"b":{"step_index":[null]}}`, "weed.3": "{}"}
	if !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestExtrasAreOnlyOfWhatWasValidated(t *testing.T) {
	for name, text := range map[string]string{"edited": `{"actions": [{"ms": 2}]}`, "cut off": `{"act`, "empty": ""} {
		d := fixture(t, "holds").set("hold.1", "ms", 1)
		bundle, dir := d.load(t)
		d.must(os.WriteFile(filepath.Join(dir, trace.ActionsFile), []byte(text), 0o600))
		if _, err := bundle.Actions().Extras(t.Context()); err == nil || !strings.Contains(err.Error(), "has changed") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestExtrasOfAnAbsentTable(t *testing.T) {
	bundle, _ := fixture(t, "library").load(t)
	if _, err := bundle.Outcomes().Extras(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestExtrasPastTheMemoryLimit(t *testing.T) {
	trace.LimitKeptBytes(t, 1<<20)
	long := strings.Repeat("x", 2<<20)
	bundle, _ := fixture(t, "holds").set("hold.1", "log", long).set("weed.1", "log", long).load(t)
	wantPass(t, bundle.Record(&trace.Findings{}))
	if _, err := bundle.Actions().Extras(t.Context()); err == nil || !strings.Contains(err.Error(), "of memory") {
		t.Errorf("got %v", err)
	}
}
