package record

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// SumsFile lists every other file of a sealed folder, as sha256sum does.
const SumsFile = "SHA256SUMS"

const maxSumsBytes = 1 << 30

// ErrUnsealed says that a folder has no SumsFile.
var ErrUnsealed = errors.New("the folder has no " + SumsFile + ", so it was never sealed")

// Sums maps the slash-separated path of each file in a folder to its digest.
type Sums map[string]string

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

// CheckSeal compares dir with its SumsFile. It returns the seal, the sums of the files as they are, and each difference joined in one error.
func CheckSeal(dir string) (string, Sums, error) {
	seal, sums, err := readSums(filepath.Join(dir, SumsFile))
	if err != nil {
		return "", nil, err
	}
	var differences []error
	present := 0
	err = sumFolder(dir, func(name, digest string) {
		present++
		if listed, there := sums[name]; !there {
			differences, sums[name] = append(differences, fmt.Errorf("%s is not listed in %s", name, SumsFile)), digest
		} else if listed != digest {
			differences, sums[name] = append(differences, fmt.Errorf("%s changed after the folder was sealed", name)), digest
		}
	})
	if err != nil {
		return "", nil, err
	}
	if present < len(sums) {
		missing := maps.Clone(sums)
		if err := walkFiles(dir, func(name string) { delete(missing, name) }); err != nil {
			return "", nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(missing)) {
			differences = append(differences, fmt.Errorf("%s is listed in %s but is missing", name, SumsFile))
			delete(sums, name)
		}
	}
	return seal, sums, errors.Join(differences...)
}

// readSums reads line by line, so that a file which is no listing is refused at once, whatever its size.
func readSums(path string) (string, Sums, error) {
	if err := requireRegular(path, maxSumsBytes); errors.Is(err, fs.ErrNotExist) {
		return "", nil, ErrUnsealed
	} else if err != nil {
		return "", nil, fmt.Errorf("cannot read %s: %w", SumsFile, err)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	seal, sums := sha256.New(), Sums{}
	listing := bufio.NewReaderSize(io.TeeReader(file, seal), 64<<10)
	for {
		line, err := listing.ReadSlice('\n')
		tooLong := errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !tooLong && !errors.Is(err, io.EOF) {
			return "", nil, err
		} else if len(line) == 0 {
			return hex.EncodeToString(seal.Sum(nil)), sums, nil
		}
		digest, name, _ := strings.Cut(strings.TrimSuffix(string(line), "\n"), "  ")
		name = strings.TrimPrefix(name, "./")
		if _, twice := sums[name]; twice || tooLong || len(digest) != 2*sha256.Size {
			return "", nil, fmt.Errorf("line %d of %s is not the digest and the name of a further file", len(sums)+1, SumsFile)
		}
		sums[name] = digest
	}
}
