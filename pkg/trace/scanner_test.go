package trace

import (
	"fmt"
	"testing"
)

func TestScannerFindsAnyNumberOfSignatures(t *testing.T) {
	var signatures []signature
	for i := range 200 {
		signatures = append(signatures, signature{phrase(fmt.Sprint("key ", i)), fmt.Sprintf("k%03d_", i), `[a-z]{4}`})
	}
	s := newScanner(signatures)
	for _, sig := range signatures {
		if got := s.find([]byte("before " + sig.prefix + "abcd")); got != sig.what {
			t.Errorf("got %q, want %q", got, sig.what)
		}
		if got := s.find([]byte(sig.prefix + "1234")); got != "" {
			t.Errorf("the prefix alone gave %q", got)
		}
	}
}
