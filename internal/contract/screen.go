package contract

import (
	"errors"
	"fmt"
	"image"
	"regexp"

	"github.com/go-json-experiment/json"
)

// Screen is the exact size of every screenshot, in pixels.
type Screen struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

var widthByHeight = regexp.MustCompile(`^"([0-9]+) ?[xX×] ?([0-9]+)"$`)

// ParseScreen reads JSON such as "1920x1080", [1920, 1080] or {"width": 1920, "height": 1080}.
// Anything else gives a screen that Check refuses.
func ParseScreen(written []byte) Screen {
	var pair [2]int
	if json.Unmarshal(widthByHeight.ReplaceAll(written, []byte("[$1,$2]")), &pair) == nil {
		return Screen{pair[0], pair[1]}
	}
	var screen Screen
	if json.Unmarshal(written, &screen, json.RejectUnknownMembers(true)) != nil {
		return Screen{}
	}
	return screen
}

// Size is the screen as a point.
func (s Screen) Size() image.Point { return image.Pt(s.Width, s.Height) }

// Tokens is what one screenshot costs: a token for each patch of 28 by 28 pixels.
func (s Screen) Tokens() int { return ((s.Width + 27) / 28) * ((s.Height + 27) / 28) }

// Check refuses a screen that the endpoint would scale or reject in a request with that many screenshots.
func (s Screen) Check(screenshots int) error {
	side := max(s.Width, s.Height)
	switch {
	case min(s.Width, s.Height) < 1:
		return errors.New("screen must be a width and a height in pixels; write 1920x1080, [1920, 1080] or {width: 1920, height: 1080}")
	case side > unscaledSide || s.Tokens() > unscaledTokens:
		return fmt.Errorf("the endpoint would shrink a %dx%d screenshot, and the model's clicks would miss; use 2560x1440 or less", s.Width, s.Height)
	case screenshots > manyImages && side > manyImagesSide:
		return fmt.Errorf("a request with more than %d screenshots takes at most %d pixels a side; use a smaller screen or fewer steps", manyImages, manyImagesSide)
	}
	return nil
}
