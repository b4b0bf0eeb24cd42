package preflight

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"

	"github.com/cuaplan/cuaplan/internal/guest"
)

// LoadFrames reads the first PNGs of a folder, by name and up to that many. Other files are passed over.
func LoadFrames(dir string, size image.Point, most int) ([][]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("screenshots must be a folder of PNG files: %w", err)
	}
	var frames [][]byte
	for _, entry := range entries {
		name := entry.Name()
		// A hidden one, such as macOS's ._shot.png, is not an image.
		if len(frames) == most || entry.IsDir() || strings.HasPrefix(name, ".") || !strings.EqualFold(filepath.Ext(name), ".png") {
			continue
		}
		frame, err := loadFrame(filepath.Join(dir, name), size)
		if err != nil {
			return nil, fmt.Errorf("the screenshot %q: %w", name, err)
		}
		frames = append(frames, frame)
	}
	if len(frames) == 0 {
		return nil, fmt.Errorf("the folder %s holds no .png file; add some of %dx%d, or leave screenshots out for the built-in ones", dir, size.X, size.Y)
	}
	return frames, nil
}

func loadFrame(path string, size image.Point) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > guest.MaxResponseBytes {
		return nil, fmt.Errorf("it is not a regular file of at most %d MiB", guest.MaxResponseBytes>>20)
	}
	frame, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return frame, guest.CheckPNG(frame, size)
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
