package runner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// ErrBudget says that a call could cost more than is left of its group's budget.
var ErrBudget = errors.New("the group's budget is spent")

// budget shares a group's money and pace among its jobs.
type budget struct {
	limit float64
	pace  *rate.Limiter

	mu       sync.Mutex
	spent    float64
	reserved float64
	inFlight int
	// paid is closed, and made anew, whenever a call or a job ends.
	paid      chan struct{}
	exhausted bool
	// claims are those of the running jobs, oldest first.
	claims []*claim
	forecast
}

// newBudget gives a shard its share of the settings.
func newBudget(settings lang.GroupSettings, options Options) *budget {
	b := &budget{limit: math.Inf(1), pace: rate.NewLimiter(rate.Inf, 1), paid: make(chan struct{})}
	shards := float64(options.Shard.Count)
	if settings.MaxCostUSD != nil {
		b.limit = *settings.MaxCostUSD / shards
	}
	if settings.CallsPerMinute != nil && options.Mode != runlog.DryRun {
		b.pace.SetLimit(rate.Limit(*settings.CallsPerMinute / shards / 60))
	}
	return b
}

func (b *budget) reserve(ctx context.Context, own *claim, most float64) error {
	for {
		wait, err := b.tryReserve(own, most)
		if err != nil {
			return err
		} else if wait == nil {
			break
		}
		select {
		case <-wait:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	turn := b.pace.Reserve()
	select {
	case <-time.After(turn.Delay()):
		return nil
	case <-ctx.Done():
		turn.Cancel()
		b.pay(own, most, 0)
		return ctx.Err()
	}
}

// tryReserve returns a channel to wait on if the money is only held: by calls in flight, which will mostly cost less,
// or for older jobs.
func (b *budget) tryReserve(own *claim, most float64) (<-chan struct{}, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.dearestCall = max(b.dearestCall, most)
	switch {
	case b.spent+most > b.limit:
		b.exhausted = true
		return nil, fmt.Errorf("%w: the next call could cost $%.2f, and $%.2f of $%.2f is left; "+
			"raise the group's max_cost_usd and resume with --rerun-unmeasured",
			ErrBudget, most, max(b.limit-b.spent, 0), b.limit)
	case b.inFlight > 0 && b.spent+b.reserved+most > b.limit, b.spent+b.claimedBefore(own)+most > b.limit:
		return b.paid, nil
	}
	b.reserved, b.inFlight = b.reserved+most, b.inFlight+1
	return nil, nil
}

func (b *budget) pay(own *claim, most, cost float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.reserved, b.inFlight, b.spent = b.reserved-most, b.inFlight-1, b.spent+cost
	if own != nil {
		own.spent += cost
		b.costliest = max(b.costliest, own.spent)
	}
	b.wake()
}

func (b *budget) wake() {
	close(b.paid)
	b.paid = make(chan struct{})
}

func (b *budget) state() (spent float64, exhausted bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent, b.exhausted || b.spent > 0 && b.spent >= b.limit
}
