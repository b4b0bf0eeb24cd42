package preflight

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/bedrock"
)

// audit reads requests as an endpoint would. It shares no code with what builds them.
type audit struct {
	// requests has the last request of each step.
	requests []sent
	settings []byte // the first one's, without its messages
	messages []byte // the newest one's, without the closing bracket
}

// sent is what one request shows.
type sent struct {
	sameSettings, appendsOnly bool
	// appendsButForMarkers is appendsOnly with the cache markers left out.
	appendsButForMarkers bool

	messages, signedThinking, screenshots, errorResults int
}

type block struct {
	Type      string  `json:"type"`
	Signature string  `json:"signature"`
	IsError   bool    `json:"is_error"`
	Content   []block `json:"content"`
}

func (a *audit) read(step int, body []byte) {
	var request sent
	var fields map[string]jsontext.Value
	if json.Unmarshal(body, &fields, bedrock.Lenient) == nil {
		messages := fields["messages"]
		delete(fields, "messages")
		settings, _ := json.Marshal(fields, json.Deterministic(true), bedrock.Lenient) // they were just read
		if step == 1 {
			a.settings = settings
		}
		request.sameSettings = bytes.Equal(settings, a.settings)
		request.appendsOnly = bytes.HasPrefix(messages, a.messages)
		request.appendsButForMarkers = request.appendsOnly || bytes.HasPrefix(unmarked(messages), unmarked(a.messages))
		a.messages = bytes.TrimSuffix(messages, []byte("]"))

		var turns []block
		_ = json.Unmarshal(messages, &turns, bedrock.Lenient) // what cannot be read is not counted
		request.messages = len(turns)
		request.count(turns)
	}
	a.requests = append(a.requests[:step-1], request)
}

// boundStep is the newest step whose last request replays signed thinking, which a rewritten history must break.
func (a *audit) boundStep() int {
	step := len(a.requests)
	for step > 0 && a.requests[step-1].signedThinking == 0 {
		step--
	}
	return step
}

func unmarked(messages []byte) []byte {
	return bytes.ReplaceAll(messages, []byte(`,"cache_control":{"type":"ephemeral"}`), nil)
}

func (s *sent) count(blocks []block) {
	for _, b := range blocks {
		switch {
		case b.Type == "image":
			s.screenshots++
		case b.Type == "thinking" && b.Signature != "":
			s.signedThinking++
		case b.Type == "tool_result" && b.IsError:
			s.errorResults++
		}
		s.count(b.Content)
	}
}
