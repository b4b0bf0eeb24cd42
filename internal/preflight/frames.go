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

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/pngfiles"
	"github.com/cuaplan/cuaplan/internal/record"
)

// BuiltInFrames gives three pictures of a window that moves across a desktop, so that the model has a change to see.
func BuiltInFrames(size image.Point) [][]byte {
	desktop, window, titleBar := color.RGBA{44, 82, 110, 255}, color.Gray{240}, color.Gray{70}
	frames := make([][]byte, 3)
	for i := range frames {
		pixels := image.NewPaletted(image.Rectangle{Max: size}, color.Palette{desktop, window, titleBar})
		corner := size.Mul(i + 1).Div(8)
		for y := range size.Y / 2 {
			shade := uint8(1)
			if y < size.Y/30 {
				shade = 2
			}
			copy(pixels.Pix[pixels.PixOffset(corner.X, corner.Y+y):], bytes.Repeat([]byte{shade}, size.X/2))
		}
		var encoded bytes.Buffer
		_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, pixels) // a buffer takes any valid image
		frames[i] = encoded.Bytes()
	}
	return frames
}

// LoadFrames reads the first PNGs of a folder, up to that many.
func LoadFrames(dir string, size image.Point, most int) ([][]byte, error) {
	paths, err := pngfiles.List(dir)
	if err != nil {
		return nil, err
	}
	frames := make([][]byte, min(len(paths), most))
	for i := range frames {
		if frames[i], err = record.ReadLimited(paths[i], guest.MaxResponseBytes); err == nil {
			err = guest.CheckPNG(frames[i], size)
		}
		if err != nil {
			return nil, fmt.Errorf("the screenshot %q: %w", filepath.Base(paths[i]), err)
		}
	}
	return frames, nil
}

// slides stands in for a desktop: it shows its frames in turn, and does nothing.
type slides struct {
	frames [][]byte
	shown  int
}

func (s *slides) Screenshot(context.Context, image.Point) ([]byte, error) {
	frame := s.frames[s.shown%len(s.frames)]
	s.shown++
	return frame, nil
}

var errNoDesktop = errors.New("a preflight has no desktop")

func (*slides) Perform(context.Context, string) error            { return errNoDesktop }
func (*slides) Pointer(context.Context) (action.Point, error)    { return action.Point{}, errNoDesktop }
func (*slides) Keyboard(context.Context) (guest.Keyboard, error) { return "", errNoDesktop }
