package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// TidiedFile lists what Tidy removed or renamed in a folder.
const TidiedFile = "tidied.txt"

// Tidy makes a folder fit to seal after other programs have written in it. It removes links, pipes, sockets and
// devices, which hold no data, and gives a plain name to a file that a line of SumsFile could not name.
func Tidy(dir string) error {
	var changes strings.Builder
	err := tidyFolder(dir, ".", &changes)
	if changes.Len() == 0 {
		return err
	}
	list := filepath.Join(dir, TidiedFile)
	earlier, _ := os.ReadFile(list) // only a resumed run has one
	return errors.Join(err, WriteFile(list, append(earlier, changes.String()...)))
}

var lineBreaks = strings.NewReplacer("\r", "_", "\n", "_")

func tidyFolder(root, folder string, changes *strings.Builder) error {
	entries, err := os.ReadDir(filepath.Join(root, folder))
	errs := []error{err}
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		path := filepath.Join(root, name)
		if !entry.IsDir() && !entry.Type().IsRegular() {
			what := "a pipe, socket or device"
			if target, err := os.Readlink(path); err == nil {
				what = fmt.Sprintf("a link to %q", target)
			}
			fmt.Fprintf(changes, "removed %q, %s\n", name, what)
			errs = append(errs, os.Remove(path))
			continue
		}
		allowOwner(path, entry)
		if lineBreaks.Replace(strings.ToValidUTF8(entry.Name(), "_")) != entry.Name() {
			renamed := filepath.Join(folder, "renamed-"+Digest([]byte(entry.Name()))[:16])
			fmt.Fprintf(changes, "renamed %q to %q\n", name, renamed)
			errs, name = append(errs, os.Rename(path, filepath.Join(root, renamed))), renamed
		}
		if entry.IsDir() {
			errs = append(errs, tidyFolder(root, name, changes))
		}
	}
	return errors.Join(errs...)
}

// allowOwner lets the owner read a file or use a folder. Where it cannot, whoever next opens the path says so.
func allowOwner(path string, entry fs.DirEntry) {
	needed := fs.FileMode(0o400)
	if entry.IsDir() {
		needed = folderMode
	}
	if info, err := entry.Info(); err == nil && info.Mode()&needed != needed {
		_ = os.Chmod(path, info.Mode()|needed)
	}
}
