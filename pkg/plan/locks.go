package plan

import (
	"fmt"
	"os"
	"sync"

	"github.com/gofrs/flock"

	"github.com/cuaplan/cuaplan/internal/record"
)

// lockFolder is fixed, since batch schedulers give each job a temporary folder of its own.
const lockFolder = "/tmp"

// locks are held until the run ends. The system drops them if the process dies.
type locks struct {
	mu   sync.Mutex
	held map[string]*flock.Flock
}

func (l *locks) take(path, what string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held[path] != nil {
		return nil
	}
	flags := os.O_RDONLY // a folder, or another user's lock file, opens only so
	if _, err := os.Stat(path); err != nil {
		flags |= os.O_CREATE
	}
	lock := flock.New(path, flock.SetFlag(flags), flock.SetPermissions(0o644))
	if taken, err := lock.TryLock(); err != nil {
		return fmt.Errorf("cannot lock %s: %w", what, err)
	} else if !taken {
		return fmt.Errorf("%s is in use by another run; wait for that one to end", what)
	}
	l.held[path] = lock
	return nil
}

func (l *locks) release() {
	for _, lock := range l.held {
		_ = lock.Unlock() // closing a file that was only read loses nothing
	}
}

// claim locks servers for this run. A dry run uses none of them.
func (r *runner) claim(addresses ...Address) error {
	for _, address := range addresses {
		if address == "" || r.Mode == DryRun {
			continue
		}
		path := lockFolder + "/cuaplan-slot-" + record.Digest([]byte(address.Server()))[:24] + ".lock"
		if err := r.locks.take(path, "the slot "+string(address)); err != nil {
			return err
		}
	}
	return nil
}
