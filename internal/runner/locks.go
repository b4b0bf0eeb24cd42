package runner

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// lockFolder is fixed, since batch schedulers give each job a temporary folder of its own.
const lockFolder = "/tmp"

// locks are held until each take has had its drop, or the run ends. The system drops them if the process dies.
type locks struct {
	mu    sync.Mutex
	held  map[string]*flock.Flock
	takes map[string]int
}

// readerLockTime outlasts the moment for which runs.Open takes a folder's lock, to learn whether its run is going.
const readerLockTime = 200 * time.Millisecond

// take locks path, and keeps trying for that long if another process has it.
func (l *locks) take(path, what string, wait time.Duration) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held[path] != nil {
		l.takes[path]++
		return nil
	}
	flags := os.O_RDONLY // a folder, or another user's lock file, opens only so
	if _, err := os.Stat(path); err != nil {
		flags |= os.O_CREATE
	}
	lock := flock.New(path, flock.SetFlag(flags), flock.SetPermissions(0o644))
	taken, err := lock.TryLock()
	for end := time.Now().Add(wait); err == nil && !taken && time.Now().Before(end); taken, err = lock.TryLock() {
		time.Sleep(10 * time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", what, err)
	} else if !taken {
		return fmt.Errorf("%s is in use by another run; wait for that one to end", what)
	}
	if l.held == nil {
		l.held, l.takes = map[string]*flock.Flock{}, map[string]int{}
	}
	l.held[path], l.takes[path] = lock, 1
	return nil
}

func (l *locks) drop(paths []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, path := range paths {
		if l.takes[path]--; l.takes[path] == 0 {
			_ = l.held[path].Unlock() // as in release
			delete(l.held, path)
		}
	}
}

func (l *locks) has(path string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.held[path] != nil
}

func (l *locks) release() {
	for _, lock := range l.held {
		_ = lock.Unlock() // closing a file that was only read loses nothing
	}
}

// lockSlots locks servers for this run. A dry run uses none of them.
func (r *runner) lockSlots(addresses ...lang.Address) error {
	for _, address := range addresses {
		if address == "" || r.Mode == runlog.DryRun {
			continue
		}
		isNew := !r.locks.has(lockPath(address))
		if err := r.locks.take(lockPath(address), "the slot "+string(address), 0); err != nil {
			return err
		} else if isNew {
			r.recallOccupant(address)
		}
	}
	return nil
}

// lockStageSlots locks a stage's servers for its sequence. A job gives them up at its end, since the address of a
// machine that it started and stopped may go to another run's next.
func (r *runner) lockStageSlots(in *sequence, addresses []lang.Address) error {
	for _, address := range addresses {
		if err := r.lockSlots(address); err != nil {
			return err
		} else if r.locks.has(lockPath(address)) {
			in.locked = append(in.locked, lockPath(address))
		}
	}
	return nil
}

func lockPath(address lang.Address) string {
	return lockFolder + "/cuaplan-slot-" + record.Digest([]byte(address.Server()))[:24] + ".lock"
}
