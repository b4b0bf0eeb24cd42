package episode

import (
	"fmt"
	"path/filepath"

	"github.com/cuaplan/cuaplan/internal/record"
)

// Skim reads the journal in dir as far as it is written. Unlike Replay it opens no screenshot and
// rebuilds no request, so it is quick enough to follow an episode that is running.
func Skim(dir string) (*History, error) {
	h, path := &History{}, filepath.Join(dir, JournalFile)
	for e, err := range record.Entries[entry](path) {
		if err != nil {
			return nil, err
		}
		if err := h.apply(e); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return h, nil
}

// LastScreenshot names the newest screenshot in the episode's folder, or is empty if none was taken.
func (r Record) LastScreenshot() string {
	if r.Screenshots == 0 {
		return ""
	}
	return imageName(r.Screenshots-1, originalPNG)
}
