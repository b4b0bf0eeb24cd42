// Package mocktest starts a mock for a test and keeps what it receives.
package mocktest

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/mock/desktop"
)

// Server is a mock that remembers every request.
type Server struct {
	*mock.Server
	mu       sync.Mutex
	received []mock.Received
}

// Start serves a scenario, given as YAML, until the test ends. "" is the default scenario.
func Start(t testing.TB, scenarioYAML string) *Server {
	t.Helper()
	scenario, s := mock.DefaultScenario(), &Server{}
	var err error
	if scenarioYAML != "" {
		path := filepath.Join(t.TempDir(), "scenario.yaml")
		if err := os.WriteFile(path, []byte(scenarioYAML), 0o600); err != nil {
			t.Fatal(err)
		}
		if scenario, err = mock.LoadScenario(path); err != nil {
			t.Fatal(err)
		}
	}
	scenario.Watch = func(request mock.Received) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.received = append(s.received, request)
	}
	if s.Server, err = mock.Start(mock.AnyPort, scenario); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Received gives the requests to the given places so far, in order of arrival.
func (s *Server) Received(at ...mock.Place) []mock.Received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.received), func(r mock.Received) bool { return !slices.Contains(at, r.At) })
}

// Frames gives n different PNGs of the simulated desktop.
func Frames(size image.Point, n int) [][]byte {
	frames := make([][]byte, n)
	for i := range frames {
		frames[i] = desktop.Sample(size, i).PNG()
	}
	return frames
}
