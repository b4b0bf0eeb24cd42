package plain

import (
	"regexp"
	"strings"
)

// The marks are in the text, so that they last through wrapped errors and an episode's journal.
const privateStart, privateEnd = "⟦", "⟧"

var (
	privatePart     = regexp.MustCompile(privateStart + `[^` + privateEnd + `]*` + privateEnd + `?`)
	marksAsBrackets = strings.NewReplacer(privateStart, "(", privateEnd, ")")
)

// Private marks a part of a message that may hold a secret: what the model, a command or a guest wrote.
func Private(text string) string { return privateStart + Unmarked(text) + privateEnd }

// Unmarked gives a message with its private parts in brackets.
func Unmarked(message string) string { return marksAsBrackets.Replace(message) }

// Public gives a message with other words in place of each private part.
func Public(message, instead string) string {
	return privatePart.ReplaceAllLiteralString(message, instead)
}
