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
	if endsLikeARealRef(ref) || len(ref) > maxPublicBytes {
		return false
	}
	value := ref[strings.LastIndexByte(ref, ':')+1:]
	if strings.ContainsAny(value, "123456789") {
		return false
	}
	if zeros := strings.Count(value, "0"); zeros > 0 {
		return zeros == len(value) && zeros >= zeroDigestLength
	}
	words := slices.DeleteFunc(wordsOf(value), func(word string) bool { return refWords[word] })
	if len(words) == 0 {
		return len(wordsOf(value)) == 0
	}
	return slices.Equal(words, []string{"n", "a"}) || allIn(words, absenceWords, successWords)
}

// endsLikeARealRef says whether ref ends in a number, a digest or a word that no placeholder has.
// It spares a large bundle the splitting of every ref into words, which added a tenth to its time.
func endsLikeARealRef(ref string) bool {
	for at := len(ref) - 1; at >= 0; at-- {
		switch b, last := ref[at], ref[at+1:]; {
		case 'a' <= b && b <= 'z', b == '0':
		case '1' <= b && b <= '9':
			return true
		case b == '_' || b == '.' || b == '-':
			return len(last) > 1 && !refWords[last] && !absenceWords[last] && !successWords[last]
		default:
			return false
		}
	}
	return false
}

// refusePlaceholder rejects a row that claims a success, if the evidence in field names nothing.
func refusePlaceholder[R Row](t *Table[R], row R, field phrase, evidence string) {
	if isPlaceholder(evidence) {
		t.reject(row, "a success needs evidence, but its %s %s is a placeholder; "+
			"give the ref or digest of what was found", field, evidence)
	}
}
