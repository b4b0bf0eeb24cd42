package bedrock

import (
	"encoding/base64"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// The media types of an image.
const (
	PNG  = "image/png"
	JPEG = "image/jpeg"
)

// MaxImageSize is the endpoint's limit on one image, in bytes of base64.
const MaxImageSize = 5 << 20

// Image is a screenshot as the model gets it. It is loaded only while it is written into a request.
type Image struct {
	MediaType string
	Bytes     int
	Load      func() ([]byte, error)
}

// Size is what the image takes of a request.
func (i Image) Size() int { return base64.StdEncoding.EncodedLen(i.Bytes) }

// Block is some text, or else an image.
type Block struct {
	Text  string
	Image *Image
}

// Result answers one tool call. One that is an error holds only text.
type Result struct {
	CallID  string
	IsError bool
	Block
}

// Message is a user message: the blocks that open a conversation, or else the results of a turn.
type Message struct {
	Blocks  []Block
	Results []Result
}

// Images lists the message's images in their order.
func (m Message) Images() []*Image { return m.layout().images }

// layout is a message as JSON: texts, with an image's data between each two.
// It stops before the brace that closes the last block, which is where a cache marker goes.
type layout struct {
	texts  [][]byte
	images []*Image
	tokens int // the most, without the images
}

const afterMarker = "}]}"

func (m Message) layout() layout {
	l := layout{texts: [][]byte{nil}}
	if len(m.Results) == 0 {
		l.add(`{"role":"user","content":[`)
		l.tokens += resultTokens
	} else {
		l.add(`,{"role":"user","content":[`)
	}
	for i, block := range m.Blocks {
		l.separate(i)
		l.block(block)
	}
	for i, result := range m.Results {
		l.separate(i)
		l.add(`{"type":"tool_result","tool_use_id":%s,`, jsonString(result.CallID))
		if result.IsError {
			l.add(`"is_error":true,`)
		}
		l.add(`"content":[`)
		l.block(result.Block)
		l.add(`}]`)
		l.tokens += resultTokens
	}
	return l
}

func (l *layout) separate(index int) {
	if index > 0 {
		l.add("},")
	}
}

func (l *layout) block(b Block) {
	if b.Image == nil {
		l.add(`{"type":"text","text":%s`, jsonString(b.Text))
		l.tokens += len(b.Text)
		return
	}
	l.add(`{"type":"image","source":{"type":"base64","media_type":"%s","data":"`, b.Image.MediaType)
	l.images, l.texts = append(l.images, b.Image), append(l.texts, []byte(`"}`))
}

func (l *layout) add(format string, args ...any) {
	last := &l.texts[len(l.texts)-1]
	*last = fmt.Appendf(*last, format, args...)
}

func (l layout) size() int {
	size := len(afterMarker)
	for _, text := range l.texts {
		size += len(text)
	}
	for _, image := range l.images {
		size += image.Size()
	}
	return size
}

func jsonString(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // it fails only on invalid UTF-8, which it has then replaced
	return quoted
}
