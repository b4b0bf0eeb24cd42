package episode

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/cuaplan/cuaplan/internal/bedrock"
)

// Sending is one send of a paid call.
type Sending struct {
	Payload bedrock.Payload
	MostUSD float64
	// Announce journals the send before it is made.
	Announce func() error
	// Record journals its result, and gives the send as it is then known.
	Record func(answer bedrock.Answer, failure *bedrock.Failure, seconds float64) (Send, error)
}

// NotReserved says that a send was not made, because a shared budget refused it or the wait for it was cut off.
type NotReserved struct{ error }

func (n NotReserved) Unwrap() error { return n.error }

// Send is the one way in which money is spent: reserve, journal, call, journal, pay.
func (w World) Send(ctx context.Context, s Sending) error {
	pay, err := w.Reserve(ctx, s.MostUSD)
	if err != nil {
		return NotReserved{err}
	}
	if err := s.Announce(); err != nil {
		pay(0)
		return err
	}
	started := time.Now()
	answer, failure := w.Model.Invoke(ctx, s.Payload)
	send, err := s.Record(answer, failure, time.Since(started).Seconds())
	pay(send.bill.ChargedUSD)
	if w.Heard != nil && err == nil {
		w.Heard(send.Cause)
	}
	return err
}

const firstWait, longestWait = time.Second, time.Minute

// Patience spaces the tries of one thing. It adds up the waits and the tries, and reads no clock,
// so that a dry run, which does not sleep, gives up after as many tries as a real one.
type Patience struct {
	left, wait time.Duration
	tried      bool
}

// NewPatience is the patience with one call. There is none under a protocol that does not try again.
func (s Setup) NewPatience() Patience { return s.patience(seconds(s.PatienceSeconds)) }

func (s Setup) patience(limit time.Duration) Patience {
	if !s.rules().TriesAgain {
		return Patience{}
	}
	return Patience{left: limit, wait: firstWait}
}

// Next gives the wait after a try that failed, of at least that many seconds, or false if the time is up.
// The first try's own time does not count, because a call can hang for longer than all the patience.
func (p *Patience) Next(tookSeconds, leastSeconds float64) (time.Duration, bool) {
	if p.tried {
		p.left -= seconds(tookSeconds)
	}
	least := seconds(leastSeconds)
	if p.left <= 0 || least > p.left {
		return 0, false
	}
	// Slots that were refused together must not come back together.
	wait := min(max(least, p.wait/2)+rand.N(p.wait/2), p.left)
	p.left, p.wait, p.tried = p.left-wait, min(2*p.wait, longestWait), true
	return wait, true
}

func seconds(count float64) time.Duration {
	return time.Duration(min(count, maxSeconds) * float64(time.Second))
}
