package episode

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/guest"
)

// requests builds an episode's requests from its history and the images in its folder.
// A stored run is held to their digests, so every byte here and in account.go is a part of the format.
type requests struct {
	dir          string
	history      *History
	store        bedrock.Store // nil where only digests are needed
	conversation *bedrock.Conversation

	// The image that was read last, which is mostly the next to be needed.
	heldName string
	held     []byte
}

// message is the user message of a step. The first of a conversation also begins that.
func (r *requests) message(step int, startsOver bool) bedrock.Message {
	h := r.history
	if step > 1 && !startsOver {
		return r.results(h.Steps[step-2])
	}
	r.conversation = bedrock.NewConversation(h.Contract, h.MaxSteps(), r.store)
	blocks := []bedrock.Block{{Text: h.Instruction}}
	if step == 1 {
		return bedrock.Message{Blocks: append(blocks, r.image(h.views[0].file))}
	}
	blocks = append(blocks, bedrock.Block{Text: h.account(h.Steps[:step-1])})
	for _, view := range h.newestViews() {
		blocks = append(blocks, bedrock.Block{Text: view.caption()}, r.image(view.file))
	}
	return bedrock.Message{Blocks: blocks}
}

// results answers each tool call of a step.
func (r *requests) results(step Step) (message bedrock.Message) {
	for i, act := range step.Acts {
		result := bedrock.Result{CallID: r.history.turn.Calls[i].ID, IsError: act.Verdict == Block}
		if view, shown := r.history.viewOf(act.After); shown {
			result.Block = r.image(view.file)
		} else {
			result.Text = r.history.resultText(act)
		}
		message.Results = append(message.Results, result)
	}
	return message
}

func (s Setup) resultText(act Act) string {
	switch {
	case act.Verdict == Block:
		return "Not run: " + act.Reason + "."
	case act.Action.Kind == action.CursorPosition:
		at := s.actionRules().ToModel(*act.Pointer)
		return fmt.Sprintf("X=%d,Y=%d", at.X, at.Y)
	}
	return "Done."
}

// hear adds the newest turn to the conversation.
func (r *requests) hear() {
	h, turn := r.history, r.history.turn
	if h.rules().StartsOver {
		turn, _ = turn.WithoutBlankText() // where that breaks a signature, the conversation is not used again
	}
	r.conversation.Hear(turn)
}

func (r *requests) image(f file) bedrock.Block {
	load := func() ([]byte, error) { return r.load(f) }
	return bedrock.Block{Image: &bedrock.Image{MediaType: f.mediaType(), Bytes: f.Bytes, Load: load}}
}

// load gives an image's bytes, which are valid until the next is loaded.
func (r *requests) load(f file) ([]byte, error) {
	if f.Name == r.heldName {
		return r.held, nil
	}
	path := filepath.Join(r.dir, f.Name)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() != int64(f.Bytes) || f.Bytes > guest.MaxResponseBytes {
		return nil, fmt.Errorf("%s is missing, or is not the image that was recorded", f.Name)
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	r.heldName, r.held = f.Name, slices.Grow(r.held[:0], f.Bytes)[:f.Bytes]
	_, err = io.ReadFull(opened, r.held)
	return r.held, err
}
