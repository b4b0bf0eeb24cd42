package source

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// File is a text file that can show its lines.
type File struct {
	// Name is what messages call the file.
	Name string
	Data []byte
	// UsedAt is where another file named this one, if that is why it was read.
	UsedAt Pos
	lines  []string
}

// NewFile wraps the content of a file.
func NewFile(name string, data []byte) *File {
	return &File{Name: name, Data: data, lines: strings.Split(Text(data), "\n")}
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text is a file's content whichever system saved it: with no byte order mark, and \n at the end of each line.
func Text(data []byte) string { return lineEndings.Replace(strings.TrimPrefix(string(data), "\ufeff")) }

// EncodingMistake says where and why data is not UTF-8 text. The message is empty if it is.
func EncodingMistake(data []byte) (line, column int, message string) {
	const remedy = "; save the file as UTF-8"
	start := data[:min(len(data), 2)]
	if bytes.Contains(start, []byte{0}) || slices.Contains(utf16Marks, string(start)) {
		return 1, 1, "this is UTF-16 text, which Windows calls Unicode" + remedy
	} else if utf8.Valid(data) {
		return 0, 0, ""
	}
	valid, _, _ := strings.Cut(strings.ToValidUTF8(Text(data), "\r"), "\r")
	last := valid[strings.LastIndex(valid, "\n")+1:]
	return strings.Count(valid, "\n") + 1, utf8.RuneCountInString(last) + 1, "this is not UTF-8 text" + remedy
}

var utf16Marks = []string{"\xff\xfe", "\xfe\xff"}

// Uses gives the places that led to the file, to follow a message about it. It is empty for a file that none uses.
func (f *File) Uses() string {
	var places []string
	for ; f != nil && f.UsedAt.File != nil; f = f.UsedAt.File {
		places = append(places, fmt.Sprintf("%s:%d", f.UsedAt.File.Name, f.UsedAt.Line))
	}
	if places == nil {
		return ""
	}
	return " (used at " + strings.Join(places, ", from ") + ")"
}

// Line returns a line without its ending, or "" if there is no such line.
func (f *File) Line(number int) string {
	if number < 1 || number > len(f.lines) {
		return ""
	}
	return f.lines[number-1]
}

// Locate finds where the byte at offset of a scalar's Text stands. Quotes and folding move text about, so it
// looks for the word that starts there, and falls back on the start of the scalar.
func (n *Node) Locate(offset int) Pos {
	f := n.File
	if f == nil || offset < 0 || offset >= len(n.Text) {
		return n.Pos
	}
	_, width := utf8.DecodeRuneInString(n.Text[offset:])
	word := n.Text[offset:]
	if end := strings.IndexFunc(word[width:], func(r rune) bool { return !unicode.IsLetter(r) }); end >= 0 {
		word = word[:width+end]
	}
	skip := strings.Count(n.Text[:offset], word)
	last := min(len(f.lines), n.Line+strings.Count(n.Text, " ")+strings.Count(n.Text, "\n")+1)
	for number := n.Line; number <= last; number++ {
		line, from := f.Line(number), 0
		if runes := []rune(line); number == n.Line {
			from = len(string(runes[:min(max(n.Column-1, 0), len(runes))]))
			from = min(from, len(line))
			if strings.HasPrefix(line[from:], `"`) || strings.HasPrefix(line[from:], "'") {
				from++
			}
		}
		for {
			found := strings.Index(line[from:], word)
			if found < 0 {
				break
			}
			if skip--; skip < 0 {
				return Pos{f, number, utf8.RuneCountInString(line[:from+found]) + 1}
			}
			from += found + len(word)
		}
	}
	return n.Pos
}
