package mock

import (
	"image"
	"time"

	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/mock/desktop"
	"github.com/cuaplan/cuaplan/internal/mock/messages"
)

// Scenario says how the mock behaves. Get one from DefaultScenario or LoadScenario.
type Scenario struct {
	// Watch, if set, is given each request to STS, the model or a desktop as it arrives, from many goroutines.
	Watch func(Received)

	turns, preflight []turn
	cases            []branch
	faults           []fault
	seed             int
	latency          time.Duration
	principal        string
	rules            messages.Rules
	maxRequestBytes  int
	screenshotFiles  []string
	screenshotBytes  int
	keyboard         guest.Keyboard
}

// Received is a request that reached the mock.
type Received struct {
	At            Place
	Authorization string
	Labels        map[string]string // the request metadata of a call to the model
	Body          []byte
}

// Place is a kind of request.
type Place string

// The places, as a scenario's faults name them.
const (
	AtSTS        Place = "sts"
	AtPreflight  Place = "preflight"
	AtEpisode    Place = "episode" // also a call that was refused before it could be told from a preflight's
	AtScreenshot Place = "screenshot"
	AtAction     Place = "action"
	AtCommand    Place = "command"
)

// turn is one answer of the model.
type turn struct {
	text         string
	thinking     string
	tool         string
	actions      []map[string]any // each is a tool_use block's input, as the scenario has it
	aimedAt      image.Point      // the screen that the coordinates are for; zero sends them unchanged
	stopReason   string
	stopDetails  stopDetails
	outputTokens int
	without      []string // parts of the response to leave out
	repeat       int
}

// branch gives some episodes other turns.
type branch struct {
	when  condition
	turns []turn
}

// DefaultScenario renames Desktop/drafts to final in five calls, on a screen of any size.
func DefaultScenario() Scenario {
	step := func(text string, input map[string]any) turn {
		return turn{text: text, actions: []map[string]any{input}, aimedAt: desktop.Layout}
	}
	return Scenario{
		turns: []turn{
			step("I'll select the drafts folder.", map[string]any{"action": "left_click", "coordinate": []any{840, 330}}),
			step("F2 starts a rename.", map[string]any{"action": "key", "text": "F2"}),
			step("The old name is highlighted, so typing replaces it.", map[string]any{"action": "type", "text": "final"}),
			step("Enter confirms the new name.", map[string]any{"action": "key", "text": "Return"}),
			{text: `I renamed the folder "drafts" to "final".`},
		},
		keyboard:        guest.KeyboardUS,
		principal:       "assumed_role",
		rules:           messages.Rules{Binding: true, MaxImages: 600},
		maxRequestBytes: 20_000_000,
	}
}

// turnAt gives the turn of a step, counted from 1, or afterwards if the turns end before it.
func turnAt(turns []turn, step int, afterwards turn) turn {
	for _, t := range turns {
		if step -= max(t.repeat, 1); step <= 0 {
			return t
		}
	}
	return afterwards
}
