package bedrock

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image/jpeg"
	"image/png"

	"github.com/cuaplan/cuaplan/internal/contract"
)

// The media types of a screenshot.
const (
	PNG  = "image/png"
	JPEG = "image/jpeg"
)

// maxImageSize is the endpoint's limit on one image, in bytes of base64.
const maxImageSize = 5 << 20

// jpegQualities are tried in this order. Below the last, small text gets hard to read.
var jpegQualities = []int{90, 75, 60}

// ErrTooLarge says that a screenshot cannot be sent within the limits of a request.
var ErrTooLarge = errors.New("the request would be too large")

// Image is a screenshot as the model gets it.
type Image struct {
	MediaType string
	Data      []byte
	Quality   int // of a JPEG
}

func (i Image) size() int { return base64.StdEncoding.EncodedLen(len(i.Data)) }

// Fit chooses how to send a screenshot in the next message: as it is if it fits its share of the
// request, and else, if the contract allows, as the best JPEG that does.
//
// A first screenshot must fit its share, or the episode would run out of room after money was
// spent. A later one need only fit the request, since the episode may well end early.
func (v *Conversation) Fit(screenshot []byte) (Image, error) {
	before, after := v.frame(JPEG)
	room := v.contract.MaxRequestBytes - v.size - len(before) - len(after) - len(closing)
	share := room
	if left := v.steps - v.asked; left > 1 {
		share = room / left * 95 / 100 // the rest is for the model's turns
	}
	// Room that earlier steps saved does not enlarge a share, so like screenshots are sent alike at every step.
	room, share = min(room, maxImageSize), min(share, v.contract.MaxRequestBytes/v.steps, maxImageSize)

	best := Image{MediaType: PNG, Data: screenshot}
	if best.size() > share && v.contract.Image == contract.ImageFit {
		var err error
		if best, err = shrink(best, share); err != nil {
			return Image{}, err
		}
	}
	remedy := "raise max_request_bytes, lower max_steps, or give the desktop a plain background"
	if v.contract.Image == contract.ImagePNG {
		remedy = "use image: fit, " + remedy
	}
	switch {
	case best.size() > maxImageSize:
		return Image{}, fmt.Errorf("%w: the screenshot takes %d bytes, and the endpoint allows %d for one image; use image: fit or a plainer desktop",
			ErrTooLarge, best.size(), maxImageSize)
	case v.asked == 0 && best.size() > share:
		return Image{}, fmt.Errorf("%w: the first screenshot takes %d bytes, and max_request_bytes leaves %d for each of %d steps; %s",
			ErrTooLarge, best.size(), max(share, 0), v.steps, remedy)
	case best.size() > room:
		return Image{}, fmt.Errorf("%w: the screenshot for step %d takes %d bytes, and max_request_bytes leaves %d; %s",
			ErrTooLarge, v.asked+1, best.size(), max(room, 0), remedy)
	}
	return best, nil
}

// shrink gives the best JPEG within share, or else the smallest form of the image.
func shrink(original Image, share int) (Image, error) {
	pixels, err := png.Decode(bytes.NewReader(original.Data))
	if err != nil {
		return Image{}, fmt.Errorf("the screenshot's pixels cannot be read (%w); check the guest's screenshot tool", err)
	}
	best := original
	for _, quality := range jpegQualities {
		var encoded bytes.Buffer
		if err := jpeg.Encode(&encoded, pixels, &jpeg.Options{Quality: quality}); err != nil {
			return Image{}, err
		}
		if encoded.Len() < len(best.Data) {
			best = Image{MediaType: JPEG, Data: encoded.Bytes(), Quality: quality}
		}
		if best.size() <= share {
			break
		}
	}
	return best, nil
}
