package bedrock

// bytesForAToken is about what English text takes. The endpoint's tokenizer is not public.
const bytesForAToken = 4

// Foresee is Ask for a forecast: it counts the message and loads no image, so the conversation can give no more
// requests. It returns about how many tokens the message adds, and whether it ends in a cache marker.
func (v *Conversation) Foresee(step int, message Message) (tokens int, marks bool) {
	load, l := v.Weigh(step, message), message.layout()
	text := 0
	for _, block := range message.Blocks {
		text += len(block.Text)
	}
	if len(message.Results) == 0 {
		tokens, text = documentedToolTokens, text+len(v.contract.SystemPrompt)
	}
	v.size, v.images, v.tokens = v.size+l.size(), load.Images, load.MostInputTokens
	return tokens + text/bytesForAToken + len(l.images)*v.contract.Seen().Tokens(), v.marks(step)
}

// documentedToolTokens is what the endpoint's own words on the tool add to a request.
const documentedToolTokens = 1250
