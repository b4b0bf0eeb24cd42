package trace

import (
	"strings"
	"unicode"
)

// wordsOf splits text into lower-case words, so that exit_status, exitStatus and "Exit status" read alike.
// Whatever is not a letter only parts words.
func wordsOf(text string) []string {
	var spaced strings.Builder
	afterLowerCase := false
	for _, r := range text {
		if afterLowerCase && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		afterLowerCase = unicode.IsLower(r)
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// wordSet is words that have one meaning to a check.
type wordSet map[string]bool

func newWordSet(words string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func (s wordSet) hasAny(words []string) bool {
	for _, word := range words {
		if s[word] {
			return true
		}
	}
	return false
}

// allIn says whether each word is in one of the sets.
func allIn(words []string, sets ...wordSet) bool {
	for _, word := range words {
		known := false
		for _, set := range sets {
			known = known || set[word]
		}
		if !known {
			return false
		}
	}
	return true
}
