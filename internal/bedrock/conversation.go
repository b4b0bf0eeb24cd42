package bedrock

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/contract"
)

const (
	maxCacheMarkers = 4
	cacheMarker     = `,"cache_control":{"type":"ephemeral"}`
	// closing follows the last message of every request.
	closing = "]}"
)

// Request is one call. Its Body is nil without a store, and valid until the conversation next changes.
type Request struct {
	Payload
	Load
	// Marked says that the request holds a cache marker.
	Marked bool
}

// Load is what a request takes of the endpoint's limits.
type Load struct {
	Bytes, Images int
	// MostInputTokens is an upper bound.
	MostInputTokens int
}

// Within says that a request with this load is within the contract's limits and the model's context.
func (l Load) Within(c contract.Contract) bool {
	return l.Bytes <= c.MaxRequestBytes && l.Images <= c.ImageLimit() && l.MostInputTokens <= mostInputTokens(c)
}

// Conversation builds requests. It can only grow, so each request holds the messages of the one before,
// and each image is encoded once.
//
// It writes JSON by hand because a marshaller would reformat the model's own blocks.
type Conversation struct {
	contract contract.Contract
	steps    int // the most of the episode
	store    Store
	failed   error // the first write that did

	size, images, tokens int
	marked               bool
	// hash covers what is in the store. A marker that moves is not there, but is put in as the request is read.
	hash hash.Hash
	// newest is the moving marker of the newest message, if it has one.
	newest *movingMarker
}

// movingMarker stays for two requests. The second finds the cache entry by it, however many blocks have come since.
type movingMarker struct {
	offset int
	// hash covers the store with this marker put in.
	hash hash.Hash
}

// NewConversation starts a conversation in an episode of at most that many steps.
// It writes over what is in the store. With no store, it only hashes.
func NewConversation(c contract.Contract, steps int, store Store) *Conversation {
	v := &Conversation{contract: c, steps: steps, store: store, hash: sha256.New(), tokens: settingsTokens(c)}
	v.write(settings(c))
	return v
}

// settings is all of a request that comes before its first message.
func settings(c contract.Contract) []byte {
	var betas [][]byte
	for beta := range strings.SplitSeq(c.AnthropicBeta, ",") {
		betas = append(betas, jsonString(beta))
	}
	zoom, thinking := "", ""
	if c.Rules().AllActions {
		zoom = `,"enable_zoom":true`
	}
	if c.ThinkingBudget > 0 {
		thinking = fmt.Sprintf(`"thinking":{"type":"enabled","budget_tokens":%d},`, c.ThinkingBudget)
	} else if c.Rules().ShowsThinking {
		thinking = `"thinking":{"type":"adaptive","display":"summarized"},`
	}
	text := fmt.Appendf(nil, `{"anthropic_version":%s,"anthropic_beta":[%s],"max_tokens":%d,"system":%s,`,
		jsonString(c.AnthropicVersion), bytes.Join(betas, []byte(",")), c.MaxTokens, jsonString(c.SystemPrompt))
	text = fmt.Appendf(text, `"tools":[{"type":%s,"name":%s,"display_width_px":%d,"display_height_px":%d%s}],`,
		jsonString(c.ToolType), jsonString(action.Tool), c.Seen().Width, c.Seen().Height, zoom)
	return fmt.Appendf(text, `%s"output_config":{"effort":%s},"messages":[`, thinking, jsonString(c.Effort))
}

// Weigh gives the load of the request that Ask would give.
func (v *Conversation) Weigh(step int, message Message) Load {
	l := message.layout()
	load := Load{
		Bytes: v.size + l.size() + len(closing), Images: v.images + len(l.images),
		MostInputTokens: v.tokens + l.tokens + len(l.images)*imageTokens(v.contract),
	}
	if v.marks(step) {
		load.Bytes += len(cacheMarker)
	}
	if v.newest != nil {
		load.Bytes += len(cacheMarker)
	}
	return load
}

// Ask adds the user message of a step, counted from 1, and gives the request.
func (v *Conversation) Ask(step int, message Message) (Request, error) {
	load, l := v.Weigh(step, message), message.layout()
	v.images, v.tokens = load.Images, load.MostInputTokens
	v.write(l.texts[0])
	for i, image := range l.images {
		if err := v.writeImage(image); err != nil {
			return Request{}, err
		}
		v.write(l.texts[i+1])
	}
	marks := v.marks(step)
	v.marked = v.marked || marks
	if marks && !v.contract.Rules().MovesMarkers {
		v.write([]byte(cacheMarker))
		marks = false
	}
	whole, markers := v.moveMarker(marks)
	v.write([]byte(afterMarker))
	_, _ = io.WriteString(whole, afterMarker+closing)

	request := Request{Payload{Size: load.Bytes, SHA256: hex.EncodeToString(whole.Sum(nil))}, load, v.marked}
	if v.store != nil {
		request.Body = newBody(v.store, v.size, markers)
	}
	return request, v.failed
}

// moveMarker gives the hash of the request so far and its moving markers: the last message's, and a new one if add.
func (v *Conversation) moveMarker(add bool) (whole hash.Hash, offsets []int) {
	whole = clone(v.hash)
	if v.newest != nil {
		whole, offsets, v.newest = v.newest.hash, []int{v.newest.offset}, nil
	}
	if add {
		v.newest, offsets = &movingMarker{v.size, clone(v.hash)}, append(offsets, v.size)
		_, _ = io.WriteString(io.MultiWriter(whole, v.newest.hash), cacheMarker)
	}
	return whole, offsets
}

// Hear adds the model's turn, byte for byte.
func (v *Conversation) Hear(response Response) {
	v.write(slices.Concat([]byte(`,{"role":"assistant","content":`), []byte(response.Content), []byte("}")))
	// The endpoint's own count replaces the bound, whose slack would otherwise add up from step to step.
	if reported, whole := response.Usage.input(); whole || reported > v.tokens {
		v.tokens = reported
	}
	most := v.contract.MaxTokens
	v.tokens += max(countOr(response.Usage.OutputTokens, most), min(len(response.Content), most))
}

// marks says whether a step's user message ends in a cache marker. One on the last step would be paid for and
// never read. Markers that do not move divide the steps evenly.
func (v *Conversation) marks(step int) bool {
	const parts = maxCacheMarkers + 1
	marks := v.contract.Rules().MovesMarkers
	for marker := 1; marker < parts; marker++ {
		marks = marks || step == (marker*v.steps+parts/2)/parts
	}
	return marks && v.contract.Cache && step < v.steps
}

func (v *Conversation) writeImage(image *Image) error {
	data, err := image.Load()
	// A multiple of 3 bytes encodes without padding; a piece this small is hashed from the processor's cache.
	encoded := encodings.Get().(*[4 << 14]byte)
	defer encodings.Put(encoded)
	for piece := range slices.Chunk(data, 3<<14) {
		v.write(base64.StdEncoding.AppendEncode(encoded[:0], piece))
	}
	return err
}

// encodings spares the collector a buffer for each image.
var encodings = sync.Pool{New: func() any { return new([4 << 14]byte) }}

func (v *Conversation) write(data []byte) {
	if v.store != nil && v.failed == nil {
		_, v.failed = v.store.WriteAt(data, int64(v.size))
	}
	v.hash.Write(data)
	if v.newest != nil {
		v.newest.hash.Write(data)
	}
	v.size += len(data)
}

func clone(h hash.Hash) hash.Hash {
	cloned, _ := h.(hash.Cloner).Clone() // SHA-256 can always be cloned
	return cloned
}
