package bedrock

import (
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/model"
)

// Usage is the endpoint's own count of tokens. A count that it did not report is nil, never 0.
// The three input counts do not overlap.
type Usage struct {
	InputTokens      *int `json:"input_tokens"`
	OutputTokens     *int `json:"output_tokens"`
	CacheWriteTokens *int `json:"cache_creation_input_tokens"`
	CacheReadTokens  *int `json:"cache_read_input_tokens"`
}

// Plus adds two usages. A count that either lacks stays unknown.
func (u Usage) Plus(other Usage) Usage {
	add := func(a, b *int) *int {
		if a == nil || b == nil {
			return nil
		}
		return new(*a + *b)
	}
	return Usage{
		add(u.InputTokens, other.InputTokens), add(u.OutputTokens, other.OutputTokens),
		add(u.CacheWriteTokens, other.CacheWriteTokens), add(u.CacheReadTokens, other.CacheReadTokens),
	}
}

// input is the size of the request, and whether all three counts were there to tell it.
func (u Usage) input() (tokens int, whole bool) {
	return countOr(u.InputTokens, 0) + countOr(u.CacheWriteTokens, 0) + countOr(u.CacheReadTokens, 0),
		u.InputTokens != nil && u.CacheWriteTokens != nil && u.CacheReadTokens != nil
}

func countOr(count *int, absent int) int {
	if count == nil {
		return absent
	}
	return *count
}

// Cost is what a call cost, or nil if its usage does not tell.
// Cache counts are needed only of a request with a cache marker.
func (u Usage) Cost(prices model.Prices, marked bool) *float64 {
	lacksCacheCounts := u.CacheWriteTokens == nil || u.CacheReadTokens == nil
	if u.InputTokens == nil || u.OutputTokens == nil || marked && lacksCacheCounts {
		return nil
	}
	input, _ := u.input()
	p := prices.For(input)
	return new(dollars(*u.InputTokens, p.Input) + dollars(*u.OutputTokens, p.Output) +
		dollars(countOr(u.CacheWriteTokens, 0), p.CacheWrite) + dollars(countOr(u.CacheReadTokens, 0), p.CacheRead))
}

// MostForCall is the cost of a call if all its input is billed at the highest price and it uses all of max_tokens.
// That price counts without markers too, since the endpoint may cache of its own accord.
func MostForCall(prices model.Prices, c contract.Contract, inputTokens int) float64 {
	p := prices.For(inputTokens)
	return dollars(inputTokens, max(p.Input, p.CacheWrite, p.CacheRead)) + dollars(c.MaxTokens, p.Output)
}

// MostForCalls is the sum of MostForCall over that many calls, each of which adds one screenshot and is answered.
func MostForCalls(prices model.Prices, c contract.Contract, instruction string, calls int) float64 {
	most, tokens := 0.0, settingsTokens(c)+len(instruction)
	for range calls {
		tokens += imageTokens(c) + resultTokens
		if c.Rules().StartsOver {
			tokens = min(tokens, mostInputTokens(c))
		}
		most += MostForCall(prices, c, tokens)
		tokens += c.MaxTokens
	}
	return most
}

// dollars divides last, so that no processor can fuse the product with a later sum: a record
// must come out the same on the machine that verifies it.
func dollars(tokens int, price float64) float64 { return float64(tokens) * price / 1e6 }

// settingsTokens bounds what precedes the first message. A token holds at least a byte of text.
func settingsTokens(c contract.Contract) int {
	const toolDefinition = 3000 // the endpoint's own words on the tool are documented as about 1,250
	return toolDefinition + len(c.SystemPrompt)
}

// mostInputTokens is what the context has room for beside the longest answer.
func mostInputTokens(c contract.Contract) int { return c.Row().ContextTokens - c.MaxTokens }

// imageTokens bounds an image and what frames it.
func imageTokens(c contract.Contract) int { return c.Seen().Tokens() + 100 }

// resultTokens bounds what frames a message, or the answer to one tool call.
const resultTokens = 100
