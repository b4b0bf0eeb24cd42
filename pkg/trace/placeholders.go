package trace

import (
	"slices"
	"strings"
)

var (
	// absenceWords are what people and programs write where they have nothing.
	absenceWords = newWordSet(`no not none null nil nan na nothing undefined unknown unavailable unset missing absent
		empty blank void omitted skipped pending unchanged unchecked unverified noop nodiff nochange
		todo tbd fixme placeholder dummy xxx false true yes`)
	// refWords may stand beside those and still name nothing, as in no_diff_available.
	refWords = newWordSet(`diff ref hash digest sha state evidence change changes data value op yet
		available applicable provided recorded captured computed checked set needed required`)
)

// zeroDigestLength is how many zeros make a digest that was never filled in. Fewer may be an index, as in diff:0.
const zeroDigestLength = 8

// isPlaceholder says whether ref fills its field without naming anything, as none, N/A, "-", diff:null and ok do.
// Only what follows the last colon is read, since what stands before it is a label.
func isPlaceholder(ref string) bool {
	// Nearly every real ref has a digit near its end, so a large bundle is spared the rest.
	at := strings.LastIndexFunc(ref, func(r rune) bool { return r == ':' || '1' <= r && r <= '9' })
	if at >= 0 && ref[at] != ':' || len(ref) > maxPublicBytes {
		return false
	}
	value := ref[at+1:]
	if zeros := strings.Count(value, "0"); zeros > 0 {
		return zeros == len(value) && zeros >= zeroDigestLength
	}
	words := slices.DeleteFunc(wordsOf(value), func(word string) bool { return refWords[word] })
	if len(words) == 0 {
		return len(wordsOf(value)) == 0
	}
	return slices.Equal(words, []string{"n", "a"}) || allIn(words, absenceWords, successWords)
}

// refusePlaceholder rejects a row that claims a success, if the evidence in field names nothing.
func refusePlaceholder[R Row](t *Table[R], row R, field phrase, evidence string) {
	if isPlaceholder(evidence) {
		t.reject(row, "a success needs evidence, but its %s %s is a placeholder; "+
			"give the ref or digest of what was found", field, evidence)
	}
}
