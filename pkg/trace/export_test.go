package trace

import "testing"

// LimitKeptBytes lowers the limit on rows in memory until the test ends.
func LimitKeptBytes(t *testing.T, limit int64) {
	usual := maxKeptBytes
	maxKeptBytes = limit
	t.Cleanup(func() { maxKeptBytes = usual })
}
