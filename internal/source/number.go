package source

import (
	"fmt"
	"regexp"
	"strconv"
)

var decimal = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+([eE][-+]?[0-9]+)?|[eE][-+]?[0-9]+)$`)

// Number reads an ordinary decimal number. Anything else, such as 007, 0x1F or thirty digits, is a name and stays text.
func Number(text string) any {
	if whole, err := strconv.Atoi(text); err == nil && strconv.Itoa(whole) == text {
		return whole
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && decimal.MatchString(text) {
		return number
	}
	return text
}

// Spelled is a number that would not print as it was written, such as 3.10. It counts as Value and reads as Text.
type Spelled struct {
	Value float64
	Text  string
}

func (s Spelled) String() string { return s.Text }

// MarshalJSON writes the number as it was written.
func (s Spelled) MarshalJSON() ([]byte, error) { return []byte(s.Text), nil }

// Spell returns a value that was read from text, as a Spelled if it is a number that needs to be one.
func Spell(value any, text string) any {
	number, ok := value.(float64)
	if ok && decimal.MatchString(text) && (losesDigits(number, text) || fmt.Sprint(number) != text) {
		return Spelled{number, text}
	}
	return value
}

// LosesDigits says that the node is a number that would not print as it was written.
func (n *Node) LosesDigits() bool {
	number, ok := n.Value.(float64)
	return ok && n.Written && losesDigits(number, n.Text)
}

func losesDigits(number float64, text string) bool {
	return strconv.FormatFloat(number, 'f', -1, 64) != text
}
