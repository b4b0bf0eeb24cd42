package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// RequireEmpty refuses an output folder that already holds something.
func RequireEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("cannot use %s as the output folder: %w", dir, err)
	case len(entries) > 0:
		return fmt.Errorf("the output folder %s is not empty, and nothing is overwritten; name a new or empty one", dir)
	}
	return nil
}

// RequireOutside refuses an output folder inside a sealed folder, or inside one of those that are read.
// It compares files and not names, so that no link or spelling leads inside.
func RequireOutside(out string, read []string) error {
	dir, err := filepath.Abs(out)
	if err != nil {
		return err
	}
	own, _ := os.Stat(dir) // SameFile is false for what cannot be seen
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if target, err := filepath.EvalSymlinks(dir); err == nil {
			dir = target
		}
		above, _ := os.Stat(dir)
		if exists(filepath.Join(dir, SumsFile)) && exists(filepath.Join(dir, NoTrainingFile)) && !os.SameFile(above, own) {
			return fmt.Errorf("the output folder %s is inside the run folder %s, whose seal it would break; name a folder outside it", out, dir)
		}
		for _, other := range read {
			if info, _ := os.Stat(other); os.SameFile(above, info) {
				return fmt.Errorf("the output folder %s is inside %s, which is only read; name a folder outside it", out, other)
			}
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
