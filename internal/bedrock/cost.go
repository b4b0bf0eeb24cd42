package bedrock

import "github.com/cuaplan/cuaplan/internal/contract"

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

// Prices are US dollars for a million tokens. Every cost worked out from them is an estimate.
type Prices struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read"`
	CacheWrite float64 `json:"cache_write"`
	Source     string  `json:"source"`
}

// ListPrices are Anthropic's prices plus the premium of the US inference profile, with the five-minute cache.
func ListPrices() Prices {
	return Prices{Input: 4.40, Output: 22.00, CacheRead: 0.22, CacheWrite: 5.50, Source: "list prices of 2027-01-02"}
}

// Cost is what a call cost, or nil if its usage does not tell. Cache counts are needed only of a request with a cache marker.
func (p Prices) Cost(u Usage, marked bool) *float64 {
	if u.InputTokens == nil || u.OutputTokens == nil || marked && (u.CacheWriteTokens == nil || u.CacheReadTokens == nil) {
		return nil
	}
	return new(dollars(*u.InputTokens, p.Input) + dollars(*u.OutputTokens, p.Output) +
		dollars(countOr(u.CacheWriteTokens, 0), p.CacheWrite) + dollars(countOr(u.CacheReadTokens, 0), p.CacheRead))
}

// MostForCall is the cost of a call if all its input is billed at the highest price and it uses all of max_tokens.
// That price counts without markers too, since the endpoint may cache of its own accord.
func (p Prices) MostForCall(c contract.Contract, inputTokens int) float64 {
	return dollars(inputTokens, max(p.Input, p.CacheWrite, p.CacheRead)) + dollars(c.MaxTokens, p.Output)
}

// MostForConversation is the sum of MostForCall over that many calls.
func (p Prices) MostForConversation(c contract.Contract, instruction string, calls int) float64 {
	most, tokens := 0.0, openingTokens(c, instruction)
	for range calls {
		tokens += messageTokens(c)
		most += p.MostForCall(c, tokens)
		tokens += c.MaxTokens
	}
	return most
}

// dollars divides last, so that no processor can fuse the product with a later sum: a record
// must come out the same on the machine that verifies it.
func dollars(tokens int, price float64) float64 { return float64(tokens) * price / 1e6 }

// openingTokens bounds what precedes the first screenshot. A token holds at least a byte of text.
func openingTokens(c contract.Contract, instruction string) int {
	const toolDefinition = 3000 // the endpoint's own words on the tool are documented as about 1,250
	return toolDefinition + len(c.SystemPrompt) + len(instruction)
}

// messageTokens bounds a user message: a screenshot and what frames it.
func messageTokens(c contract.Contract) int { return c.Screen.Tokens() + 200 }

// resultTokens bounds the answer to one more tool call in the same turn.
const resultTokens = 100
