package episode

import (
	"errors"
	"image"
	"slices"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/picture"
)

// view is a screenshot that the model is shown, in the form in which it is sent.
type view struct {
	file
	screenshot string // the original's name
	step       int    // the one that it followed, or 0
	isZoom     bool
}

const (
	// viewsInARequest sets a view's share of max_request_bytes, under a protocol that starts over.
	// A larger share would begin new conversations more often, and each writes the cache anew.
	viewsInARequest = 20
	// mostMagnified keeps a zoom into a few pixels from costing as much as a whole screen.
	mostMagnified = 4
)

// nextIsShown says that the model will get the screenshot that is awaited. Of a turn, it gets each zoom,
// and the screen after the last action that is not a question.
func (h *History) nextIsShown() bool {
	if h.phase == opening {
		return true
	}
	acts := h.step().Acts
	showsScreen := func(a Act) bool { return a.Action.Kind != action.Zoom && a.Action.Kind != action.CursorPosition }
	isLastScreen := showsScreen(acts[h.next]) && !slices.ContainsFunc(acts[h.next+1:], showsScreen)
	return len(h.Steps) < h.MaxSteps() && (h.nextIsZoom() || isLastScreen)
}

func (h *History) nextIsZoom() bool { return h.phase == acting && h.act().Action.Kind == action.Zoom }

// nextForm is the form in which the awaited screenshot is sent, unless it needs none of its own.
// Under strict the form depends on the room that is left, so it is chosen with the call (fit.go).
func (h *History) nextForm(length int) (form picture.Form, needed bool) {
	c := h.Contract
	if !h.rules().StartsOver || !h.nextIsShown() {
		return form, false
	}
	form = wholeScreen(c, c.MaxRequestBytes/viewsInARequest)
	if h.nextIsZoom() {
		form.Region = h.act().Action.Region.Rect()
		form.Size = fitWithin(form.Region.Size(), form.Size)
	}
	return form, !form.Keeps(c.Screen.Size(), length)
}

// wholeScreen is the form of a screenshot that may take that many bytes of a request.
func wholeScreen(c contract.Contract, share int) picture.Form {
	return picture.Form{
		Region: image.Rectangle{Max: c.Screen.Size()}, Size: c.Seen().Size(),
		MostBytes: min(share, bedrock.MaxImageSize) / 4 * 3, Lossless: c.Image == contract.ImagePNG,
	}
}

// fitWithin gives the largest size of a region's shape that is within bounds.
func fitWithin(region, bounds image.Point) image.Point {
	width := max(min(bounds.X, region.X*bounds.Y/region.Y, region.X*mostMagnified), 1)
	return image.Pt(width, min(max(region.Y*width/region.X, 1), bounds.Y))
}

func sentName(number, jpegQuality int) string {
	if jpegQuality > 0 {
		return imageName(number, sentJPEG)
	}
	return imageName(number, sentPNG)
}

func (h *History) addView(s screenshot) error {
	form, needsForm := h.nextForm(s.Bytes)
	// A JPEG may turn out no smaller than the original, so only another size makes one certain.
	isResized := needsForm && form.Resizes(h.Contract.Screen.Size())
	shown := view{s.file, s.Name, len(h.Steps), h.nextIsZoom()}
	if s.Sent != nil {
		shown.file = *s.Sent
	}
	switch {
	case s.Sent == nil && isResized, s.Sent != nil && !needsForm, s.JPEGQuality > 0 && form.Lossless:
		return errors.New("this screenshot was not sent in the form that the contract gives")
	case s.Sent != nil && s.Sent.Name != sentName(len(h.screenshots), s.JPEGQuality):
		return errors.New("the image that was sent for this screenshot has the wrong name")
	case h.nextIsShown():
		h.views = append(h.views, shown)
	}
	return nil
}

// viewOf finds the form in which a screenshot is sent, if the model is shown it.
func (h *History) viewOf(screenshot string) (view, bool) {
	for _, v := range slices.Backward(h.views) {
		if v.screenshot == screenshot {
			return v, true
		}
	}
	return view{}, false
}
