package plain

import "testing"

func TestDuration(t *testing.T) {
	for seconds, want := range map[float64]string{0.0123: "12ms", 2.34: "2.3s", 90.4: "1m30s", 3700: "1h2m"} {
		if got := Duration(seconds); got != want {
			t.Errorf("%g seconds are %s, want %s", seconds, got, want)
		}
	}
}
