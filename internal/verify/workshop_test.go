package verify_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/verify"
)

// workshop is a folder with a plan's files, and a run in run/ that a test may forge.
type workshop struct {
	*testing.T
	dir string
}

// newWorkshop takes each file's name, and then its content.
func newWorkshop(t *testing.T, files ...string) workshop {
	w := workshop{t, t.TempDir()}
	for file := range slices.Chunk(files, 2) {
		w.write(file[0], file[1])
	}
	return w
}

func (w workshop) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workshop) path(name string) string { return filepath.Join(w.dir, name) }

func (w workshop) read(name string) string {
	data, err := os.ReadFile(w.path(name))
	w.must(err)
	return string(data)
}

func (w workshop) write(name, content string) {
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	w.must(os.WriteFile(w.path(name), []byte(content), 0o700))
}

// cuaplan gives what a command printed on stdout, whatever its exit status.
func (w workshop) cuaplan(args ...string) string {
	var stderr bytes.Buffer
	command := exec.Command("cuaplan", args...)
	command.Dir, command.Stderr = w.dir, &stderr
	out, _ := command.Output()
	if command.ProcessState.ExitCode() > 1 {
		w.Fatalf("cuaplan %q: %s", args, &stderr)
	}
	return string(out)
}

// run makes or resumes the run, which must verify.
func (w workshop) run(args ...string) verify.Verification {
	w.Helper()
	w.cuaplan(append([]string{"run", "--out", "run"}, args...)...)
	return w.honest("run")
}

func (w workshop) verify(dir string) (found verify.Verification) {
	w.must(json.Unmarshal([]byte(w.cuaplan("verify", dir, "--format", "json")), &found))
	return found
}

func (w workshop) honest(dir string) verify.Verification {
	w.Helper()
	found := w.verify(dir)
	if !found.Verified {
		w.Fatalf("the honest run does not verify: %q", found.Problems)
	}
	return found
}

// forge edits a copy of the run, redoes run.json and the sums, and verifies that.
func (w workshop) forge(t *testing.T, edit func(workshop)) verify.Verification {
	f := workshop{t, t.TempDir()}
	f.must(os.CopyFS(f.dir, os.DirFS(w.path("run"))))
	edit(f)
	log, err := runlog.Read(f.dir)
	f.must(err)
	f.must(record.WriteJSON(f.path(runlog.RunFile), log.Run()))
	_, err = record.Seal(f.dir)
	f.must(err)
	return f.verify(".")
}

// forgery is an edit that verify must refuse with words that hold want.
type forgery struct {
	want string
	edit func(workshop)
}

func (w workshop) refuses(forgeries map[string]forgery) {
	for name, forgery := range forgeries {
		w.Run(name, func(t *testing.T) {
			found := w.forge(t, forgery.edit)
			got := strings.Join(found.Problems, "\n")
			if found.Verified || !strings.Contains(got, forgery.want) || strings.Contains(got, secret) {
				t.Errorf("verified: %v, with %q; want %q", found.Verified, got, forgery.want)
			}
		})
	}
}

// journal edits each entry of the runner's journal, and drops those for which edit gives false.
func (w workshop) journal(edit func(*runlog.Entry) bool) {
	var kept []runlog.Entry
	for entry, err := range record.Entries[runlog.Entry](w.path(runlog.JournalFile)) {
		if w.must(err); edit(&entry) {
			kept = append(kept, entry)
		}
	}
	w.write(runlog.JournalFile, "")
	w.append(kept...)
}

func (w workshop) append(entries ...runlog.Entry) {
	journal, err := record.OpenJournal[runlog.Entry](w.path(runlog.JournalFile))
	w.must(err)
	w.must(journal.Note(entries...))
	w.must(journal.Close())
}

// ended edits how the stage in a folder ended.
func (w workshop) ended(dir string, edit func(*runlog.Result)) {
	w.journal(func(e *runlog.Entry) bool {
		if e.Ended != nil && e.Ended.Dir == dir {
			edit(e.Ended)
		}
		return true
	})
}

// replace edits a file, or each JSON and YAML file under a folder, as sed would.
func (w workshop) replace(under string, oldNew ...string) {
	changed := false
	w.must(fs.WalkDir(os.DirFS(w.dir), under, func(name string, _ fs.DirEntry, err error) error {
		if strings.Contains(name, ".json") || strings.HasSuffix(name, ".yaml") {
			before := w.read(name)
			after := strings.NewReplacer(oldNew...).Replace(before)
			changed = changed || after != before
			w.write(name, after)
		}
		return err
	}))
	if !changed {
		w.Fatalf("%s has no %q", under, oldNew[0])
	}
}

func (w workshop) swap(one, other string) {
	w.must(os.Rename(w.path(one), w.path("aside")))
	w.must(os.Rename(w.path(other), w.path(one)))
	w.must(os.Rename(w.path("aside"), w.path(other)))
}
