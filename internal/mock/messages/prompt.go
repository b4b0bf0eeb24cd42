package messages

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
)

const (
	bytesPerToken = 4   // the real tokenizer is not public
	toolTokens    = 735 // the mock's figure for the computer tool's definition
)

type digest = [sha256.Size]byte

// prefix is the request up to and including one block.
type prefix struct {
	digest digest
	tokens int
	marker *marker // the cache marker on that block
}

// prompt is a request as the model reads it: the tool, the system prompt, then each block of each message.
type prompt struct {
	model    Model
	prefixes []prefix
	markers  []*marker
}

func (p *prompt) whole() prefix { return p.prefixes[len(p.prefixes)-1] }

func readPrompt(b body, model Model, binding bool) (prompt, error) {
	p := prompt{model: model, prefixes: []prefix{{}}}
	tool := b.Tools[0]
	definition := fmt.Sprint(model.Name, tool.Type, tool.Name, tool.Width, tool.Height, tool.Zoom)
	p.add("tools", block{Text: definition, Marker: tool.Marker}, toolTokens)
	for _, block := range b.System {
		p.add("system", block, block.tokens(model))
	}
	for i, m := range b.Messages {
		if err := p.addMessage(m, binding); err != nil {
			return p, fmt.Errorf("messages.%d.%w", i, err)
		}
	}
	if tokens := p.whole().tokens; tokens > model.contextTokens {
		return p, fmt.Errorf("prompt is too long: %d tokens > %d maximum", tokens, model.contextTokens)
	}
	if len(p.markers) > maxMarkers {
		return p, fmt.Errorf("a maximum of %d blocks with cache_control may be provided. Found %d", maxMarkers, len(p.markers))
	}
	if slices.ContainsFunc(p.markers, func(m *marker) bool { return m.lifetime() == 0 }) {
		return p, errors.New(`cache_control: type should be "ephemeral", and ttl "5m" or "1h"`)
	}
	return p, nil
}

// addMessage counts a turn with signed thinking as the tokens that it took to write, as thinking is read again.
func (p *prompt) addMessage(m message, binding bool) error {
	earlier, signed := p.whole().digest, false
	for i, b := range m.Content {
		tokens := 0
		if b.Type == "thinking" {
			written, err := openSignature(b, earlier, binding)
			if err != nil {
				return fmt.Errorf("content.%d: %w", i, err)
			}
			tokens, signed = written, true
		} else if !signed {
			tokens = b.tokens(p.model)
		}
		p.add(m.Role, b, tokens)
	}
	return nil
}

// add hashes the block as parsed and without markers, so that spacing, key order and markers change nothing.
func (p *prompt) add(role string, b block, tokens int) {
	before, earlierMarkers := p.whole(), len(p.markers)
	hash := sha256.New()
	hash.Write(before.digest[:])
	hash.Write([]byte(role))
	_ = json.MarshalWrite(hash, p.takeMarkers(b), json.Deterministic(true)) // what was parsed can be written
	next := prefix{digest: digest(hash.Sum(nil)), tokens: before.tokens + tokens}
	if len(p.markers) > earlierMarkers {
		next.marker = p.markers[earlierMarkers]
	}
	p.prefixes = append(p.prefixes, next)
}

func (p *prompt) takeMarkers(b block) block {
	if b.Marker != nil {
		p.markers, b.Marker = append(p.markers, b.Marker), nil
	}
	for i, inner := range b.Content {
		b.Content[i] = p.takeMarkers(inner)
	}
	return b
}

func (b block) tokens(model Model) int {
	size := len(b.Text)
	if b.Input != nil {
		input, _ := json.Marshal(b.Input) // what was parsed can be written
		size += len(input)
	}
	tokens := (size + bytesPerToken - 1) / bytesPerToken
	if b.Source != nil {
		tokens += patches(model.seen(b.Source.Data.size))
	}
	for _, inner := range b.Content {
		tokens += inner.tokens(model)
	}
	return tokens
}
