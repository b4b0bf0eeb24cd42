package bedrock

import (
	"io"
	"strings"
)

// Store holds a conversation's bytes. A file will do, so that a slot holds no request in memory while it waits.
type Store interface {
	io.ReaderAt
	io.WriterAt
}

// Memory is a Store for a conversation that is written from its start, in order.
type Memory struct{ data []byte }

// WriteAt drops whatever was after offset.
func (m *Memory) WriteAt(p []byte, offset int64) (int, error) {
	m.data = append(m.data[:offset], p...)
	return len(p), nil
}

// ReadAt implements io.ReaderAt.
func (m *Memory) ReadAt(p []byte, offset int64) (int, error) {
	n := copy(p, m.data[offset:])
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// body is a request: pieces of a store, and the markers between them.
type body []*io.SectionReader

// newBody puts a cache marker at each of those offsets of the store's first size bytes, and closes the request.
func newBody(store Store, size int, markers []int) body {
	var pieces body
	from := 0
	for _, offset := range markers {
		pieces = append(pieces, io.NewSectionReader(store, int64(from), int64(offset-from)), section(cacheMarker))
		from = offset
	}
	return append(pieces, io.NewSectionReader(store, int64(from), int64(size-from)), section(closing))
}

func section(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

func (b body) ReadAt(p []byte, offset int64) (int, error) {
	read := 0
	for _, piece := range b {
		if offset < piece.Size() {
			n, err := piece.ReadAt(p[read:], offset)
			if read += n; read == len(p) {
				return read, nil
			} else if int64(n) < piece.Size()-offset {
				return read, err
			}
		}
		offset = max(offset-piece.Size(), 0)
	}
	return read, io.EOF
}
