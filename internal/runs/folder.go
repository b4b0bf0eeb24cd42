// Package runs reads run folders. Resume, verify, report and show all start at Open, below.
//
// A folder's jobs and attempts are in jobs.go, and the typed outputs of their stages in stage.go.
// What counts as passed, not passed and not measured is decided in outcome.go, and nowhere else.
package runs

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/source"
)

// Folder is a run's folder: sealed, still going, or cut off.
type Folder struct {
	// Run is what the journal adds up to. Its status is Running while the run's process is alive.
	runlog.Run
	Dir string
	// Seal and Sums are empty unless the folder is sealed.
	Seal string
	Sums record.Sums
	Log  *runlog.Log
}

// ErrNotBegun says that the journal does not hold the start of a run.
var ErrNotBegun = errors.New("the run's journal is empty")

// SealError says that a folder does not match its seal. It has a line for each difference.
type SealError struct{ error }

func (e SealError) Unwrap() error { return e.error }

// Open reads the run in dir, and writes nothing. A sealed folder must match its seal, and its run.json and its
// copies of the plan must match its journal. With an error, the Folder still has the seal if there is one.
func Open(dir string) (*Folder, error) {
	f := &Folder{Dir: dir}
	var err error
	if f.Seal, f.Sums, err = record.CheckSeal(dir); err != nil && !errors.Is(err, record.ErrUnsealed) {
		return f, SealError{err}
	}
	if f.Log, err = runlog.Read(dir); err != nil {
		return f, err
	} else if len(f.Log.Openings()) == 0 {
		return f, ErrNotBegun
	}
	switch {
	case f.Sealed():
		f.Run = f.Log.Run()
		return f, f.checkAgainstJournal()
	case isLocked(dir):
		f.Run = f.Log.RunSoFar()
	default:
		f.Run = f.Log.Run()
	}
	return f, nil
}

// isLocked says that a process has the lock which a run takes on its folder. One on another machine may not show.
func isLocked(dir string) bool {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func (f *Folder) checkAgainstJournal() error {
	for _, opened := range f.Log.Openings() {
		name := f.Log.PlanFile(opened.PlanDigest)
		text, err := record.ReadLimited(f.Path(name), source.MaxBytes)
		if err != nil || record.Digest(text) != opened.PlanDigest {
			return fmt.Errorf("%s is not the plan that ran", name)
		}
	}
	if !record.IsStored(f.Path(runlog.RunFile), f.Run) {
		return fmt.Errorf("%s is not what the run's %s adds up to", runlog.RunFile, runlog.JournalFile)
	}
	return nil
}

// Sealed says whether the run has ended and written its sums.
func (f *Folder) Sealed() bool { return f.Seal != "" }

// Path joins names, which are relative to the folder and use slashes, into a path on this machine.
func (f *Folder) Path(names ...string) string { return filepath.Join(f.Dir, path.Join(names...)) }

// Has says that a file is under the seal or, where there is none, in the folder.
// Ask before reading a path that a record gives, which could point anywhere.
func (f *Folder) Has(names ...string) bool {
	name := path.Join(names...)
	if f.Sealed() {
		return f.Sums.Of(name) != ""
	}
	info, err := os.Lstat(f.Path(name))
	return filepath.IsLocal(name) && err == nil && info.Mode().IsRegular()
}

// IsRun says, without reading it, whether dir is a run's own folder and not a stage's or another.
func IsRun(dir string) bool {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	return exists(record.NoTrainingFile) && slices.ContainsFunc(topFiles, exists)
}

// topFiles are found only at the top of a run's folder.
var topFiles = []string{runlog.CopyFile, runlog.RunFile, record.SumsFile}
