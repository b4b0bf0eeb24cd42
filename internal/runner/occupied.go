package runner

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// A command on a guest cannot be stopped, so it may outlive its stage and its run, and write into the next job.
// A run keeps such commands in a list. For later runs, it dates the slot's lock file to when they must have ended.

const (
	// markAfter spares the lock file, and a run that follows a kill, the commands that end at once.
	markAfter = time.Second
	// longestMark keeps a file with a wrong date from stalling a run.
	longestMark = 5 * time.Minute
)

// occupant is a command that may still be running on a server.
type occupant struct {
	server string
	// slot is the one whose job started it, or nil.
	slot  *slotRun
	until time.Time
	// ended is done once the command is known to be over.
	ended context.Context
}

type occupants struct {
	mu   sync.Mutex
	list []occupant
}

func (o *occupants) add(command occupant) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.list = append(o.list, command)
}

func (o *occupants) running() []occupant {
	o.mu.Lock()
	defer o.mu.Unlock()
	isOver := func(c occupant) bool { return c.ended.Err() != nil || time.Now().After(c.until) }
	o.list = slices.DeleteFunc(o.list, isOver)
	return slices.Clone(o.list)
}

// Occupy says that the stage is about to start work on a server which it cannot stop, and which lasts for at most
// that long. Until ended is called, also after the stage has returned, nothing else uses the server.
func (c *Call) Occupy(address lang.Address, most time.Duration) (ended func()) {
	over, end := context.WithCancel(context.Background())
	until := time.Now().Add(most)
	c.runner.occupants.add(occupant{address.Server(), c.in.slot, until, over})
	if c.runner.Mode == runlog.DryRun {
		return end
	}
	var mu sync.Mutex
	marked := false
	mark := func() {
		mu.Lock()
		defer mu.Unlock()
		if over.Err() == nil {
			marked = os.Chtimes(lockPath(address), time.Time{}, until) == nil // another user's file cannot be dated
		}
	}
	timer := time.AfterFunc(markAfter, mark)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.atEnd = append(c.atEnd, mark)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		if timer.Stop(); marked {
			_ = os.Chtimes(lockPath(address), time.Time{}, time.Now()) // at worst the next run waits
		}
		end()
	}
}

// recallOccupant takes up a command that an earlier run left on a server.
func (r *runner) recallOccupant(address lang.Address) {
	info, err := os.Stat(lockPath(address))
	if err == nil && time.Until(info.ModTime()) > markAfter && time.Until(info.ModTime()) < longestMark {
		r.occupants.add(occupant{server: address.Server(), until: info.ModTime(), ended: context.Background()})
	}
}

// awaitCommands waits until no command can be running on those servers, nor on the slot if one is given.
func (r *runner) awaitCommands(ctx context.Context, on *slotRun, addresses ...lang.Address) {
	for _, command := range r.occupants.running() {
		isThere := func(a lang.Address) bool { return a != "" && a.Server() == command.server }
		if !slices.ContainsFunc(addresses, isThere) && (on == nil || on != command.slot) {
			continue
		}
		wait := time.Until(command.until)
		r.Observer.Progress("", command.server, fmt.Sprintf("may still be running a command that was given up; "+
			"waiting up to %s for it", plain.Duration(wait.Seconds())))
		waiting, stop := context.WithCancel(ctx)
		unwatch := context.AfterFunc(command.ended, stop)
		_ = r.World.Sleep(waiting, wait) // the caller looks at ctx
		unwatch()
		stop()
	}
}
