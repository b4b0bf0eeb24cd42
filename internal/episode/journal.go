package episode

import (
	"fmt"
	"path"
	"time"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/record"
)

// entry is one line of the journal. Exactly one of its pointers is set.
//
// A call or an action is written before it is made. Its result is the next entry: a response, a
// screenshot, or the end. User messages are not stored, because they follow from the rest.
type entry struct {
	Start      *Setup    `json:"start,omitzero"`
	Screenshot *file     `json:"screenshot,omitzero"`
	Call       *call     `json:"call,omitzero"`
	Response   *response `json:"response,omitzero"`
	Action     *intent   `json:"action,omitzero"`
	End        *end      `json:"end,omitzero"`

	At time.Time `json:"at"`
	// Seconds is how long the endpoint or the desktop took to give this result.
	Seconds float64 `json:"seconds,omitzero"`
	record.Header
}

// Setup is all that is settled before an episode starts.
type Setup struct {
	Instruction string           `json:"instruction"`
	Slot        string           `json:"slot"`
	Account     string           `json:"account"`
	Endpoint    bedrock.Endpoint `json:"endpoint"`
	Prices      bedrock.Prices   `json:"prices"`
	// MaxCostUSD is the episode's own budget, if it has one.
	MaxCostUSD *float64 `json:"max_cost_usd"`
	// PreflightSHA256 is the digest of the preflight.json that unlocked the episode.
	PreflightSHA256 string `json:"preflight_sha256"`
	// PreflightTurns makes this a preflight: it takes the place of max_steps, and only screenshots are allowed.
	PreflightTurns int `json:"preflight_turns,omitzero"`
	// BindingControl says that a preflight is to be followed by one call with a rewritten history.
	BindingControl bool `json:"with_binding_control,omitzero"`
	// Salt is set by Play. It goes into the bundle's digests of text, and must stay as private as this folder.
	Salt string `json:"salt"`
	contract.Frozen

	// version is the journal's format, which also decides the rules that its turns are judged by.
	version int
}

// MaxPreflightTurns is the most that a preflight may take.
const MaxPreflightTurns = 100

func (s Setup) check() error {
	if s.PreflightTurns < 0 || s.PreflightTurns > MaxPreflightTurns {
		return fmt.Errorf("a preflight has at most %d turns", MaxPreflightTurns)
	}
	return s.Verify()
}

func (s Setup) header() record.Header {
	return record.NewHeader(s.Endpoint.IsMock()).InVersion(s.version)
}

func (s Setup) maxSteps() int {
	if s.PreflightTurns > 0 {
		return s.PreflightTurns
	}
	return s.Contract.MaxSteps
}

func (s Setup) conversation(keep bool) *bedrock.Conversation {
	return bedrock.NewConversation(s.Contract, s.Instruction, s.maxSteps(), keep)
}

// digest stands for text in a bundle. Without the salt, short text could be guessed from it.
func (s Setup) digest(text string) string { return record.Digest([]byte(s.Salt + "\n" + text)) }

// file is an image in the episode's folder.
type file struct {
	Name   string `json:"file"`
	SHA256 string `json:"sha256"`
	Bytes  int    `json:"bytes"`
}

func newFile(name string, data []byte) file { return file{name, record.Digest(data), len(data)} }

// imageName numbers screenshots by the actions before them.
func imageName(number int, extension string) string {
	return path.Join(ScreenshotsDir, fmt.Sprintf("%03d.%s", number, extension))
}

type call struct {
	request
	// MostUSD is what was reserved for the call. A replay takes it as recorded, so that a later version may estimate better.
	MostUSD float64 `json:"most_usd"`
	// JPEG is sent in place of the newest screenshot.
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

type response struct {
	Body string `json:"body"`
	// Verdicts are those given at the time, one for each tool call.
	Verdicts []string `json:"verdicts"`
}

type intent struct {
	Script string `json:"script"`
}

type end struct {
	Ending  Ending `json:"ending"`
	Message string `json:"message,omitempty"`
	// NotRun says that the call in flight is known not to have reached the model.
	NotRun bool `json:"model_not_run,omitzero"`
}
