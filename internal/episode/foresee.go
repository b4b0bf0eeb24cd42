package episode

import (
	"strconv"
	"strings"

	"github.com/cuaplan/cuaplan/internal/bedrock"
)

// TypicalStep is what a forecast takes each step to be: one action, and one screenshot.
type TypicalStep struct {
	OutputTokens int
	// WordsBytes is the length of what the model says and is shown to think.
	WordsBytes int
	// ScreenshotBytes is what the screenshot takes of a request, before the contract's share bounds it.
	ScreenshotBytes int
}

// ForeseenCall is the input of one call.
type ForeseenCall struct {
	Tokens int
	// Marks says that the request ends in a cache marker, and Opens that it is the first of a conversation.
	Marks, Opens bool
}

// Foresee gives the calls of an episode that takes every step. It builds their messages as the loop does, from a
// made-up history, so markers and new conversations fall where they would. Its first calls are a shorter episode's.
func Foresee(setup Setup, typical TypicalStep) []ForeseenCall {
	c, h := setup.Contract, &History{Setup: setup}
	p := &player{requests: requests{history: h}}
	screenshot := file{Bytes: typical.ScreenshotBytes / 4 * 3}
	if form := wholeScreen(c, c.MaxRequestBytes/viewsInARequest); !form.Lossless {
		screenshot.Bytes = min(screenshot.Bytes, form.MostBytes)
	}
	words := strings.Repeat("w", typical.WordsBytes)
	h.turn = bedrock.Response{Content: []byte(words), Calls: []bedrock.ToolCall{{}}}
	h.views = []view{{file: screenshot}}
	var calls []ForeseenCall
	tokens := 0
	for step := 1; step <= h.MaxSteps(); step++ {
		var message bedrock.Message
		var startsOver bool
		if h.rules().StartsOver {
			message, startsOver, _ = p.messageThatFits(step) // a request that is too large is for the run to refuse
		} else {
			message = p.message(step, false)
		}
		if startsOver {
			tokens = 0
		}
		added, marks := p.conversation.Foresee(step, message)
		tokens += added
		calls = append(calls, ForeseenCall{tokens, marks, step == 1 || startsOver})

		h.turn.Usage = bedrock.Usage{
			InputTokens: new(tokens), OutputTokens: &typical.OutputTokens,
			CacheWriteTokens: new(0), CacheReadTokens: new(0),
		}
		p.conversation.Hear(h.turn)
		tokens += typical.OutputTokens
		click := Act{Input: `{"action":"left_click","coordinate":[100,100]}`, After: strconv.Itoa(step)}
		h.Steps = append(h.Steps, Step{Number: step, Words: words, Acts: []Act{click}})
		h.views = append(h.views, view{file: screenshot, screenshot: click.After, step: step})
	}
	return calls
}
