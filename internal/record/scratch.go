package record

import (
	"errors"
	"os"
)

// Scratch is a file with no name, for what is too large to hold in memory. Even a crash leaves nothing of it.
type Scratch struct{ *os.File }

// OpenScratch makes a scratch file on the disk that holds dir. The system's temporary folder may be memory.
func OpenScratch(dir string) (Scratch, error) {
	file, err := os.CreateTemp(dir, ".scratch.*"+partialSuffix)
	if err != nil {
		return Scratch{}, writeError(err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return Scratch{}, writeError(errors.Join(err, file.Close()))
	}
	return Scratch{file}, nil
}

// WriteAt fails as a record's write does, since it shares their disk.
func (s Scratch) WriteAt(data []byte, offset int64) (int, error) {
	n, err := s.File.WriteAt(data, offset)
	return n, writeError(err)
}
