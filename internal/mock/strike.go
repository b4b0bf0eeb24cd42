package mock

import (
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// fault is something that goes wrong at some calls.
type fault struct {
	at    Place
	kind  string
	call  int // 0: any call
	sends int // 0: any send of a call; else only that many of the first
	times int // 0: every time
	// lasts makes each strike an outage, in which the calls that follow fail too.
	lasts      time.Duration
	retryAfter time.Duration
	when       condition
	message    string
}

// tally is what one fault has done so far.
type tally struct {
	mu sync.Mutex
	// seen counts the calls that the fault could have struck.
	seen      int64
	struck    int
	outageEnd time.Time
}

// faultAt gives the first fault that strikes a call, or the zero fault.
func (s *Server) faultAt(place Place, call int, about subject) fault {
	seed, now := s.scenario.seed, time.Now().Add(time.Duration(s.skipped.Load()))
	for i, f := range s.scenario.faults {
		if f.at == place && f.when.describes(seed, about) && s.tallies[i].strikes(f, seed, call, about.send, now) {
			return f
		}
	}
	return fault{}
}

func (t *tally) strikes(f fault, seed, call, send int, now time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Before(t.outageEnd) {
		return true
	}
	otherCall, laterSend := f.call != 0 && f.call != call, f.sends != 0 && send > f.sends
	if otherCall || laterSend || f.times != 0 && t.struck == f.times {
		return false
	}
	if t.seen++; !f.when.lucky(seed, t.seen) {
		return false
	}
	t.struck++
	if f.lasts > 0 {
		t.outageEnd = now.Add(f.lasts)
	}
	return true
}

// Skip moves the clock of outages on by a wait that a client left out, as a dry run does.
func (s *Server) Skip(wait time.Duration) { s.skipped.Add(int64(wait)) }

func (f fault) askToWait(w http.ResponseWriter) {
	if f.retryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(f.retryAfter.Seconds()))))
	}
}
