package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// sharedWork is work that one stage does for every stage that asks for the same.
type sharedWork struct {
	// turn holds a token while a stage does the work or reads its result.
	turn chan struct{}
	// dir is the folder of the stage that did it, relative to the run's, and err how that ended.
	dir string
	err error
	// refusals counts the tries that cost money and were then lost to the endpoint.
	refusals int
}

// sharedWorks has a run's sharedWork by the digest of its key.
type sharedWorks struct {
	mu    sync.Mutex
	byKey map[string]*sharedWork
}

// recall takes up the work that passed before the run was resumed. What did not pass is tried once more.
func (s *sharedWorks) recall(earlier runlog.Run) {
	for result := range earlier.Results() {
		if result.Shares != "" && result.Status == runlog.Passed {
			s.get(result.Shares).dir = result.Dir
		}
	}
}

func (s *sharedWorks) get(digest string) *sharedWork {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey == nil {
		s.byKey = map[string]*sharedWork{}
	}
	if s.byKey[digest] == nil {
		s.byKey[digest] = &sharedWork{turn: make(chan struct{}, 1)}
	}
	return s.byKey[digest]
}

// Once calls work, unless the stage is in a job and a stage of this run has done the work with that key. It gives
// the folder of the stage that did the work, and how that ended. The next stage tries again after an error that cost
// nothing, and a few times after one that it blames on the endpoint.
func (c *Call) Once(ctx context.Context, key string, work func() error) (dir string, err error) {
	digest := record.Digest([]byte(key))
	shared := c.runner.shared.get(digest)
	select {
	case shared.turn <- struct{}{}:
		defer func() { <-shared.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if shared.dir != "" && c.in.jobKey != "" {
		return filepath.Join(c.RunDir, shared.dir), shared.verdict()
	}
	c.shares, err = digest, work()
	triesAgain := c.spent == 0
	if !triesAgain && outageLimits[c.Blamed()] > 0 {
		shared.refusals++
		triesAgain = shared.refusals <= maxRequeues
	}
	if _, failed := errors.AsType[Failure](err); err == nil || failed || !triesAgain {
		shared.dir, _ = filepath.Rel(c.RunDir, c.Dir) // the one is inside the other
		shared.err = err
	}
	return c.Dir, err
}

// verdict is the work's error as another stage reports it. It keeps the kind, and not the cause, which is over.
func (s *sharedWork) verdict() error {
	if s.err == nil {
		return nil
	}
	err := fmt.Errorf("as in %s: %s", s.dir, s.err.Error())
	if _, failed := errors.AsType[Failure](s.err); failed {
		return Failure{err}
	}
	return err
}
