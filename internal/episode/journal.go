package episode

import (
	"fmt"
	"path"
	"time"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/record"
)

// entry is one line of the journal. Exactly one of its pointers is set.
//
// A call, a resend or an action is written before it is made. Its result is the next entry: a response, a failure,
// a screenshot, or the end. User messages are not stored, because they follow from the rest.
type entry struct {
	Start      *Setup           `json:"start,omitzero"`
	Screenshot *screenshot      `json:"screenshot,omitzero"`
	Keyboard   *guest.Keyboard  `json:"keyboard,omitzero"`
	Call       *call            `json:"call,omitzero"`
	Resend     *resend          `json:"resend,omitzero"`
	Response   *response        `json:"response,omitzero"`
	Failure    *bedrock.Failure `json:"failure,omitzero"`
	Action     *intent          `json:"action,omitzero"`
	End        *end             `json:"end,omitzero"`

	At time.Time `json:"at"`
	// Seconds is how long the endpoint or the desktop took to give this result.
	Seconds float64 `json:"seconds,omitzero"`
	record.Header
}

// parts counts the pointers that are set.
func (e entry) parts() (count int) {
	for _, set := range []bool{
		e.Start != nil, e.Screenshot != nil, e.Keyboard != nil, e.Call != nil, e.Resend != nil,
		e.Response != nil, e.Failure != nil, e.Action != nil, e.End != nil,
	} {
		if set {
			count++
		}
	}
	return count
}

// mustBeFlushed is false for a result, which reaches the disk with the next call, action or end.
func (e entry) mustBeFlushed() bool {
	return e.Call != nil || e.Resend != nil || e.Action != nil || e.End != nil
}

// file is an image in the episode's folder.
type file struct {
	Name   string `json:"file"`
	SHA256 string `json:"sha256"`
	Bytes  int    `json:"bytes"`
}

func newFile(name string, data []byte) file { return file{name, record.Digest(data), len(data)} }

// The endings of an image's name.
const (
	originalPNG = "png"
	sentPNG     = "sent.png"
	sentJPEG    = "jpg"
)

// imageName numbers screenshots by the actions before them.
func imageName(number int, ending string) string {
	return path.Join(ScreenshotsDir, fmt.Sprintf("%03d.%s", number, ending))
}

func (f file) mediaType() string {
	if path.Ext(f.Name) == "."+sentJPEG {
		return bedrock.JPEG
	}
	return bedrock.PNG
}

type screenshot struct {
	file
	// Sent is what the model gets in its place under extended: a part, another size or a JPEG.
	Sent        *file `json:"sent,omitzero"`
	JPEGQuality int   `json:"jpeg_quality,omitzero"`
	// Pointer answers cursor_position.
	Pointer *action.Point `json:"pointer,omitzero"`
}

type call struct {
	request
	// MostUSD is what was reserved for the call. A replay takes it as recorded, so that a later version may
	// estimate better. So it does NewConversation, which rests on the same estimate.
	MostUSD         float64 `json:"most_usd"`
	NewConversation bool    `json:"new_conversation,omitzero"`
	// JPEG is sent in place of the newest screenshot under strict, where the room that is left decides it.
	JPEG        *file `json:"jpeg,omitzero"`
	JPEGQuality int   `json:"jpeg_quality,omitzero"`
}

// request is what a replay must arrive at again.
type request struct {
	SHA256 string `json:"request_sha256"`
	Bytes  int    `json:"request_bytes"`
	Marked bool   `json:"has_cache_marker"`
}

func describe(r bedrock.Request) request { return request{r.SHA256, r.Size, r.Marked} }

// resend sends the last call's bytes again.
type resend struct {
	WaitedSeconds float64 `json:"waited_seconds"`
}

type response struct {
	Body      string `json:"body"`
	RequestID string `json:"request_id,omitempty"`
	// Verdicts are those given at the time, one for each tool call.
	Verdicts []string `json:"verdicts"`
	// Told is why each call was rejected, where the model is told. A later version may word it otherwise.
	Told []string `json:"told,omitempty"`
}

type intent struct {
	Script string `json:"script"`
}

type end struct {
	Ending  Ending `json:"ending"`
	Message string `json:"message,omitempty"`
	Cause   string `json:"cause,omitempty"`
	// NotRun says, in format 1, that the call in flight is known not to have reached the model.
	NotRun bool `json:"model_not_run,omitzero"`
}
