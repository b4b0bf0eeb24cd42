package messages

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
)

// A signature holds the digest of all that came before its turn, the turn's output tokens, and a
// checksum over both and the thinking. So the mock needs no memory of a conversation.
const (
	signedLen    = sha256.Size + 4
	signatureLen = signedLen + sha256.Size
)

var errSignature = errors.New("Invalid `signature` in `thinking` block") //nolint:staticcheck // the endpoint's words

// Sign gives the signature for a thinking block in the answer to r.
func (r *Request) Sign(thinking string, outputTokens int) string {
	earlier := r.prompt.whole().digest
	signed := binary.BigEndian.AppendUint32(earlier[:], uint32(outputTokens))
	return base64.StdEncoding.EncodeToString(append(signed, checksum(signed, thinking)...))
}

func checksum(signed []byte, thinking string) []byte {
	sum := sha256.Sum256([]byte(string(signed) + thinking))
	return sum[:]
}

// openSignature gives the output tokens of the turn that b began.
func openSignature(b block, earlier digest, binding bool) (int, error) {
	raw, err := base64.StdEncoding.Strict().DecodeString(b.Signature)
	if err != nil || len(raw) != signatureLen || !bytes.Equal(raw[signedLen:], checksum(raw[:signedLen], *b.Thinking)) {
		return 0, errSignature
	}
	if binding && digest(raw[:sha256.Size]) != earlier {
		return 0, fmt.Errorf("%w. The block is bound to a different conversation", errSignature)
	}
	return int(binary.BigEndian.Uint32(raw[sha256.Size:])), nil
}
