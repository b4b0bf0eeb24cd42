package preflight

import (
	"context"
	"errors"
	"fmt"
	"image"
	"path/filepath"

	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/pngfiles"
	"github.com/cuaplan/cuaplan/internal/record"
)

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

func (s *slides) Perform(context.Context, string) error {
	return errors.New("a preflight has no desktop")
}
