package record

import (
	"fmt"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	// rereadBytes is the size up to which a file is read each time. A quick edit can leave its times as they were.
	rereadBytes = 1 << 20
	// unreadBytes is the size past which a file, such as a disk image, is known by its size and time alone.
	unreadBytes = 512 << 20
)

// FileDigests hashes files outside a record, and a large one only when it has changed. The zero value is ready.
type FileDigests struct{ byState sync.Map }

// fileState changes with each write, since no program can set a file's time of change.
type fileState struct {
	path    string
	inode   uint64
	size    int64
	changed unix.Timespec
}

// Of gives the SHA-256 of a regular file that can be read, and "" for any other path.
func (d *FileDigests) Of(path string) string {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFREG {
		return ""
	}
	read := func() string {
		if digest, err := sumFile(path, nil); err == nil {
			return digest
		}
		return ""
	}
	switch {
	case info.Size <= rereadBytes:
		return read()
	case info.Size > unreadBytes:
		return Digest(fmt.Appendf(nil, "%d bytes, written at %d", info.Size, info.Mtim.Nano()))
	}
	once, _ := d.byState.LoadOrStore(fileState{path, info.Ino, info.Size, info.Ctim}, sync.OnceValue(read))
	return once.(func() string)()
}
