package bedrock

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/contract"
)

const (
	maxCacheMarkers = 4
	cacheMarker     = `,"cache_control":{"type":"ephemeral"}`
	// closing follows the last message of every request.
	closing = "]}"
)

// Request is the body of one call. Body is valid until the conversation next changes.
type Request struct {
	Body   []byte // nil from a conversation that only hashes
	Size   int
	SHA256 string
	// MostInputTokens is an upper bound.
	MostInputTokens int
	// Marked says that the request holds a cache marker.
	Marked bool
}

// Conversation builds the requests of one episode. It can only grow, so each request starts with
// the bytes of the one before, and each byte is encoded and hashed once.
//
// It writes JSON by hand because a marshaller would reformat the model's own blocks.
type Conversation struct {
	contract    contract.Contract
	instruction string
	steps       int // the most requests
	keep        bool

	buffer []byte // all bytes so far if keep, and else those that are not yet hashed
	hashed int    // how much of buffer is in hash
	hash   hash.Hash
	size   int // how many bytes are in hash

	asked  int
	calls  []ToolCall // what the next user message answers
	tokens int
	marked bool
}

// NewConversation starts a conversation of at most that many steps. Unless it is to keep its bytes, it only hashes them.
func NewConversation(c contract.Contract, instruction string, steps int, keep bool) *Conversation {
	v := &Conversation{contract: c, instruction: instruction, steps: steps, keep: keep, hash: sha256.New(), tokens: openingTokens(c, instruction)}
	v.add(`{"anthropic_version":%s,"anthropic_beta":[%s],"max_tokens":%d,"system":%s,`,
		jsonString(c.AnthropicVersion), jsonString(c.AnthropicBeta), c.MaxTokens, jsonString(c.SystemPrompt))
	v.add(`"tools":[{"type":%s,"name":%s,"display_width_px":%d,"display_height_px":%d}],`,
		jsonString(c.ToolType), jsonString(action.Tool), c.Screen.Width, c.Screen.Height)
	v.add(`"output_config":{"effort":%s},"messages":[`, jsonString(c.Effort))
	v.flush()
	return v
}

// Ask adds the next user message, which shows the image, and gives the request.
func (v *Conversation) Ask(image Image) Request {
	before, after := v.frame(image.MediaType)
	if v.keep && v.asked == 0 {
		// Later screenshots tend to be like the first, so this spares copying a large buffer as it grows.
		v.buffer = slices.Grow(v.buffer, min(v.contract.MaxRequestBytes, v.steps*(image.size()+image.size()/16+2048)))
	}
	v.buffer = append(v.buffer, before...)
	// A multiple of 3 bytes encodes without padding; a piece this small is hashed from the processor's cache.
	for piece := range slices.Chunk(image.Data, 3<<13) {
		v.buffer = base64.StdEncoding.AppendEncode(v.buffer, piece)
		v.flush()
	}
	v.buffer = append(v.buffer, after...)
	v.flush()
	v.asked++
	v.marked = v.marked || v.marks(v.asked)
	v.tokens += messageTokens(v.contract) + resultTokens*max(len(v.calls)-1, 0)

	whole, _ := v.hash.(hash.Cloner).Clone() // SHA-256 can always be cloned
	whole.Write([]byte(closing))
	request := Request{Size: v.size + len(closing), SHA256: hex.EncodeToString(whole.Sum(nil)), MostInputTokens: v.tokens, Marked: v.marked}
	if v.keep {
		request.Body = append(v.buffer, closing...)
		v.buffer = request.Body[:len(v.buffer)]
	}
	return request
}

// Hear adds the model's turn, byte for byte.
func (v *Conversation) Hear(response Response) {
	v.add(`,{"role":"assistant","content":%s}`, []byte(response.Content))
	v.flush()
	v.calls = response.Calls
	// The endpoint's own count replaces the bound, whose slack would otherwise add up from step to step.
	if reported, whole := response.Usage.input(); whole || reported > v.tokens {
		v.tokens = reported
	}
	most := v.contract.MaxTokens
	v.tokens += max(countOr(response.Usage.OutputTokens, most), min(len(response.Content), most))
}

// frame gives the bytes of the next user message before and after its image's data.
func (v *Conversation) frame(mediaType string) (before, after []byte) {
	marker := ""
	if v.marks(v.asked + 1) {
		marker = cacheMarker
	}
	image := `{"type":"image","source":{"type":"base64","media_type":"` + mediaType + `","data":"`
	if v.asked == 0 {
		return fmt.Appendf(nil, `{"role":"user","content":[{"type":"text","text":%s},%s`, jsonString(v.instruction), image), []byte(`"}` + marker + `}]}`)
	}
	before = []byte(`,{"role":"user","content":[`)
	for i, call := range v.calls {
		before = fmt.Appendf(before, `{"type":"tool_result","tool_use_id":%s,"content":[`, jsonString(call.ID))
		if i < len(v.calls)-1 {
			before = append(before, `{"type":"text","text":"Done."}]},`...)
		}
	}
	return append(before, image...), []byte(`"}}]` + marker + `}]}`)
}

// marks says whether a step's user message ends in a cache marker. The markers divide the steps
// evenly and never move; one on the last step would be paid for and never read.
func (v *Conversation) marks(step int) bool {
	const parts = maxCacheMarkers + 1
	for marker := 1; marker < parts; marker++ {
		if step == (marker*v.steps+parts/2)/parts {
			return v.contract.Cache && step < v.steps
		}
	}
	return false
}

func (v *Conversation) add(format string, args ...any) {
	v.buffer = fmt.Appendf(v.buffer, format, args...)
}

func (v *Conversation) flush() {
	v.hash.Write(v.buffer[v.hashed:])
	v.size += len(v.buffer) - v.hashed
	if !v.keep {
		v.buffer = v.buffer[:0]
	}
	v.hashed = len(v.buffer)
}

func jsonString(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // it fails only on invalid UTF-8, which no contract or instruction holds
	return quoted
}
