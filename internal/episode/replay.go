package episode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/record"
)

// Replay reads the journal in dir. It rebuilds each request and holds it to its recorded digest,
// and judges each response again. If each is not nil, it is lent the bytes of every request in turn.
func Replay(dir string, each func(number int, body []byte)) (*History, error) {
	r := replayer{dir: dir, each: each}
	path, line := filepath.Join(dir, JournalFile), 0
	for e, err := range record.Entries[entry](path) {
		if err != nil {
			return nil, err
		}
		line++
		if err = r.history.apply(e); err == nil {
			err = r.rebuild(e)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, line, err)
		}
	}
	return &r.history, nil
}

// Request gives the very bytes of a call, counted from 1.
func Request(dir string, number int) ([]byte, error) {
	var request []byte
	history, err := Replay(dir, func(n int, body []byte) {
		if n == number {
			request = bytes.Clone(body)
		}
	})
	if err == nil && request == nil {
		err = fmt.Errorf("%w %d: the journal holds %d, counted from 1", ErrNoRequest, number, len(history.Steps))
	}
	return request, err
}

// ErrNoRequest says that an episode did not make the call that was asked for.
var ErrNoRequest = errors.New("there is no request")

type replayer struct {
	dir          string
	each         func(int, []byte)
	history      History
	conversation *bedrock.Conversation
	image        []byte // the newest, in a buffer that is used again
}

func (r *replayer) rebuild(e entry) error {
	h := &r.history
	switch {
	case e.Start != nil:
		r.conversation = h.conversation(r.each != nil)
	case e.Screenshot != nil:
		if err := r.load(*e.Screenshot); err != nil {
			return err
		}
		if err := guest.CheckPNG(r.image, h.Contract.Screen.Size()); err != nil {
			return fmt.Errorf("%s: %w", e.Screenshot.Name, err)
		}
	case e.Call != nil:
		return r.ask(*e.Call)
	case e.Response != nil:
		r.conversation.Hear(h.turn)
	}
	return nil
}

func (r *replayer) ask(c call) error {
	h, mediaType := &r.history, bedrock.PNG
	if c.JPEG != nil {
		if h.Contract.Image != contract.ImageFit {
			return errors.New("a screenshot was converted, which the contract does not allow")
		}
		if err := r.load(*c.JPEG); err != nil {
			return err
		}
		mediaType = bedrock.JPEG
	}
	rebuilt := r.conversation.Ask(bedrock.Image{MediaType: mediaType, Data: r.image})
	if describe(rebuilt) != c.request || rebuilt.Size > h.Contract.MaxRequestBytes {
		return fmt.Errorf("request %d, rebuilt from the contract, the instruction, the screenshots and the responses, is not the one recorded", len(h.Steps))
	}
	if r.each != nil {
		r.each(len(h.Steps), rebuilt.Body)
	}
	return nil
}

func (r *replayer) load(f file) error {
	path := filepath.Join(r.dir, f.Name)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() != int64(f.Bytes) || f.Bytes > guest.MaxResponseBytes {
		return fmt.Errorf("%s is missing, or is not the image that was recorded", f.Name)
	}
	opened, err := os.Open(path)
	if err != nil {
		return err
	}
	defer opened.Close()
	r.image = slices.Grow(r.image[:0], f.Bytes)[:f.Bytes]
	_, err = io.ReadFull(opened, r.image)
	return err
}
