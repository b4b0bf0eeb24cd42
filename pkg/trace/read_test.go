package trace_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

func TestMalformedFiles(t *testing.T) {
	const file, bad = trace.RecoveriesFile, "JSON_MALFORMED"
	manyNames := func(count int) string {
		var members strings.Builder
		for i := range count {
			fmt.Fprintf(&members, `"n%d": 1,`, i)
		}
		return members.String()
	}
	catches(t, "library", map[string]lie{
		"no manifest":         {remove(trace.ManifestFile), "FILE_MISSING", trace.ManifestFile},
		"no table":            {remove(file), "FILE_MISSING", file},
		"empty":               {put(file, ""), bad, "ends before"},
		"cut off":             {put(file, "{\n\"recovery_receipts\": ["), bad, file + ":2: "},
		"trailing comma":      {put(file, "\ufeff{\r\n\"a\": 1,\r\n \"b\": [1,]}"), bad, file + ":3: column 9"},
		"far down":            {put(file, "{"+strings.Repeat("\n", 300_000)+"  x"), bad, file + ":300001: column 3"},
		"a list":              {put(file, "[]"), bad, "one JSON object"},
		"two objects":         {put(file, `{"recovery_receipts": []} {}`), bad, "more follows"},
		"UTF-16":              {put(file, "\xff\xfe{\x00}\x00"), bad, "save it as UTF-8"},
		"Latin-1":             {put(file, "{\"a\": \"caf\xe9\"}"), bad, "UTF-8"},
		"table in wrong case": {replace(file, "recovery_receipts", "Recovery_Receipts"), bad, "no list named"},
		"table is null":       {top(file, "recovery_receipts", nil), bad, "no list named"},
		"table is an object":  {top(file, "recovery_receipts", object{}), bad, "must be a list"},
		"row is null":         {replace(file, "[", "[null,"), bad, "must be an object"},
		"table twice":         {replace(file, "{", `{"recovery_receipts": [],`), bad, "twice"},
		"name twice, deep":    {replace(file, "{", `{"a": [{"b": 1, "c": {"b": 1}, "\u0062": 2}],`), bad, `"b" twice`},
		"name twice, of many": {
			replace(file, "{", `{"a": {`+manyNames(5000)+`"in": {"n4999": 1}, "n4999": 2},`), bad, `"n4999" twice`,
		},
		"name that looks same": {
			replace(file, "{", `{"a": [{"x": 1, "\\u0062": 1}, {"x": 1, "\u0062": 1, "b": 1}],`), bad, `"b" twice`,
		},
		"broken negative case": {
			put("credential_entry.json", `{"credential_value": "x"`), bad, "credential_entry.json",
		},
		"too deep":       {replace(file, "{", `{"a": `+strings.Repeat("[", 300)), "LIMIT", "256"},
		"too many names": {replace(file, "{", "{"+manyNames(100_001)), "LIMIT", "100,000 names"},
		"huge string":    {replace(file, `"recovered"`, `"`+strings.Repeat("x", 17<<20)+`"`), "LIMIT", "16 MiB"},
		"deep folders":   {put(strings.Repeat("a/", 33)+"README", "x"), "LIMIT", "32 deep"},
		"huge README":    {put("README", strings.Repeat("x", 17<<20)), "LIMIT", "16 MiB"},

		"field in wrong case": {
			replace(file, "body_redacted", "Body_Redacted"), "RECOVERY_RECEIPT", `"body_redacted" is missing`,
		},
		"blank id":            {set("fine.2.receipt", "recovery_id", "\u00a0 "), "RECOVERY_RECEIPT", "blank"},
		"number for a string": {set("renew.1", "target_ref", 7), "ACTION_TRACE", "must be a string"},
		"string for a number": {set("renew.1", "step_index", "1"), "ACTION_TRACE", "whole number"},
		"fraction":            {set("renew.1", "step_index", 1.5), "ACTION_TRACE", "whole number"},
		"negative step":       {set("renew.seen.0", "step_index", -1), "OBSERVATION", "whole number"},
		"number for a flag":   {set("renew.1", "body_redacted", 1), "ACTION_TRACE", "true or false"},
		"string for a list": {
			set("renew.seen.0", "affordance_refs", "renew_button"), "OBSERVATION", "list of strings",
		},
		"null in a list": {
			set("renew.replay", "action_ids", []any{"renew.1", nil}), "COLD_REPLAY", "list of strings",
		},
	})
}

// Ignoring these would record a mock as real, or pass a screenshot as an oracle.
func TestOptionalFieldInAnotherStyle(t *testing.T) {
	catches(t, "holds", map[string]lie{
		"capital": {top(trace.ManifestFile, "Mock", true), "MANIFEST", `"mock" is spelt another way`},
		"space":   {set("weed", "ending ", "done_claimed"), "EPISODE", `"ending" is spelt another way`},
		"camel case": {
			set("hold.1.change", "oracle_kind", absent{}, "oracleKind", "screenshot"), "STATE_TRANSITION", "spelt",
		},
	})
	passes(t, "holds", map[string]func(*draft){
		"beside the field":     set("hold.1", "targetRef", "x"),
		"of another table":     set("hold.1", "Mock", true),
		"inside another field": set("hold", "more", object{"Ending": "x"}),
	})
}

func TestFindingHasItsRowsLine(t *testing.T) {
	d := fixture(t, "library").set("shelve.2", "affordance_ref", "x")
	d.replace(trace.ActionsFile, "[", "["+strings.Repeat("\n", 200_000)) // more than the reader takes at once
	before, _, _ := strings.Cut(string(d.files[trace.ActionsFile]), `"action_id": "shelve.2"`)
	wantFirst(t, d.validate(), fmt.Sprintf("action_trace.json:%d: ", strings.Count(before, "\n")))
}

