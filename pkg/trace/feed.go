package trace

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"sync/atomic"
)

const blockBytes = 128 << 10

var (
	byteOrderMark = []byte("\xef\xbb\xbf")
	newline       = []byte("\n")
)

// feed hands a file to the decoder, and on the way hashes it, counts its lines and enforces the limits.
// Offsets count from after any byte order mark.
type feed struct {
	ctx  context.Context
	file io.Reader
	hash hash.Hash

	block []byte // the part of the file read last
	start int64  // the offset of block
	given int    // how much of block the decoder has

	counted   int // how much of block is in line
	line      int
	lineStart int64

	maxOffset    int64         // past this offset, the row or the rest of the file being read is over maxPieceBytes
	pendingBytes int64         // the memory for this file's rows that is not yet in totalBytes
	totalBytes   *atomic.Int64 // the memory for the rows of all the bundle's files
}

func newFeed(ctx context.Context, file io.Reader, size int64, totalBytes *atomic.Int64) *feed {
	return &feed{
		ctx: ctx, file: io.LimitReader(file, size), hash: sha256.New(), totalBytes: totalBytes,
		block: make([]byte, 0, min(size+1, blockBytes)), line: 1, maxOffset: maxPieceBytes,
	}
}

func (f *feed) Read(p []byte) (int, error) {
	if f.start+int64(f.given) > f.maxOffset {
		return 0, errPieceTooLarge
	}
	if f.given == len(f.block) {
		if err := f.refill(); err != nil {
			return 0, err
		}
	}
	n := copy(p, f.block[f.given:])
	f.given += n
	return n, nil
}

func (f *feed) refill() error {
	if err := f.ctx.Err(); err != nil {
		return err
	}
	if f.addToTotal() > maxKeptBytes {
		return errTooMuchKept
	}
	end := f.start + int64(len(f.block))
	if last := bytes.LastIndexByte(f.block, '\n'); last >= 0 {
		f.lineStart = f.start + int64(last) + 1
	}
	f.lineAt(end)
	n, err := io.ReadFull(f.file, f.block[:cap(f.block)])
	f.block, f.start, f.given, f.counted = f.block[:n], end, 0, 0
	f.hash.Write(f.block)
	switch {
	case n == 0 || err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
		return err
	case end > 0:
	case bytes.HasPrefix(f.block, byteOrderMark):
		f.given, f.start = len(byteOrderMark), -int64(len(byteOrderMark))
	case bytes.HasPrefix(f.block, []byte("\xff\xfe")), bytes.HasPrefix(f.block, []byte("\xfe\xff")):
		return malformed("the file is UTF-16; save it as UTF-8")
	}
	return nil
}

// addToTotal adds the memory of this file's latest rows to the bundle's total, and returns that total.
func (f *feed) addToTotal() int64 {
	total := f.totalBytes.Add(f.pendingBytes)
	f.pendingBytes = 0
	return total
}

// lineAt gives the line of an offset that the decoder has just reached. An earlier offset gets the latest line.
func (f *feed) lineAt(offset int64) int {
	if upTo := min(int(offset-f.start), len(f.block)); upTo > f.counted {
		f.line += bytes.Count(f.block[f.counted:upTo], newline)
		f.counted = upTo
	}
	return f.line
}

// columnAt counts bytes from 1.
func (f *feed) columnAt(offset int64) int64 {
	lineStart := f.lineStart
	before := f.block[:min(max(int(offset-f.start), 0), len(f.block))]
	if last := bytes.LastIndexByte(before, '\n'); last >= 0 {
		lineStart = f.start + int64(last) + 1
	}
	return max(offset-lineStart, 0) + 1
}

// digest is the SHA-256 of the whole file, however much of it was parsed.
func (f *feed) digest() (string, error) {
	_, err := io.CopyBuffer(f.hash, f.file, f.block[:cap(f.block)])
	return hex.EncodeToString(f.hash.Sum(nil)), err
}
