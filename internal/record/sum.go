package record

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// walkFiles visits, in order, the files that a seal covers.
func walkFiles(dir string, visit func(name string)) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() || name == SumsFile || entry.Name() == ".DS_Store":
			return nil
		case !entry.Type().IsRegular() || strings.ContainsAny(name, "\r\n"):
			return fmt.Errorf("%q is not a regular file with a one-line name, so it cannot be part of a record", name)
		}
		visit(name)
		return nil
	})
}

// batch is a few files that one goroutine hashes.
type batch struct {
	names, digests []string
	err            error
	done           chan struct{}
}

// sumFolder hashes the files under dir side by side, and gives each digest to yield in the order of the walk.
// Only a few are held at a time, since a large run has millions.
func sumFolder(dir string, yield func(name, digest string)) (err error) {
	const batchSize = 8
	workers := runtime.GOMAXPROCS(0)
	batches, work, walked := make(chan *batch, 2*workers), make(chan *batch, 2*workers), error(nil)
	for range workers {
		go func() {
			buffer := make([]byte, 128<<10)
			for b := range work {
				b.hash(dir, buffer)
			}
		}()
	}
	go func() {
		defer close(batches)
		defer close(work)
		var names []string
		send := func() {
			b := &batch{names: names, done: make(chan struct{})}
			work <- b
			batches <- b
			names = nil
		}
		walked = walkFiles(dir, func(name string) {
			if names = append(names, name); len(names) == batchSize {
				send()
			}
		})
		send()
	}()
	for b := range batches {
		<-b.done
		err = cmp.Or(err, b.err)
		for i, digest := range b.digests {
			yield(b.names[i], digest)
		}
	}
	return cmp.Or(err, walked)
}

func (b *batch) hash(dir string, buffer []byte) {
	defer close(b.done)
	for _, name := range b.names {
		digest, err := sumFile(filepath.Join(dir, name), buffer)
		b.digests, b.err = append(b.digests, digest), cmp.Or(b.err, err)
	}
}

func sumFile(path string, buffer []byte) (string, error) {
	file, err := openRegular(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	// Hiding the file's WriteTo makes the copy use the shared buffer.
	_, err = io.CopyBuffer(hash, struct{ io.Reader }{file}, buffer)
	return hex.EncodeToString(hash.Sum(nil)), errors.Join(err, file.Close())
}
