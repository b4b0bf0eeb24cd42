package contract

import (
	"cmp"
	"fmt"
	"image"
	"regexp"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/model"
)

// Screen is the exact size of every screenshot, in pixels.
type Screen struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

var widthByHeight = regexp.MustCompile(`^"([0-9]+) ?[xX×] ?([0-9]+)"$`)

// ParseScreen reads JSON such as "1920x1080", [1920, 1080] or {"width": 1920, "height": 1080}.
// Anything else gives a screen that Problems refuses.
func ParseScreen(written []byte) Screen {
	var pair [2]int
	var screen Screen
	if json.Unmarshal(widthByHeight.ReplaceAll(written, []byte("[$1,$2]")), &pair) == nil {
		screen = Screen{pair[0], pair[1]}
	} else if json.Unmarshal(written, &screen, json.RejectUnknownMembers(true)) != nil {
		screen = Screen{}
	}
	return cmp.Or(screen, Screen{-1, -1}) // zero would read as a size that was left out
}

// Size is the screen as a point.
func (s Screen) Size() image.Point { return image.Pt(s.Width, s.Height) }

// Tokens is what one screenshot costs: a token for each patch of 28 by 28 pixels.
func (s Screen) Tokens() int { return ((s.Width + 27) / 28) * ((s.Height + 27) / 28) }

// A request with more than manyImages images takes none that is longer than manyImagesSide.
const (
	manyImages     = 20
	manyImagesSide = 2000
	// leastImages is what a preflight must show that the endpoint accepts.
	leastImages = 6
	// maxPixels is an 8K screen. Scaling a screenshot holds all its pixels in memory.
	maxPixels = 7680 * 4320
)

func (s Screen) String() string { return fmt.Sprintf("%dx%d", s.Width, s.Height) }

func (s Screen) side() int { return max(s.Width, s.Height) }

func (s Screen) isSize() bool { return min(s.Width, s.Height) >= 1 }

func (s Screen) staysUnshrunk(limits model.Limits) bool {
	return s.side() <= limits.ImageSide && s.Tokens() <= limits.ImageTokens
}

func (s Screen) mostImages(limits model.Limits) int {
	if s.side() > manyImagesSide {
		return manyImages
	}
	return limits.Images
}

// atWidth is the screen scaled to that width.
func (s Screen) atWidth(width int) Screen {
	return Screen{width, max((s.Height*width+s.Width/2)/s.Width, 1)}
}

// largestUnshrunk is the screen itself, or else the largest size of its shape that the endpoint leaves alone.
func (s Screen) largestUnshrunk(limits model.Limits) Screen {
	if !s.isSize() || s.staysUnshrunk(limits) {
		return s
	}
	width := min(s.Width, limits.ImageSide)
	for width > 1 && !s.atWidth(width).staysUnshrunk(limits) {
		width--
	}
	return s.atWidth(width)
}

// CheckImages refuses a conversation of that many screenshots, if the protocol cannot divide it.
func (c Contract) CheckImages(screenshots int) error {
	switch {
	case c.Rules().StartsOver || screenshots <= c.ImageLimit():
		return nil
	case c.MaxImages != 0:
		return fmt.Errorf("a request would hold %d screenshots, and max_images is %d; raise it, or use protocol: "+
			"extended",
			screenshots, c.MaxImages)
	}
	return fmt.Errorf("a request with more than %d screenshots takes at most %d pixels a side; "+
		"use a smaller screen or fewer steps",
		manyImages, manyImagesSide)
}

const howToWriteASize = "%s must be a width and a height in pixels; write 1920x1080, [1920, 1080] or {width: 1920, " +
	"height: 1080}"

func (p *problems) screens(c Contract) {
	limits, seen, scales := c.Row().Limits, c.Seen(), c.Rules().ScalesScreen
	switch {
	case !c.Screen.isSize():
		p.add("screen", howToWriteASize, "screen")
	case !scales && c.ModelScreen != Screen{}:
		p.add("model_screen", "model_screen needs protocol: extended; under strict the model sees the screen as it is")
	case !scales && !seen.staysUnshrunk(limits):
		p.add("screen", "the endpoint would shrink a %s screenshot, and the model's clicks would miss; "+
			"use 2560x1440 or less", seen)
	case c.Screen.side() > maxPixels || c.Screen.Width*c.Screen.Height > maxPixels:
		p.add("screen", "screen may have at most the pixels of 7680x4320")
	case !seen.isSize():
		p.add("model_screen", howToWriteASize, "model_screen")
	case seen.Width > c.Screen.Width || seen.Height > c.Screen.Height:
		p.add("model_screen", "model_screen is %s, which is larger than the %s screen; leave it out", seen, c.Screen)
	case !seen.staysUnshrunk(limits):
		p.add("model_screen", "the endpoint would shrink a %s screenshot for this model, and its clicks would miss; "+
			"use %s or less",
			seen, c.Screen.largestUnshrunk(limits))
	case c.MaxImages == 0 && c.MaxSteps <= c.Rules().MostSteps:
		if err := c.CheckImages(c.MaxSteps); err != nil {
			p.add("screen", "%v", err)
		}
	}
}
