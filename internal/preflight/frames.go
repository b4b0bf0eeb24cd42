package preflight

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"path/filepath"
	"sync"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/pngfiles"
	"github.com/cuaplan/cuaplan/internal/record"
)

// BuiltInFrames gives three pictures of a window that moves across a desktop, so that the model has a change to see.
func BuiltInFrames(size image.Point) []Frame {
	frames := make([]Frame, 3)
	for i := range frames {
		frames[i] = sync.OnceValues(func() ([]byte, error) { return drawWindow(size, size.Mul(i+1).Div(8)) })
	}
	return frames
}

func drawWindow(size, corner image.Point) ([]byte, error) {
	const window, titleBar = 1, 2
	palette := color.Palette{color.RGBA{44, 82, 110, 255}, window: color.Gray{240}, titleBar: color.Gray{70}}
	pixels := image.NewPaletted(image.Rectangle{Max: size}, palette)
	for y := range size.Y / 2 {
		shade := uint8(window)
		if y < size.Y/30 {
			shade = titleBar
		}
		copy(pixels.Pix[pixels.PixOffset(corner.X, corner.Y+y):], bytes.Repeat([]byte{shade}, size.X/2))
	}
	var encoded bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, pixels)
	return encoded.Bytes(), err
}

// Frame gives the PNG of one screenshot. A folder's are read one at a time, since a hundred may not fit in memory.
type Frame func() ([]byte, error)

// FramesIn gives the first PNGs of a folder, up to that many, once it has seen that each is of that size.
func FramesIn(dir string, size image.Point, most int) ([]Frame, error) {
	paths, err := pngfiles.List(dir)
	if err != nil {
		return nil, err
	}
	frames := make([]Frame, min(len(paths), most))
	for i := range frames {
		frames[i] = func() ([]byte, error) { return readFrame(paths[i], size) }
		if _, err := frames[i](); err != nil {
			return nil, err
		}
	}
	return frames, nil
}

func readFrame(path string, size image.Point) ([]byte, error) {
	data, err := record.ReadLimited(path, guest.MaxResponseBytes)
	if err == nil {
		err = guest.CheckPNG(data, size)
	}
	if err != nil {
		return nil, fmt.Errorf("the screenshot %q: %w", filepath.Base(path), err)
	}
	return data, nil
}

// slides stands in for a desktop: it shows its frames in turn, and does nothing.
type slides struct {
	frames []Frame
	shown  int
}

func (s *slides) Screenshot(context.Context, image.Point) ([]byte, error) {
	frame := s.frames[s.shown%len(s.frames)]
	s.shown++
	return frame()
}

var errNoDesktop = errors.New("a preflight has no desktop")

func (*slides) Perform(context.Context, string) error            { return errNoDesktop }
func (*slides) Pointer(context.Context) (action.Point, error)    { return action.Point{}, errNoDesktop }
func (*slides) Keyboard(context.Context) (guest.Keyboard, error) { return "", errNoDesktop }
