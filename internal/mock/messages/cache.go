package messages

import (
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	maxMarkers = 4
	lookback   = 20 // blocks that a marker checks for an earlier write, its own first
)

type marker struct {
	Type string `json:"type"`
	TTL  string `json:"ttl"`
}

// lifetime is 0 for a marker that is not valid.
func (m marker) lifetime() time.Duration {
	switch m {
	case marker{"ephemeral", ""}, marker{"ephemeral", "5m"}:
		return 5 * time.Minute
	case marker{"ephemeral", "1h"}:
		return time.Hour
	}
	return 0
}

// Input is a request's input tokens, in three counts that do not overlap.
type Input struct {
	Plain, Written, Read int
}

// Cache is an account's prompt cache. The zero value is empty, and it is safe for concurrent use.
type Cache struct {
	mu      sync.Mutex
	entries map[digest]cached
	swept   time.Time
}

type cached struct {
	used     time.Time
	lifetime time.Duration
}

func (c cached) expired(now time.Time) bool { return now.Sub(c.used) > c.lifetime }

// Charge reads and writes the cache for a request that starts now.
func (c *Cache) Charge(r *Request, now time.Time) Input {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sweep(now)
	prefixes := r.prompt.prefixes
	var marked []prefix
	read, covered := 0, 0
	for i, p := range prefixes {
		if p.marker != nil && p.tokens >= r.Model.minCacheTokens {
			marked, covered = append(marked, p), p.tokens
			read = max(read, c.read(prefixes[max(0, i+1-lookback):i+1], now))
		}
	}
	// Writes come last, so that one marker cannot read what another of the same request wrote.
	for _, p := range marked {
		c.entries[p.digest] = cached{now, p.marker.lifetime()}
	}
	return Input{Plain: r.prompt.whole().tokens - covered, Written: covered - read, Read: read}
}

// read gives the tokens of the longest of the prefixes that is in the cache, and renews it.
func (c *Cache) read(prefixes []prefix, now time.Time) int {
	for _, p := range slices.Backward(prefixes) {
		if entry, ok := c.entries[p.digest]; ok && !entry.expired(now) {
			c.entries[p.digest] = cached{now, entry.lifetime}
			return p.tokens
		}
	}
	return 0
}

// sweep drops expired entries once a minute, so that a long-lived mock does not grow.
func (c *Cache) sweep(now time.Time) {
	if c.entries == nil {
		c.entries = map[digest]cached{}
	}
	if now.Sub(c.swept) > time.Minute {
		c.swept = now
		maps.DeleteFunc(c.entries, func(_ digest, entry cached) bool { return entry.expired(now) })
	}
}
