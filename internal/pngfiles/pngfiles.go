// Package pngfiles finds the screenshots in a folder as people keep it.
package pngfiles

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// List gives the paths of a folder's PNG files, 2.png before 10.png, and passes over all else. To find none is an error.
func List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("screenshots should be a folder of PNG files: %w", err)
	}
	var paths []string
	for _, entry := range entries {
		// A hidden one, such as macOS's ._shot.png, is not an image.
		if strings.HasPrefix(entry.Name(), ".") || !strings.EqualFold(filepath.Ext(entry.Name()), ".png") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("the folder %s holds no .png file; add some, or leave screenshots out for the built-in ones", dir)
	}
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(sortKey(a), sortKey(b)) })
	return paths, nil
}

var digits = regexp.MustCompile(`\d+`)

func sortKey(path string) string {
	return digits.ReplaceAllStringFunc(filepath.Base(path), func(number string) string { return fmt.Sprintf("%020s", number) })
}
