package action

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var modifierKeys = []string{"ctrl", "ctrlright", "shift", "shiftright", "alt", "altright", "win", "winright"}

// A US keyboard gives shifted[i] for Shift and unshifted[i]. A chord spells that Shift out, since pyautogui
// lets go of the one that it adds itself while the key is still held, and picks the wrong key for "<".
const (
	shifted   = `~!@#$%^&*()_+{}|:"<>?ABCDEFGHIJKLMNOPQRSTUVWXYZ`
	unshifted = "`1234567890-=[]\\;',./abcdefghijklmnopqrstuvwxyz"
)

const keyRemedy = `use X key names such as Return, Page_Down or plus, joined by + with no spaces as in "ctrl+s"; ` +
	"to enter text, use the type action"

// parseSequence reads chords with spaces between them, such as "Down Down ctrl+s".
func (d Dialect) parseSequence(text string) ([][]string, error) {
	keys, err := d.parseChord(text)
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' })
	// "ctrl + s" is more likely one chord than three keys.
	if err == nil || !d.lenient() || len(words) == 0 || slices.Contains(words, "+") {
		return [][]string{keys}, err
	}
	chords := make([][]string, len(words))
	for i, word := range words {
		if chords[i], err = d.parseChord(word); err != nil {
			return nil, err
		}
	}
	return chords, nil
}

// parseChord turns "Return" or "ctrl+shift+t" into keys, each once, in the order to press them.
func (d Dialect) parseChord(text string) ([]string, error) {
	names := strings.Split(text, "+")
	if text == "+" || strings.HasSuffix(text, "++") {
		names = append(names[:len(names)-2], "+")
	}
	var keys []string
	for _, name := range names {
		if len(names) > 1 && len(name) == 1 {
			name = strings.ToLower(name) // By "ctrl+S" the model does not mean Shift.
		}
		found := d.keysFor(name)
		if found == nil {
			return nil, d.reject(RuleUnknownKey, keyRemedy, "%s in %s is not in the key table", quote(name), quote(text))
		}
		for _, key := range found {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys, nil
}

// keysFor gives the keys that one name stands for, or nil.
func (d Dialect) keysFor(name string) []string {
	lower := asciiLower(name)
	if chord, found := lenientKeys[lower]; found && d.lenient() {
		keys, _ := d.parseChord(chord)
		return keys
	}
	if key, found := extendedKeys[lower]; found && d.extended() {
		return []string{key}
	}
	key, named := keyTable[lower]
	switch {
	case name == " ":
		key = "space"
	case !named && d.isCharacterKey(name):
		key = name
	case !named:
		return nil
	}
	if d.extended() {
		return []string{cmp.Or(xNames[key], key)} // Only the guest knows which characters need Shift.
	}
	if i := strings.Index(shifted, key); len(key) == 1 && i >= 0 {
		return []string{"shift", unshifted[i : i+1]}
	}
	return []string{key}
}

func (d Dialect) isCharacterKey(name string) bool {
	r, _ := utf8.DecodeRuneInString(name)
	return utf8.RuneCountInString(name) == 1 && (isPrintable(r) || d.extended() && unicode.IsGraphic(r))
}

func (d Dialect) parseModifiers(text string) ([]string, error) {
	keys, err := d.parseChord(text)
	if slices.ContainsFunc(keys, func(key string) bool { return !isModifier(key) }) {
		const remedy = "press other keys with the key action"
		return nil, d.reject(RuleUnknownKey, remedy, "%s is not only modifiers (ctrl, shift, alt, super)", quote(text))
	}
	return keys, err
}

func isModifier(key string) bool {
	return slices.ContainsFunc(modifierKeys, func(name string) bool { return key == name || key == xNames[name] })
}
