package episode

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/record"
)

// Replay reads the journal in dir. It rebuilds each request and holds it to its recorded digest,
// and judges each response again. If each is not nil, it is lent the bytes of every request in turn,
// with the number of its step. A step has a second request if its first was refused as too large.
func Replay(dir string, each func(step int, body []byte)) (*History, error) {
	r := replayer{requests: requests{dir: dir, history: &History{}}, each: each}
	buffer := imageBuffers.Get().(*[]byte)
	r.held = *buffer
	defer func() {
		*buffer = r.held
		imageBuffers.Put(buffer)
	}()
	if each != nil {
		r.store = &bedrock.Memory{}
	}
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
	return r.history, nil
}

// imageBuffers lets the thousands of episodes of a run be read with a few.
var imageBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Request gives the very bytes of a step's call, counted from 1.
func Request(dir string, number int) ([]byte, error) {
	var request []byte
	history, err := Replay(dir, func(step int, body []byte) {
		if step == number {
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
	requests
	each func(int, []byte)
	body []byte // the newest request, in a buffer that is used again
}

func (r *replayer) rebuild(e entry) error {
	switch {
	case e.Screenshot != nil:
		data, err := r.load(e.Screenshot.file)
		if err != nil {
			return err
		}
		if err := guest.CheckPNG(data, r.history.Contract.Screen.Size()); err != nil {
			return fmt.Errorf("%s: %w", e.Screenshot.Name, err)
		}
	case e.Call != nil:
		return r.ask(*e.Call)
	case e.Response != nil && r.history.phase != unanswered:
		r.hear()
	}
	return nil
}

func (r *replayer) ask(c call) error {
	step, limits := len(r.history.Steps), r.history.Contract
	message := r.message(step, c.NewConversation)
	rebuilt, err := r.conversation.Ask(step, message)
	if err != nil {
		return err
	}
	hasTooManyImages := limits.MaxImages > 0 && rebuilt.Images > limits.MaxImages
	if describe(rebuilt) != c.request || rebuilt.Size > limits.MaxRequestBytes || hasTooManyImages {
		return fmt.Errorf("request %d, rebuilt from the contract, the instruction, the screenshots and the responses, "+
			"is not the one recorded", step)
	}
	if r.each != nil {
		r.body = slices.Grow(r.body[:0], rebuilt.Size)[:rebuilt.Size]
		if _, err = rebuilt.Body.ReadAt(r.body, 0); err == nil {
			r.each(step, r.body)
		}
	}
	return err
}
