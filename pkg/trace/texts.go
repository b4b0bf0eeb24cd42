package trace

import (
	"hash/maphash"
	"strings"
)

const chunkBytes = 64 << 10

// texts stores the strings of a file's rows side by side, and a value that keeps coming back only once.
type texts struct {
	seed   maphash.Seed
	recent []string
	chunk  strings.Builder
}

// newTexts remembers little for a small file, of which a call may read thousands.
func newTexts(fileBytes int64) texts {
	return texts{seed: maphash.MakeSeed(), recent: make([]string, min(fileBytes/256+1, 512))}
}

// slot is where text is if it was stored lately.
func (t *texts) slot(text []byte) *string {
	return &t.recent[maphash.Bytes(t.seed, text)>>32*uint64(len(t.recent))>>32]
}

func (t *texts) store(text []byte) string {
	if len(text) > chunkBytes/16 {
		return string(text)
	}
	if size := t.chunk.Cap(); t.chunk.Len()+len(text) > size {
		t.chunk.Reset()
		t.chunk.Grow(min(max(2*size, len(text), 512), chunkBytes))
	}
	start := t.chunk.Len()
	t.chunk.Write(text)
	return t.chunk.String()[start:]
}
