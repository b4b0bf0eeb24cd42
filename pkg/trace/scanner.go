package trace

import (
	"bytes"
	"math/bits"
	"regexp"
	"sync"
)

// signaturesPerPass is the number of bits in the masks of a scanner.
const signaturesPerPass = 32

// scanner looks for signatures in text. A pattern is compiled and run only once its prefix has been seen,
// because running even one on every value would take longer than all the rest of a validation.
type scanner struct {
	signatures []signature
	patterns   []func() *regexp.Regexp
	// starts[i][b] has a bit for each signature whose byte i is b.
	starts [3][256]uint32
	// rest looks for the signatures that these masks have no bit for, in a pass of its own.
	rest *scanner
}

func newScanner(signatures []signature) *scanner {
	s := &scanner{signatures: signatures}
	if len(signatures) > signaturesPerPass {
		s.signatures, s.rest = signatures[:signaturesPerPass], newScanner(signatures[signaturesPerPass:])
	}
	for bit, sig := range s.signatures {
		for i := range s.starts {
			s.starts[i][sig.prefix[i]] |= 1 << bit
		}
		s.patterns = append(s.patterns, sync.OnceValue(sig.compile))
	}
	return s
}

// find says what text holds, or "" if nothing.
func (s *scanner) find(text []byte) phrase {
	untried := ^uint32(0)
	for at := 0; at+2 < len(text); at++ {
		hits := s.starts[0][text[at]] & s.starts[1][text[at+1]] & s.starts[2][text[at+2]] & untried
		for ; hits != 0; hits &= hits - 1 {
			i := bits.TrailingZeros32(hits)
			if !bytes.HasPrefix(text[at:], []byte(s.signatures[i].prefix)) {
				continue
			}
			if s.patterns[i]().Match(text[max(at-contextBytes, 0):]) {
				return s.signatures[i].what
			}
			untried &^= 1 << i // the pattern has searched the rest of the text, so it need not run again
		}
	}
	if s.rest != nil {
		return s.rest.find(text)
	}
	return ""
}
