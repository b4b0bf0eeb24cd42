package messages

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for image.DecodeConfig
	_ "image/png"  // for image.DecodeConfig

	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxImageBase64 = 5_242_880
	maxSide        = 8000
	manyImages     = 20   // with more than this many in a request,
	maxSideOfMany  = 2000 // each may be this large
	patchSide      = 28   // a token is a square of pixels: 2,691 for 1920x1080
)

type source struct {
	Type      string  `json:"type"`
	MediaType string  `json:"media_type"`
	Data      picture `json:"data"`
}

// picture is what is kept of an image's data. Images are nearly all of a request, so they are never copied.
type picture struct {
	Digest [sha256.Size]byte
	length int
	format string // empty if the data is no image
	size   image.Point
}

func (p *picture) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	quoted, err := in.ReadValue()
	if err != nil {
		return err
	}
	if quoted.Kind() != '"' {
		return errors.New("not a string")
	}
	text := []byte(quoted[1 : len(quoted)-1])
	if bytes.IndexByte(text, '\\') >= 0 {
		if text, err = jsontext.AppendUnquote(nil, quoted); err != nil {
			return err
		}
	}
	p.Digest, p.length = sha256.Sum256(text), len(text)
	if data, err := base64.StdEncoding.AppendDecode(nil, text); err == nil {
		if config, format, err := image.DecodeConfig(bytes.NewReader(data)); err == nil {
			p.format, p.size = format, image.Pt(config.Width, config.Height)
		}
	}
	return nil
}

func patches(size image.Point) int {
	return ((size.X + patchSide - 1) / patchSide) * ((size.Y + patchSide - 1) / patchSide)
}

func (c content) images() []*source {
	var found []*source
	for _, b := range c {
		if b.Source != nil {
			found = append(found, b.Source)
		}
		found = append(found, b.Content.images()...)
	}
	return found
}

func checkImages(messages []message, most int) error {
	count := 0
	for _, m := range messages {
		count += len(m.Content.images())
	}
	if count > most {
		return fmt.Errorf("too many images and documents: %d > %d", count, most)
	}
	side := maxSide
	if count > manyImages {
		side = maxSideOfMany
	}
	for i, m := range messages {
		for _, image := range m.Content.images() {
			if err := image.check(side); err != nil {
				return fmt.Errorf("messages.%d: %w", i, err)
			}
		}
	}
	return nil
}

func (s source) check(side int) error {
	switch p := s.Data; {
	case s.Type != "base64":
		return errors.New("image.source.type: Input should be \"base64\"")
	case p.length > maxImageBase64:
		return fmt.Errorf("image exceeds 5 MB maximum: %d bytes > %d bytes", p.length, maxImageBase64)
	case p.format == "":
		return errors.New("could not process image")
	case s.MediaType != "image/"+p.format:
		return fmt.Errorf("image does not match the provided media type %s", s.MediaType)
	case max(p.size.X, p.size.Y) > side:
		return fmt.Errorf("image dimensions exceed max allowed size for this many images: %d pixels", side)
	}
	return nil
}
