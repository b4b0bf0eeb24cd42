package episode

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// ReasonField is the one field of traj.jsonl whose words are this version's and not the journal's.
const ReasonField = "reason"

// SameFacts compares two JSON or JSON Lines texts, but for the text of the fields named as prose.
// Those hold sentences that only explain other fields, and a later version may word them otherwise.
func SameFacts(stored, derived []byte, prose ...string) bool {
	a, b := jsontext.NewDecoder(bytes.NewReader(stored)), jsontext.NewDecoder(bytes.NewReader(derived))
	for inProse := false; ; {
		x, errA := a.ReadToken()
		y, errB := b.ReadToken()
		if errA != nil || errB != nil {
			return errors.Is(errA, io.EOF) && errors.Is(errB, io.EOF)
		}
		if x.Kind() != y.Kind() || x.String() != y.String() && (!inProse || x.Kind() != '"') {
			return false
		}
		container, read := b.StackIndex(b.StackDepth())
		inProse = container == '{' && read%2 == 1 && slices.Contains(prose, y.String())
	}
}
