package record

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// SumsFile lists every other file of a sealed folder, as sha256sum does.
const SumsFile = "SHA256SUMS"

// maxSumsBytes allows for millions of files. maxMissing ends the reading of a list that is of another folder.
const (
	maxSumsBytes = 1 << 30
	maxMissing   = 1000
)

// ErrUnsealed says that a folder has no SumsFile.
var ErrUnsealed = errors.New("the folder has no " + SumsFile + ", so it was never sealed")

// Seal writes dir's SumsFile and returns that file's own digest, the seal.
func Seal(dir string) (string, error) {
	seal := sha256.New()
	err := writeStream(filepath.Join(dir, SumsFile), func(file *os.File) error {
		listing := bufio.NewWriter(io.MultiWriter(file, seal))
		err := sumFolder(dir, func(name, digest string) {
			if name != filepath.Base(file.Name()) {
				fmt.Fprintf(listing, "%s  %s\n", digest, name)
			}
		})
		return errors.Join(err, listing.Flush())
	})
	return hex.EncodeToString(seal.Sum(nil)), err
}

// CheckSeal compares dir with its SumsFile. It returns the seal, the sums of the files as they are, and each
// difference joined in one error. Its memory depends on the files that are there, whatever the SumsFile claims.
func CheckSeal(dir string) (string, Sums, error) {
	listing := filepath.Join(dir, SumsFile)
	if err := requireRegular(listing, maxSumsBytes); errors.Is(err, fs.ErrNotExist) {
		return "", Sums{}, ErrUnsealed
	} else if err != nil {
		return "", Sums{}, fmt.Errorf("cannot read %s: %w", SumsFile, err)
	}
	sums, err := SumsOf(dir)
	if err != nil {
		return "", Sums{}, err
	}
	seal, missing, err := sums.tickOff(listing)
	if err != nil {
		return "", Sums{}, err
	}
	var differences []error
	for _, folder := range sums.Dirs() {
		for _, file := range sums.byDir[folder] {
			if file.same {
				continue
			}
			wrong := "changed after the folder was sealed"
			if !file.listed {
				wrong = "is not listed in " + SumsFile
			}
			differences = append(differences, fmt.Errorf("%s %s", path.Join(folder, sums.names[file.name]), wrong))
		}
	}
	for _, name := range missing {
		differences = append(differences, fmt.Errorf("%s is listed in %s but is missing", name, SumsFile))
	}
	return seal, sums, errors.Join(differences...)
}

// tickOff marks each file that the listing names. It gives the listing's own digest, and the names that are no file's.
func (s Sums) tickOff(listing string) (seal string, missing []string, err error) {
	file, err := os.Open(listing)
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	hash := sha256.New()
	lines := bufio.NewReaderSize(io.TeeReader(file, hash), 8<<10)
	for number := 1; len(missing) <= maxMissing; number++ {
		line, err := lines.ReadSlice('\n')
		tooLong := errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !tooLong && !errors.Is(err, io.EOF) {
			return "", nil, err
		} else if len(line) == 0 {
			return hex.EncodeToString(hash.Sum(nil)), missing, nil
		}
		digest, name, _ := strings.Cut(strings.TrimSuffix(string(line), "\n"), "  ")
		name = strings.TrimPrefix(name, "./")
		switch found := s.find(name); {
		case tooLong || len(digest) != 2*sha256.Size || found != nil && found.listed:
			return "", nil, fmt.Errorf("line %d of %s is not the digest and the name of a further file", number, SumsFile)
		case found == nil:
			missing = append(missing, name)
		default:
			found.listed, found.same = true, digest == hex.EncodeToString(found.digest[:])
		}
	}
	return "", nil, fmt.Errorf("%s lists more than %d files that are missing, such as %s", SumsFile, maxMissing, missing[0])
}
