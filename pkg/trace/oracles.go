package trace

import (
	"slices"
	"strings"
)

// oracleBasis is what an oracle_kind says that the oracle looked at. A later basis is better evidence.
type oracleBasis uint8

const (
	basisNothing oracleBasis = iota // no oracle, or the agent's own word
	basisPixels
	basisState
)

var (
	// screenshotWords mean a screenshot whatever stands beside them.
	screenshotWords = newWordSet(`screenshot screenshots screencap screengrab screencapture pixel pixels pixelmatch
		ocr vlm ssim phash`)
	// pictureWords mean one unless a word beside them names something else, as in image_file_checksum.
	pictureWords = newWordSet(`screen shot capture grab image images img picture frame frames png jpg jpeg
		visual visually vision perceptual`)
	// methodWords say how an oracle judged, or who said so, and not what it looked at.
	methodWords = newWordSet(`oracle kind check compare comparison match matching similarity judge judged review
		inspection verification verified valid based only before after final v n a of by the
		self agent model llm gpt claude report reported claim claimed assertion asserted assumed narration said says`)

	joiningWords   = newWordSet("and plus with then")
	excludingWords = newWordSet("no not without")
	joiningSigns   = strings.NewReplacer("+", " and ", "&", " and ", ",", " and ")
)

// oracleKinds remembers the basis of each oracle_kind, because a bundle repeats a few on every row.
type oracleKinds map[string]oracleBasis

// basisOf gives the best basis among the oracles that kind joins, so exit_status_and_screenshot rests on state.
// The field is optional, and a transition that leaves it out is judged by its diff and state hashes alone.
func (known oracleKinds) basisOf(kind string) oracleBasis {
	if kind == "" {
		return basisState
	}
	best, ok := known[kind]
	if ok {
		return best
	}
	// A longer kind is no name, and splitting it could take much memory.
	words := wordsOf(joiningSigns.Replace(kind[:min(len(kind), maxPublicBytes)]))
	if at := slices.IndexFunc(words, func(word string) bool { return excludingWords[word] }); at > 0 {
		words = words[:at] // dom_diff_without_screenshot
	}
	start := 0
	for end := range len(words) + 1 {
		if end == len(words) || joiningWords[words[end]] {
			best, start = max(best, basisOfOne(words[start:end])), end+1
		}
	}
	known[kind] = best
	return best
}

func basisOfOne(words []string) oracleBasis {
	switch {
	case screenshotWords.hasAny(words):
		return basisPixels
	case !allIn(words, pictureWords, methodWords, absenceWords, successWords, refWords):
		return basisState
	case pictureWords.hasAny(words):
		return basisPixels
	case slices.ContainsFunc(words, namesState) && !absenceWords.hasAny(words):
		return basisState
	}
	return basisNothing
}

// namesState knows the words that make state_diff and hash_compare oracles, though they fill no ref.
func namesState(word string) bool {
	return word == "state" || word == "diff" || word == "hash" || word == "digest" || word == "data" || word == "value"
}
