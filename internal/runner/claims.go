package runner

import (
	"math"
	"slices"
)

// A job that the budget cuts off has cost money and measured nothing. So each running job claims what it is expected
// to cost, and a job starts, or makes a call, only with money that older jobs have not claimed.

// claim is a running job's part in a budget.
type claim struct{ spent float64 }

// forecast is what a budget knows of the cost of a job.
type forecast struct {
	// ceiling is the most that the plan lets a job cost.
	ceiling float64
	// costliest is the most that an attempt has spent so far, and dearestCall the most that a call has reserved.
	costliest, dearestCall float64
	measured               int
}

// expected starts at the ceiling and nears the costliest so far only slowly, because cheap jobs end first.
func (b *budget) expected() float64 {
	return b.costliest + max(min(b.ceiling, b.limit)-b.costliest, 0)/float64(b.measured+1)
}

// admit gives a claim to a job that may start now, or nil. One job at a time always may.
func (b *budget) admit() *claim {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.claims) > 0 && !math.IsInf(b.limit, 1) {
		needed := b.expected() + b.dearestCall
		for _, running := range b.claims {
			needed += b.expected() - running.spent
		}
		if b.spent+needed > b.limit {
			return nil
		}
	}
	b.claims = append(b.claims, &claim{})
	return b.claims[len(b.claims)-1]
}

// claimedBefore is what the jobs older than own are still expected to spend. One that has spent nothing yet is left
// out, since it may be waiting for work that it shares with own.
func (b *budget) claimedBefore(own *claim) (claimed float64) {
	for _, older := range b.claims[:max(slices.Index(b.claims, own), 0)] {
		if older.spent > 0 {
			claimed += b.expected() - older.spent
		}
	}
	return claimed
}

func (b *budget) release(own *claim, measured bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.claims = slices.DeleteFunc(b.claims, func(c *claim) bool { return c == own })
	b.learn(own.spent, measured)
	b.wake()
}

// learn takes note of an attempt that has ended.
func (f *forecast) learn(spent float64, measured bool) {
	if f.costliest = max(f.costliest, spent); measured && spent > 0 {
		f.measured++
	}
}
