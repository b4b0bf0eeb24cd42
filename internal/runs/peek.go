package runs

import (
	"os"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// Peeked is a folder as its journal stood at one moment.
type Peeked struct {
	*Folder
	// Ended says that the folder has a seal, whether or not it matches.
	Ended bool

	journalBytes int64
}

// Peek is Open for a reader that follows a run. It leaves the seal unchecked, because that reads every screenshot.
func Peek(dir string) (Peeked, error) {
	p := Peeked{Folder: &Folder{Dir: dir}}
	// These come first, so that an entry written meanwhile makes the result stale.
	p.Ended, p.journalBytes = p.Has(record.SumsFile), p.sizeOfJournal()
	isGoing := !p.Ended && isLocked(dir)
	var err error
	switch p.Log, err = runlog.Read(dir); {
	case err != nil:
		return p, err
	case len(p.Log.Openings()) == 0:
		return p, ErrNotBegun
	case isGoing:
		p.Run = p.Log.RunSoFar()
	default:
		p.Run = p.Log.Run()
	}
	return p, nil
}

// IsStale says that the run has moved on. It leaves the lock of a stopped run alone, which a resumption may want.
func (p Peeked) IsStale() bool {
	hasStopped := p.Status == runlog.Running && !isLocked(p.Dir)
	return hasStopped || p.journalBytes != p.sizeOfJournal() || p.Ended != p.Has(record.SumsFile)
}

func (p Peeked) sizeOfJournal() int64 {
	info, err := os.Stat(p.Path(runlog.JournalFile))
	if err != nil {
		return -1
	}
	return info.Size()
}
