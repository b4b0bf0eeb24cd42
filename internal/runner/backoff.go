package runner

import "time"

// backoff spaces the tries of a slot or an endpoint that is failing. The zero value has had no failure.
type backoff struct {
	since  time.Time
	tries  int
	waited time.Duration
}

// next gives the wait before the next try: a second at first, and then twice the last, up to longest.
func (b *backoff) next(longest time.Duration) time.Duration {
	if b.since.IsZero() {
		b.since = time.Now()
	}
	wait := min(time.Second<<min(b.tries, 20), longest)
	b.tries, b.waited = b.tries+1, b.waited+wait
	return wait
}

// lasted is how long it has been failing. The waits count in full, since a dry run skips them.
func (b *backoff) lasted() time.Duration {
	if b.since.IsZero() {
		return 0
	}
	return max(b.waited, time.Since(b.since))
}
