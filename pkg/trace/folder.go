package trace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/cuaplan/cuaplan/internal/record"
)

// smallBundleBytes is about an episode of 100 actions.
const smallBundleBytes = 256 << 10

// folder is a bundle's files. Its root refuses any path or link that leads outside.
type folder struct {
	root *os.Root
	dir  string
	// sizes has each regular file by its slash-separated path, and refused each other thing that is no folder.
	sizes   map[string]int64
	refused map[string]bool
	bytes   int64

	findings  Findings
	pastLimit bool
}

// openFolder finds the bundle's files without opening one, as opening a pipe would wait for ever.
func openFolder(dir string) (*folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open the bundle %s: %s; name the folder that holds %s",
			dir, withoutPath(err), ManifestFile)
	}
	f := &folder{root: root, dir: dir, sizes: map[string]int64{}, refused: map[string]bool{}}
	if err := f.list(); err != nil {
		f.pastLimit = true
		f.findings.onFile(".", 0, codeLimit, tooLarge, withoutPath(err))
	}
	return f, nil
}

func (f *folder) close() { _ = f.root.Close() } // nothing was written

func (f *folder) isLarge() bool { return f.bytes > smallBundleBytes }

func (f *folder) list() error {
	entries := 0
	return fs.WalkDir(f.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if entries++; entries > maxFiles {
			return errTooManyFiles
		}
		if err == nil && entry.IsDir() {
			if strings.Count(name, "/") >= maxFolderDepth {
				return errFoldersTooDeep
			}
			return nil
		}
		size, err := f.sizeOf(name, entry, err)
		if err != nil {
			f.refused[name] = true
			f.findings.onFile(name, 0, codeFileRefused, "%s; a bundle holds only regular files of its own",
				withoutPath(err))
			return nil
		}
		f.sizes[name] = size
		if f.bytes += size; f.bytes > maxBundleBytes {
			return errTooManyBytes
		}
		return nil
	})
}

func (f *folder) sizeOf(name string, entry fs.DirEntry, walkErr error) (int64, error) {
	if walkErr != nil {
		return 0, walkErr
	}
	info, err := entry.Info()
	if entry.Type() == fs.ModeSymlink {
		info, err = f.root.Stat(name)
	}
	switch {
	case err != nil:
		return 0, errors.New("it is a link that is broken, absolute or leaves the bundle")
	case !info.Mode().IsRegular():
		return 0, errors.New("it is not a regular file")
	}
	return info.Size(), nil
}

func (f *folder) has(name string) bool {
	_, ok := f.sizes[name]
	return ok
}

// open asks not to block, which means nothing to a regular file but saves half the system calls of opening one.
func (f *folder) open(name string) (*os.File, error) {
	return f.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// readWhole reads a file that is not a JSON table.
func (f *folder) readWhole(name string, findings *Findings) ([]byte, bool) {
	if f.sizes[name] > maxPieceBytes {
		findings.onFile(name, 0, codeLimit, "the file is larger than 16 MiB")
		return nil, false
	}
	data, err := f.root.ReadFile(name)
	if err != nil {
		findings.unreadable(name, err)
	}
	return data, err == nil
}

// withoutPath words an error without the local path that it may hold.
func withoutPath(err error) phrase { return phrase(record.WithoutPath(err).Error()) }
