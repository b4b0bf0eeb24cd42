package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// SumsFile lists every other file of a sealed folder, as sha256sum does.
const SumsFile = "SHA256SUMS"

// ErrUnsealed says that a folder has no SumsFile.
var ErrUnsealed = errors.New("the folder has no " + SumsFile + ", so it was never sealed")

// Sums maps the slash-separated path of each file in a folder to its digest.
type Sums map[string]string

// Seal writes dir's SumsFile and returns that file's own digest, the seal.
func Seal(dir string) (string, error) {
	if err := MakeDir(dir); err != nil {
		return "", err
	}
	sums, err := sumFolder(dir)
	if err != nil {
		return "", err
	}
	var listing bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		fmt.Fprintf(&listing, "%s  %s\n", sums[name], name)
	}
	return Digest(listing.Bytes()), WriteFile(filepath.Join(dir, SumsFile), listing.Bytes())
}

// CheckSeal compares dir with its SumsFile. It returns the seal and the sums, or each difference joined in one error.
func CheckSeal(dir string) (string, Sums, error) {
	listing, err := os.ReadFile(filepath.Join(dir, SumsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, ErrUnsealed
	} else if err != nil {
		return "", nil, err
	}
	sums, err := sumFolder(dir)
	if err != nil {
		return "", nil, err
	}
	unlisted := maps.Clone(sums)
	var differences []error
	for line := range strings.Lines(string(listing)) {
		want, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "  ")
		if got, there := sums[name]; !there {
			differences = append(differences, fmt.Errorf("%s is listed in %s but is missing", name, SumsFile))
		} else if got != want {
			differences = append(differences, fmt.Errorf("%s changed after the folder was sealed", name))
		}
		delete(unlisted, name)
	}
	for _, name := range slices.Sorted(maps.Keys(unlisted)) {
		differences = append(differences, fmt.Errorf("%s is not listed in %s", name, SumsFile))
	}
	return Digest(listing), sums, errors.Join(differences...)
}

// sumFolder hashes the files under dir side by side.
func sumFolder(dir string) (Sums, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() || name == SumsFile || entry.Name() == ".DS_Store":
			return nil
		case !entry.Type().IsRegular() || strings.ContainsAny(name, "\r\n"):
			return fmt.Errorf("%q is not a regular file with a one-line name, so it cannot be part of a record", name)
		}
		names = append(names, name)
		return nil
	})
	if err != nil {
		return nil, err
	}
	digests := make([]string, len(names))
	workers := runtime.GOMAXPROCS(0)
	var group errgroup.Group
	for worker := range workers {
		group.Go(func() (err error) {
			buffer := make([]byte, 128<<10)
			for i := worker; i < len(names) && err == nil; i += workers {
				digests[i], err = sumFile(filepath.Join(dir, names[i]), buffer)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	sums := make(Sums, len(names))
	for i, name := range names {
		sums[name] = digests[i]
	}
	return sums, nil
}

func sumFile(path string, buffer []byte) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	// Hiding the file's WriteTo makes the copy use the shared buffer.
	_, err = io.CopyBuffer(hash, struct{ io.Reader }{file}, buffer)
	return hex.EncodeToString(hash.Sum(nil)), err
}
