package action

import (
	"maps"
	"slices"
	"strings"
)

// keyTable maps every key name that the model may use, in lower case, to pyautogui's name or to the
// key's character. It is closed because pyautogui ignores a name that it does not know and reports success.
var keyTable = map[string]string{
	"ctrl": "ctrl", "control": "ctrl", "control_l": "ctrl", "ctrl_l": "ctrl", "control_r": "ctrlright", "ctrl_r": "ctrlright",
	"shift": "shift", "shift_l": "shift", "shift_r": "shiftright",
	"alt": "alt", "alt_l": "alt", "option": "alt", "alt_r": "altright",
	"super": "win", "super_l": "win", "win": "win", "windows": "win", "cmd": "win", "command": "win", "meta": "win", "super_r": "winright",

	"return": "enter", "enter": "enter", "tab": "tab", "escape": "esc", "esc": "esc", "space": "space",
	"backspace": "backspace", "delete": "delete", "del": "delete", "insert": "insert",
	"up": "up", "down": "down", "left": "left", "right": "right",
	"arrowup": "up", "arrowdown": "down", "arrowleft": "left", "arrowright": "right",
	"home": "home", "end": "end",
	"page_up": "pageup", "pageup": "pageup", "prior": "pageup", "page_down": "pagedown", "pagedown": "pagedown", "next": "pagedown",
	"caps_lock": "capslock", "capslock": "capslock", "num_lock": "numlock", "scroll_lock": "scrolllock",
	"menu": "apps", "print": "printscreen", "printscreen": "printscreen", "pause": "pause",
	"f1": "f1", "f2": "f2", "f3": "f3", "f4": "f4", "f5": "f5", "f6": "f6",
	"f7": "f7", "f8": "f8", "f9": "f9", "f10": "f10", "f11": "f11", "f12": "f12",

	// pyautogui has no keypad Enter, and its keypad digits move the cursor unless Num Lock is on.
	"kp_enter": "enter", "kp_add": "add", "kp_subtract": "subtract", "kp_multiply": "multiply", "kp_divide": "divide", "kp_decimal": ".",
	"kp_0": "0", "kp_1": "1", "kp_2": "2", "kp_3": "3", "kp_4": "4", "kp_5": "5", "kp_6": "6", "kp_7": "7", "kp_8": "8", "kp_9": "9",

	"exclam": "!", "quotedbl": `"`, "numbersign": "#", "dollar": "$", "percent": "%", "ampersand": "&", "apostrophe": "'",
	"parenleft": "(", "parenright": ")", "asterisk": "*", "plus": "+", "comma": ",", "minus": "-", "period": ".", "slash": "/",
	"colon": ":", "semicolon": ";", "less": "<", "equal": "=", "greater": ">", "question": "?", "at": "@",
	"bracketleft": "[", "backslash": `\`, "bracketright": "]", "asciicircum": "^", "underscore": "_", "grave": "`",
	"braceleft": "{", "bar": "|", "braceright": "}", "asciitilde": "~",
}

var modifierKeys = []string{"ctrl", "ctrlright", "shift", "shiftright", "alt", "altright", "win", "winright"}

// A US keyboard gives shifted[i] for Shift and unshifted[i]. A chord spells that Shift out, since pyautogui
// lets go of the one that it adds itself while the key is still held, and picks the wrong key for "<".
const (
	shifted   = `~!@#$%^&*()_+{}|:"<>?ABCDEFGHIJKLMNOPQRSTUVWXYZ`
	unshifted = "`1234567890-=[]\\;',./abcdefghijklmnopqrstuvwxyz"
)

// KeyNames lists the key table's names. Any printable ASCII character also names its own key.
func KeyNames() []string { return slices.Sorted(maps.Keys(keyTable)) }

// parseChord turns "Return" or "ctrl+shift+t" into pyautogui's keys, each once, in the order to press them.
func parseChord(text string) ([]string, error) {
	names := strings.Split(text, "+")
	if text == "+" || strings.HasSuffix(text, "++") {
		names = append(names[:len(names)-2], "+")
	}
	var keys []string
	for _, name := range names {
		if len(names) > 1 && len(name) == 1 {
			name = strings.ToLower(name) // By "ctrl+S" the model does not mean Shift.
		}
		found := keysFor(name)
		if found == nil {
			return nil, reject(RuleUnknownKey, "%s in %s is not in the key table", quote(name), quote(text))
		}
		for _, key := range found {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys, nil
}

func keysFor(name string) []string {
	key, named := keyTable[strings.ToLower(name)]
	switch {
	case strings.ContainsFunc(name, func(r rune) bool { return !isPrintable(r) }):
		return nil // Some other scripts' letters are ASCII in lower case.
	case name == " ":
		return []string{"space"}
	case !named && len(name) != 1:
		return nil
	case !named:
		key = name
	}
	if i := strings.Index(shifted, key); len(key) == 1 && i >= 0 {
		return []string{"shift", unshifted[i : i+1]}
	}
	return []string{key}
}

func parseModifiers(text string) ([]string, error) {
	keys, err := parseChord(text)
	if slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(modifierKeys, key) }) {
		return nil, reject(RuleUnknownKey, "%s is not only modifiers (ctrl, shift, alt, super)", quote(text))
	}
	return keys, err
}

func isPrintable(r rune) bool { return ' ' <= r && r <= '~' }
