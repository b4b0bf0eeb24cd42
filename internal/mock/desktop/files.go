package desktop

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
)

const (
	home       = "/home/user"
	maxFiles   = 1000
	maxNameLen = 255
)

// The words are those of the C library, so that a checker sees what a real guest prints.
//
//nolint:staticcheck // the capitals are theirs
var (
	errMissing   = errors.New("No such file or directory")
	errExists    = errors.New("File exists")
	errIsFolder  = errors.New("Is a directory")
	errNotFolder = errors.New("Not a directory")
	errNotEmpty  = errors.New("Directory not empty")
	errInvalid   = errors.New("Invalid argument")
	errLongName  = errors.New("File name too long")
	errFull      = errors.New("No space left on device")
)

type kind int

const (
	absent kind = iota
	folder
	document
)

// files is the home folder: what is at each clean, absolute path. Documents have no content.
type files map[string]kind

type entry struct {
	name string
	kind kind
}

func startingFiles() files {
	return files{
		home:                           folder,
		home + "/Desktop":              folder,
		home + "/Desktop/archive":      folder,
		home + "/Desktop/drafts":       folder,
		home + "/Desktop/drafts/a.txt": document,
		home + "/Desktop/photos":       folder,
		home + "/Desktop/budget.csv":   document,
		home + "/Desktop/notes.txt":    document,
		home + "/Documents":            folder,
		home + "/Documents/letter.txt": document,
		home + "/Downloads":            folder,
	}
}

func within(name, dir string) bool {
	return name == dir || strings.HasPrefix(name, dir+"/")
}

// list gives what is in dir, folders first and then by name.
func (f files) list(dir string) []entry {
	var entries []entry
	for name, kind := range f {
		if path.Dir(name) == dir {
			entries = append(entries, entry{path.Base(name), kind})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name))
	})
	return entries
}

// free says why nothing can be put at name.
func (f files) free(name string) error {
	switch {
	case f[name] != absent:
		return errExists
	case f[path.Dir(name)] == absent:
		return errMissing
	case f[path.Dir(name)] != folder:
		return errNotFolder
	case len(path.Base(name)) > maxNameLen:
		return errLongName
	}
	return nil
}

func (f files) create(name string, kind kind) error {
	if err := f.free(name); err != nil {
		return err
	}
	if len(f) >= maxFiles {
		return errFull
	}
	f[name] = kind
	return nil
}

func (f files) move(from, to string) error {
	if f[from] == absent {
		return errMissing
	}
	if err := f.free(to); err != nil {
		return err
	}
	if within(to, from) {
		return errInvalid
	}
	for name, kind := range f.remove(from) {
		f[to+strings.TrimPrefix(name, from)] = kind
	}
	return nil
}

// remove takes away top and all below it, and returns them.
func (f files) remove(top string) files {
	removed := files{}
	for name, kind := range f {
		if within(name, top) {
			removed[name] = kind
			delete(f, name)
		}
	}
	return removed
}