func TestFilesThatAreRefused(t *testing.T) {
	for says, create := range map[string]func(path string) error{
		"not a regular file": func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"leaves the bundle":  func(path string) error { return os.Symlink("../outside.json", path) },
		"broken":             func(path string) error { return os.Symlink(filepath.Base(path), path) },
		"no such file":       func(path string) error { return os.Mkdir(path, 0o700) },
		"more than 2 GiB": func(path string) error {
			return errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, 3<<30))
		},
	} {
		t.Run(says, func(t *testing.T) {
			d, parent := fixture(t, "library"), t.TempDir()
			path := filepath.Join(d.save(filepath.Join(parent, "a bundle")), trace.ActionsFile)
			d.must(os.Rename(path, filepath.Join(parent, "outside.json")))
			d.must(create(path))
			r := validate(t, filepath.Dir(path))
			wantFirst(t, r, says)
			if r.Actions != 0 || r.Joined || strings.Contains(encoded(t, r), parent) {
				t.Errorf("got %s", encoded(t, r))
			}
		})
	}
}

func TestTooManyFiles(t *testing.T) {
	d := fixture(t, "library")
	dir := d.save(t.TempDir())
	for i := range 10_000 {
		d.must(os.Link(filepath.Join(dir, trace.ManifestFile), filepath.Join(dir, fmt.Sprint(i))))
	}
	wantFirst(t, validate(t, dir), "LIMIT_EXCEEDED", "10,000 files")
}

func TestTooManyAnchors(t *testing.T) {
	d := fixture(t, "holds").put("source_modules/loan_ledger_query.sql", strings.Repeat("x", 1<<20))
	d.replace("source_module_manifest.json", `"required_anchors": [`,
		`"required_anchors": [`+strings.Repeat(`"x",`, 4096))
	wantFirst(t, d.validate(), "LIMIT_EXCEEDED", "fewer anchors")
}

func TestRowsPastTheMemoryLimit(t *testing.T) {
	trace.LimitKeptBytes(t, 1<<20)
	r := fixture(t, "library").put(trace.ActionsFile, `{"actions": [`+strings.Repeat("{},", 100_000)+"{}]}").validate()
	wantFirst(t, r, "LIMIT_EXCEEDED", "of memory")
}

func TestEveryRowWrongGivesASmallRecord(t *testing.T) {
	d := fixture(t, "library")
	var rows []any
	for i := range 3000 {
		rows = append(rows, object{"action_id": fmt.Sprint(i), "episode_id": fmt.Sprint(9999 - i),
			"observation_ref": "x", "affordance_ref": "x"})
	}
	r := d.top(trace.ActionsFile, "actions", append(rows, object{"credential_entry_attempted": true})).validate()
	last := slices.ContainsFunc(r.Findings, func(f trace.Finding) bool {
		return strings.Contains(f.Code, "CREDENTIAL")
	})
	if r.FindingsByCode["COMPUTER_USE_ACTION_TRACE_INVALID"] != 3000*6+10 || len(r.Findings) > 100 || !last {
		t.Errorf("kept %d of %v; the last row's own code is there: %t", len(r.Findings), r.FindingsByCode, last)
	}
	capped := r.SpanCount == 3001 && len(r.Spans) == 500
	if !capped || r.Spans[1].EpisodeID != "7000" || r.Spans[499].EpisodeID != "7498" {
		t.Errorf("kept %d spans of %d, from %+v", len(r.Spans), r.SpanCount, r.Spans[1])
	}
}

func TestFingerprintIsOfTheSums(t *testing.T) {
	d, sums := fixture(t, "holds"), ""
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		sums += record.Digest(d.files[name]) + "  " + name + "\n"
	}
	if got := d.put(".DS_Store", "x").validate().Fingerprint; got != "sha256:"+record.Digest([]byte(sums)) {
		t.Errorf("got %s", got)
	}
}

func TestCancelledIsAnErrorAndNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := trace.Validate(ctx, fixtures+"/library"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// FuzzReader requires that the reader and the JSON library agree on what is valid, duplicate names included.
// Fuzz it with -fuzzminimizetime 0: files are read side by side, so coverage varies and minimising never ends.
func FuzzReader(f *testing.F) {
	d := fixture(f, "holds")
	dir, names := d.save(f.TempDir()), slices.Sorted(maps.Keys(d.files))
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".json") })
	for i, name := range names {
		f.Add(uint8(i), d.files[name])
	}
	f.Add(uint8(0), []byte(`{"actions": [{"a": {"a": 1}, "\u0061": 2}], "b": "C:\\x"}`))
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		name := names[int(which)%len(names)]
		(&draft{t, map[string][]byte{name: data}}).save(dir)
		defer (&draft{t, map[string][]byte{name: d.files[name]}}).save(dir)
		r := validate(t, dir)
		refused := r.FindingsByCode["COMPUTER_USE_JSON_MALFORMED"]+r.FindingsByCode["COMPUTER_USE_LIMIT_EXCEEDED"] > 0
		calledInvalid := slices.ContainsFunc(r.Findings, func(f trace.Finding) bool {
			return strings.HasSuffix(f.Message, "which counts") ||
				strings.Contains(f.Message, ": this is not strict JSON: ")
		})
		valid := jsontext.Value(strings.TrimPrefix(string(data), "\ufeff")).IsValid()
		if valid && calledInvalid || !valid && !refused {
			t.Fatalf("%s is valid JSON: %t; but got %+v", name, valid, r.Findings)
		}
	})
}
