package formula

import "strings"

const (
	opening = "${{"
	closing = "}}"
)

// Part is a stretch of a value: literal text, or the inside of a ${{ }}.
type Part struct {
	Offset     int
	Text       string
	Expression bool
}

// HasExpression says whether text has an expression in it.
func HasExpression(text string) bool { return strings.Contains(text, opening) }

// Split cuts text at each ${{ }}.
func Split(text string) ([]Part, *Mistake) {
	var parts []Part
	for offset := 0; offset < len(text); {
		start := strings.Index(text[offset:], opening)
		if start < 0 {
			return append(parts, Part{offset, text[offset:], false}), nil
		}
		if start > 0 {
			parts = append(parts, Part{offset, text[offset : offset+start], false})
		}
		inside := offset + start + len(opening)
		length := expressionLength(text[inside:])
		if length < 0 {
			return nil, &Mistake{offset + start, "this ${{ is never closed with }}"}
		}
		parts = append(parts, Part{inside, text[inside : inside+length], true})
		offset = inside + length + len(closing)
	}
	return parts, nil
}

// expressionLength finds the closing braces, passing over those of strings and maps.
func expressionLength(text string) int {
	var quote byte
	for i, depth := 0, 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && quote != '`' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case depth <= 0 && strings.HasPrefix(text[i:], closing):
			return i
		case c == '{':
			depth++
		case c == '}':
			depth--
		}
	}
	return -1
}
