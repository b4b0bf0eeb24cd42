package trace

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

// folder is a bundle's files. Its root refuses any path or link that leads outside.
type folder struct {
	root *os.Root
	// sizes has each regular file by its slash-separated path, and refused each other thing that is no folder.
	sizes   map[string]int64
	refused map[string]bool
}

// list finds the bundle's files without opening one, as opening a pipe would wait for ever.
// It returns false for a folder past the limits.
func (f *folder) list(findings *Findings) bool {
	f.sizes, f.refused = map[string]int64{}, map[string]bool{}
	entries, total := 0, int64(0)
	err := fs.WalkDir(f.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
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
			findings.onFile(name, 0, codeFileRefused, "%s; a bundle holds only regular files of its own", cause(err))
			return nil
		}
		f.sizes[name] = size
		if total += size; total > maxBundleBytes {
			return errTooManyBytes
		}
		return nil
	})
	if err != nil {
		findings.onFile(".", 0, codeLimit, tooLarge, cause(err))
	}
	return err == nil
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
		findings.onFile(name, 0, codeFileRefused, "it cannot be read: %s", cause(err))
	}
	return data, err == nil
}

// cause words an error without the local path that it may hold.
func cause(err error) phrase {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return phrase(err.Error())
}
