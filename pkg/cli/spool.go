package cli

import (
	"context"
	"io"
	"sync"
	"time"
)

// maxBacklog is how many writes may wait for a reader before lines of progress are dropped.
const maxBacklog = 10_000

// spool writes in order, in the background, so that a reader who stops reading does not stall a run.
// The zero value is ready.
type spool struct {
	mu      sync.Mutex
	waiting []spooled
	// drained is nil while nothing is being written, and is closed when that is so again.
	drained chan struct{}
}

type spooled struct {
	to   io.Writer
	text string
}

func (s *spool) write(to io.Writer, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = append(s.waiting, spooled{to, text})
	if s.drained == nil {
		s.drained = make(chan struct{})
		go s.drain()
	}
}

func (s *spool) drain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.waiting) > 0 {
		next := s.waiting[0]
		s.mu.Unlock()
		_, _ = io.WriteString(next.to, next.text) // a reader that has left needs nothing
		s.mu.Lock()
		s.waiting = s.waiting[1:]
	}
	close(s.drained)
	s.drained = nil
}

func (s *spool) backlog() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.waiting)
}

// flush waits until all is written, or ctx is done. Even then a reader that is reading gets a moment.
func (s *spool) flush(ctx context.Context) (written bool) {
	s.mu.Lock()
	drained := s.drained
	s.mu.Unlock()
	if drained == nil {
		return true
	}
	select {
	case <-drained:
		return true
	case <-ctx.Done():
	}
	select {
	case <-drained:
		return true
	case <-time.After(2 * time.Second):
		return false
	}
}
