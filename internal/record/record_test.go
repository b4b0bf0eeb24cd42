package record_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/record"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error that says %q", err, want)
	}
}

func TestAJournalDropsOnlyATornLastLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal.jsonl")
	read := func() (numbers []int) {
		for number, err := range record.Entries[int](path) {
			must(t, err)
			numbers = append(numbers, number)
		}
		return numbers
	}
	must(t, os.WriteFile(path, []byte("1\n2\n3"), 0o600))
	if got := read(); !slices.Equal(got, []int{1, 2}) {
		t.Errorf("read %v", got)
	}
	journal, err := record.OpenJournal[int](path)
	must(t, err)
	must(t, errors.Join(journal.Note(4), journal.Append(5), journal.Close()))
	if got := read(); !slices.Equal(got, []int{1, 2, 4, 5}) {
		t.Errorf("after appending, read %v", got)
	}
	if _, unwritten := errors.AsType[*record.WriteError](journal.Append(6)); !unwritten {
		t.Error("a write that failed is not a WriteError")
	}
}

func sealed(t *testing.T) string {
	dir := t.TempDir()
	must(t, record.WriteFiles(filepath.Join(dir, "a b/é"), map[string][]byte{"one": []byte("1"), "two": []byte("2")}))
	_, err := record.Seal(dir)
	must(t, err)
	return dir
}

func TestSha256sumReadsTheSums(t *testing.T) {
	check := exec.Command("shasum", "-a", "256", "-c", record.SumsFile)
	if check.Dir = sealed(t); errors.Is(check.Err, exec.ErrNotFound) {
		t.Skip("shasum is not installed")
	}
	if output, err := check.CombinedOutput(); err != nil || !strings.Contains(string(output), "a b/é/two: OK") {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestEveryChangeBreaksTheSeal(t *testing.T) {
	for want, change := range map[string]func(one string) error{
		"one changed":                 func(one string) error { return os.WriteFile(one, []byte("2"), 0o600) },
		"one is listed in SHA256SUMS": os.Remove,
		"one.new is not listed":       func(one string) error { return os.WriteFile(one+".new", nil, 0o600) },
		"is not a regular file":       func(one string) error { return os.Symlink(one, one+".link") },
	} {
		dir := sealed(t)
		_, _, err := record.CheckSeal(dir)
		must(t, errors.Join(err, change(filepath.Join(dir, "a b/é/one"))))
		_, _, err = record.CheckSeal(dir)
		says(t, err, want)
	}
}

func TestReadSaysWhatIsWrong(t *testing.T) {
	type counted struct {
		record.Header
		Count int `json:"count"`
	}
	good, err := record.Encode(counted{record.NewHeader(false), 3})
	must(t, err)
	read := func(old, changed string) (counted, error) {
		path := filepath.Join(t.TempDir(), "record.json")
		must(t, os.WriteFile(path, []byte(strings.Replace(string(good), old, changed, 1)), 0o600))
		return record.Read[counted](path)
	}
	if value, err := read("{", "\ufeff{\r"); err != nil || value.Count != 3 {
		t.Errorf("with a byte order mark: %+v, %v", value, err)
	}
	for want, edit := range map[string][2]string{
		"its count has a value of the wrong kind": {": 3", `: "3"`},
		"ends too early":          {"}", ""},
		"its schema_version is 3": {": 2", ": 3"},
		"its claim is not null":   {"null", `"passed"`},
		"training_use label":      {"EXCLUDED", "ALLOWED"},
	} {
		_, err := read(edit[0], edit[1])
		says(t, err, want)
	}
	_, err = record.Read[counted](t.TempDir())
	says(t, err, "not a regular file")
}

func TestStreamedAndEncodedRecordsAreTheSameBytes(t *testing.T) {
	path, value := filepath.Join(t.TempDir(), "record.json"), map[string][]string{"b": slices.Repeat([]string{"<é\xff>"}, 9999), "a": nil}
	must(t, record.WriteJSON(path, value))
	written, _ := os.ReadFile(path)
	if encoded, err := record.Encode(value); err != nil || string(encoded) != string(written) {
		t.Errorf("they differ: %v", err)
	}
	if !record.IsStored(path, value) || record.IsStored(path, value["b"]) {
		t.Error("IsStored does not tell the value from another")
	}
}

func TestPipesAndHugeFilesAreRefusedUnread(t *testing.T) {
	pipe, huge := filepath.Join(t.TempDir(), record.SumsFile), filepath.Join(t.TempDir(), record.SumsFile)
	must(t, errors.Join(syscall.Mkfifo(pipe, 0o600), os.WriteFile(huge, nil, 0o600), os.Truncate(huge, 1000<<20)))
	for path, want := range map[string][2]string{
		pipe: {"not a regular file", "not a regular file"},
		huge: {"a line is longer than the limit of 64 MiB", "line 1 of SHA256SUMS"},
	} {
		var err error
		for _, err = range record.Entries[int](path) {
			break
		}
		says(t, err, want[0])
		_, err = record.OpenLines(path)
		says(t, err, want[0])
		_, _, err = record.CheckSeal(filepath.Dir(path))
		says(t, err, want[1])
	}
}

func TestAnEntryHasALimitOnItsValues(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal.jsonl")
	list := "[" + strings.Repeat("{},", 500_000) + "{}]"
	must(t, os.WriteFile(path, []byte(`{"Text":`+list+`,"Rows":[{}]}`+"\n"+`{"Rows":`+list+"}\n"), 0o600))
	type entry struct {
		Text jsontext.Value
		Rows []struct{}
	}
	var last error
	for read, err := range record.Entries[entry](path) {
		if last = err; err == nil && (string(read.Text) != list || len(read.Rows) != 1) {
			t.Error("a large entry within the limit was misread")
		}
	}
	says(t, last, "journal.jsonl:2: it holds more than the limit of 500000 values")
}
