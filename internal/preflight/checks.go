package preflight

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/plain"
)

const checkCount = 4

// Check is one thing that a preflight must show.
type Check struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail"`
}

// audit reads requests as an endpoint would. It shares no code with what builds them.
type audit struct {
	requests []sent
	last     []byte // the newest request
	settings []byte // the first one's, without its messages
	messages []byte // the newest one's, without the closing bracket
}

// sent is what one request shows.
type sent struct {
	sameSettings, appendsOnly   bool
	signedThinking, screenshots int
}

type block struct {
	Type      string  `json:"type"`
	Signature string  `json:"signature"`
	Content   []block `json:"content"`
}

func (a *audit) read(_ int, body []byte) {
	a.last = append(a.last[:0], body...)
	var fields map[string]jsontext.Value
	if json.Unmarshal(body, &fields, bedrock.Lenient) != nil {
		a.requests = append(a.requests, sent{})
		return
	}
	messages := fields["messages"]
	delete(fields, "messages")
	settings, _ := json.Marshal(fields, json.Deterministic(true), bedrock.Lenient) // they were just read
	if len(a.requests) == 0 {
		a.settings = settings
	}
	request := sent{sameSettings: bytes.Equal(settings, a.settings), appendsOnly: bytes.HasPrefix(messages, a.messages)}
	a.messages = bytes.TrimSuffix(messages, []byte("]"))

	var turns []block
	_ = json.Unmarshal(messages, &turns, bedrock.Lenient) // what cannot be read is not counted
	request.count(turns)
	a.requests = append(a.requests, request)
}

func (s *sent) count(blocks []block) {
	for _, b := range blocks {
		switch {
		case b.Type == "image":
			s.screenshots++
		case b.Type == "thinking" && b.Signature != "":
			s.signedThinking++
		}
		s.count(b.Content)
	}
}

func (a *audit) checks(history *episode.History) []Check {
	var accepted sent
	for i, step := range history.Steps {
		if step.StopReason != "" {
			accepted = a.requests[i]
		}
	}
	thinking := fmt.Sprintf("the last accepted request replayed %s", plain.Count(accepted.signedThinking, "signed thinking block"))
	if accepted.signedThinking == 0 {
		thinking += "; at a low effort the model may not think, so run it again or with more turns"
	}
	return []Check{
		a.every("settings_never_change", "the first one's tool, effort, system prompt and max_tokens", func(s sent) bool { return s.sameSettings }),
		a.every("history_is_append_only", "the messages of the one before, byte for byte", func(s sent) bool { return s.appendsOnly }),
		{"signed_thinking_replayed", accepted.signedThinking > 0, thinking},
		{"six_screenshots_accepted", accepted.screenshots >= MinTurns, "the last accepted request held " + plain.Count(accepted.screenshots, "screenshot")},
	}
}

func (a *audit) every(name, what string, holds func(sent) bool) Check {
	if i := slices.IndexFunc(a.requests, func(s sent) bool { return !holds(s) }); i >= 0 {
		return Check{name, false, fmt.Sprintf("request %d did not keep %s", i+1, what)}
	}
	return Check{name, len(a.requests) > 1, fmt.Sprintf("of %s, each kept %s", plain.Count(len(a.requests), "request"), what)}
}
