package record

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
)

// Sums has the digest of each file in a folder. Paths use slashes.
// A large run has millions of files in like folders, so a folder's path and a file's name are each kept once.
type Sums struct {
	// byDir has each folder's files in the order of their names.
	byDir map[string][]sum
	// names has each file name once. A sum holds no pointer, so the collector passes over it.
	names []string
	count int
}

type sum struct {
	name   uint32
	digest [sha256.Size]byte
	// listed says that the SumsFile has the name, and same that it has this digest for it.
	listed, same bool
}

// SumsOf hashes the files that a seal of dir covers.
func SumsOf(dir string) (Sums, error) {
	sums := Sums{byDir: map[string][]sum{}}
	places := map[string]uint32{}
	err := sumFolder(dir, func(file, digest string) {
		place, known := places[path.Base(file)]
		if !known {
			name := strings.Clone(path.Base(file))
			place, sums.names = uint32(len(sums.names)), append(sums.names, name)
			places[name] = place
		}
		entry := sum{name: place}
		_, _ = hex.Decode(entry.digest[:], []byte(digest)) // sumFolder encoded it
		folder := strings.Clone(path.Dir(file))
		sums.byDir[folder] = append(sums.byDir[folder], entry)
		sums.count++
	})
	for folder, files := range sums.byDir {
		sums.byDir[folder] = slices.Clone(files) // without the room that append left
	}
	return sums, err
}

func (s Sums) find(file string) *sum {
	files, name := s.byDir[path.Dir(file)], path.Base(file)
	i, found := slices.BinarySearchFunc(files, name, func(other sum, name string) int {
		return strings.Compare(s.names[other.name], name)
	})
	if !found || file != path.Clean(file) {
		return nil
	}
	return &files[i]
}

// Of gives a file's digest in hex, or "" if there is no such file.
func (s Sums) Of(file string) string {
	if found := s.find(file); found != nil {
		return hex.EncodeToString(found.digest[:])
	}
	return ""
}

// Len counts the files.
func (s Sums) Len() int { return s.count }

// Dirs lists, in order, the folders that hold a file. The top one is ".".
func (s Sums) Dirs() []string { return slices.Sorted(maps.Keys(s.byDir)) }

// In yields, in order, the names of the files in one folder.
func (s Sums) In(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, file := range s.byDir[dir] {
			if !yield(s.names[file.name]) {
				return
			}
		}
	}
}
