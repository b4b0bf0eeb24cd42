package episode

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/picture"
)

var errTooLarge = errors.New("the request would be too large")

// fit chooses how the one screenshot of a strict message is sent: as it is if it fits its share of the request,
// and else, if the contract allows, as the best JPEG that does. It gives that JPEG, and puts it in the message.
//
// A first screenshot must fit its share, or the episode would run out of room after money was
// spent. A later one need only fit the request, since the episode may well end early.
func (p *player) fit(step int, message bedrock.Message) (jpeg picture.Picture, err error) {
	c, steps, image := p.history.Contract, p.history.MaxSteps(), message.Images()[0]
	load := p.conversation.Weigh(step, message)
	room := c.MaxRequestBytes - (load.Bytes - image.Size()) - (len(bedrock.JPEG) - len(bedrock.PNG))
	share := room
	if left := steps - step + 1; left > 1 {
		share = room / left * 95 / 100 // the rest is for the model's turns
	}
	// Room that earlier steps saved does not enlarge a share, so like screenshots are sent alike at every step.
	share = min(share, c.MaxRequestBytes/steps, bedrock.MaxImageSize)

	if form := wholeScreen(c, share); !form.Keeps(c.Screen.Size(), image.Bytes) {
		original, err := image.Load()
		if err == nil {
			jpeg, err = picture.Make(original, form)
		}
		if err != nil {
			return jpeg, err
		}
	}
	if jpeg.Quality > 0 {
		image.MediaType, image.Bytes = bedrock.JPEG, len(jpeg.Data)
		image.Load = func() ([]byte, error) { return jpeg.Data, nil }
	}
	remedy := "raise max_request_bytes, lower max_steps, give the desktop a plain background, or use protocol: extended"
	if c.Image == contract.ImagePNG {
		remedy = "use image: fit, " + remedy
	}
	switch {
	case image.Size() > bedrock.MaxImageSize:
		err = checkImages(message)
	case step == 1 && image.Size() > share:
		err = fmt.Errorf("%w: the first screenshot takes %d bytes, "+
			"and max_request_bytes leaves %d for each of %d steps; %s",
			errTooLarge, image.Size(), max(share, 0), steps, remedy)
	case image.Size() > room:
		err = fmt.Errorf("%w: the screenshot for step %d takes %d bytes, and max_request_bytes leaves %d; %s",
			errTooLarge, step, image.Size(), max(room, 0), remedy)
	case load.Images > c.ImageLimit():
		err = fmt.Errorf("%w: it would hold %d screenshots, and max_images is %d; raise it, or use protocol: extended",
			errTooLarge, load.Images, c.ImageLimit())
	}
	return jpeg, err
}

// checkOpening refuses a message that is too large even for a conversation of its own.
func checkOpening(c contract.Contract, message bedrock.Message, load bedrock.Load) error {
	var err error
	if !load.Within(c) {
		err = fmt.Errorf("%w: a new conversation alone takes %d bytes and up to %d tokens; "+
			"raise max_request_bytes, use image: fit, or shorten the instruction and the system prompt",
			errTooLarge, load.Bytes, load.MostInputTokens)
	}
	return cmp.Or(checkImages(message), err)
}

func checkImages(message bedrock.Message) error {
	images := message.Images()
	if i := slices.IndexFunc(images, func(i *bedrock.Image) bool { return i.Size() > bedrock.MaxImageSize }); i >= 0 {
		return fmt.Errorf("%w: the screenshot takes %d bytes, and the endpoint allows %d for one image; use image: "+
			"fit or a plainer desktop",
			errTooLarge, images[i].Size(), bedrock.MaxImageSize)
	}
	return nil
}
