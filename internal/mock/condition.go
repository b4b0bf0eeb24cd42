package mock

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
)

// condition picks out some calls or episodes. The zero value picks all.
type condition struct {
	instruction string // text that the first message holds
	effort      string
	share       *float64 // of tasks: an instruction is always picked or never, on every arm
	chance      *float64 // for each one anew
	salt        int      // keeps one condition's draws apart from another's
}

// subject is what a condition knows of a call. STS and the desktops know none of it.
type subject struct {
	instruction, effort string
	send                int
}

func (c condition) describes(seed int, s subject) bool {
	return strings.Contains(s.instruction, c.instruction) &&
		(c.effort == "" || c.effort == s.effort) &&
		drawn(c.share, fmt.Sprintln(seed, c.salt, s.instruction))
}

// lucky makes the condition's nth draw.
func (c condition) lucky(seed int, n int64) bool {
	return drawn(c.chance, fmt.Sprint(seed, c.salt, n))
}

// drawn is true for the given part of all keys, and the same for one key every time.
func drawn(part *float64, key string) bool {
	if part == nil {
		return true
	}
	sum := sha256.Sum256([]byte(key))
	return float64(binary.BigEndian.Uint32(sum[:]))/(math.MaxUint32+1) < *part
}
