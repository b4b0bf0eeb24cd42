package guest

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"net/http"
)

var errNotPNG = errors.New("it is not a PNG")

// ErrWrongSize marks a screenshot that is whole but not of the contract's size. Another try would not cure it.
var ErrWrongSize = errors.New("change the desktop's resolution or freeze's screen")

// Screenshot gives the guest's own PNG, if it is whole and exactly of the given size.
func (c *Client) Screenshot(ctx context.Context, size image.Point) ([]byte, error) {
	// The simulated desktop draws at this size; a real guest ignores the header.
	header := http.Header{"Cuaplan-Screen": {fmt.Sprintf("%dx%d", size.X, size.Y)}}
	data := c.screenshotByProgram(ctx)
	if data == nil {
		var err error
		if data, err = c.call(ctx, http.MethodGet, "/screenshot", header, nil); err != nil {
			return nil, err
		}
	}
	switch err := CheckPNG(data, size); {
	case errors.Is(err, errNotPNG):
		return nil, fmt.Errorf("the guest's screenshot: %w; check that the slot's address is a guest server's", err)
	case err != nil:
		return nil, fmt.Errorf("the guest's screenshot: %w", err)
	}
	return data, nil
}

// CheckPNG checks every chunk's CRC and the size in pixels. It decodes nothing, which would cost far more.
func CheckPNG(data []byte, size image.Point) error {
	chunks, isPNG := bytes.CutPrefix(data, []byte("\x89PNG\r\n\x1a\n"))
	if !isPNG {
		return errNotPNG
	}
	got, err := walkChunks(chunks)
	if err != nil {
		return fmt.Errorf("the PNG is damaged: %w; a guest does this when two clients take screenshots at once", err)
	}
	if got != size {
		return fmt.Errorf("the PNG is %dx%d, and the contract's screen is %dx%d; %w",
			got.X, got.Y, size.X, size.Y, ErrWrongSize)
	}
	return nil
}

// walkChunks gives the size that the header chunk states.
func walkChunks(data []byte) (image.Point, error) {
	kind, header, data, err := nextChunk(data)
	if err != nil {
		return image.Point{}, err
	}
	if kind != "IHDR" || len(header) != 13 {
		return image.Point{}, errors.New("it does not start with its header")
	}
	hasPixels := false
	for kind != "IEND" {
		if kind, _, data, err = nextChunk(data); err != nil {
			return image.Point{}, err
		}
		hasPixels = hasPixels || kind == "IDAT"
	}
	switch {
	case !hasPixels:
		return image.Point{}, errors.New("it has no pixels")
	case len(data) > 0:
		return image.Point{}, errors.New("bytes follow its end")
	}
	return image.Pt(int(binary.BigEndian.Uint32(header)), int(binary.BigEndian.Uint32(header[4:]))), nil
}

// A chunk is a length, a kind, that many bytes, and the CRC of the kind and the bytes.
func nextChunk(data []byte) (kind string, content, rest []byte, err error) {
	const frame = 12
	if len(data) < frame || int64(binary.BigEndian.Uint32(data)) > int64(len(data)-frame) {
		return "", nil, nil, errors.New("it is cut short")
	}
	end := 8 + int(binary.BigEndian.Uint32(data))
	if crc32.ChecksumIEEE(data[4:end]) != binary.BigEndian.Uint32(data[end:]) {
		return "", nil, nil, errors.New("a chunk's CRC is wrong")
	}
	return string(data[4:8]), data[8:end], data[end+4:], nil
}
