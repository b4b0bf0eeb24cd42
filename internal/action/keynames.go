package action

import (
	"maps"
	"slices"
	"strings"
)

// keyTable maps every key name that the model may use, in lower case, to pyautogui's name or to the
// key's character. It is closed because pyautogui ignores a name that it does not know and reports success.
var keyTable = map[string]string{
	"ctrl": "ctrl", "control": "ctrl", "control_l": "ctrl", "ctrl_l": "ctrl",
	"control_r": "ctrlright", "ctrl_r": "ctrlright",
	"shift": "shift", "shift_l": "shift", "shift_r": "shiftright",
	"alt": "alt", "alt_l": "alt", "option": "alt", "alt_r": "altright",
	"super": "win", "super_l": "win", "win": "win", "windows": "win", "cmd": "win", "command": "win",
	"meta": "win", "super_r": "winright",

	"return": "enter", "enter": "enter", "tab": "tab", "escape": "esc", "esc": "esc", "space": "space",
	"backspace": "backspace", "delete": "delete", "del": "delete", "insert": "insert",
	"up": "up", "down": "down", "left": "left", "right": "right",
	"arrowup": "up", "arrowdown": "down", "arrowleft": "left", "arrowright": "right",
	"home": "home", "end": "end",
	"page_up": "pageup", "pageup": "pageup", "prior": "pageup",
	"page_down": "pagedown", "pagedown": "pagedown", "next": "pagedown",
	"caps_lock": "capslock", "capslock": "capslock", "num_lock": "numlock", "scroll_lock": "scrolllock",
	"menu": "apps", "print": "printscreen", "printscreen": "printscreen", "pause": "pause",
	"f1": "f1", "f2": "f2", "f3": "f3", "f4": "f4", "f5": "f5", "f6": "f6",
	"f7": "f7", "f8": "f8", "f9": "f9", "f10": "f10", "f11": "f11", "f12": "f12",

	// pyautogui has no keypad Enter, and its keypad digits move the cursor unless Num Lock is on.
	"kp_enter": "enter", "kp_add": "add", "kp_subtract": "subtract",
	"kp_multiply": "multiply", "kp_divide": "divide", "kp_decimal": ".",
	"kp_0": "0", "kp_1": "1", "kp_2": "2", "kp_3": "3", "kp_4": "4",
	"kp_5": "5", "kp_6": "6", "kp_7": "7", "kp_8": "8", "kp_9": "9",

	"exclam": "!", "quotedbl": `"`, "numbersign": "#", "dollar": "$", "percent": "%", "ampersand": "&", "apostrophe": "'",
	"parenleft": "(", "parenright": ")", "asterisk": "*", "plus": "+",
	"comma": ",", "minus": "-", "period": ".", "slash": "/",
	"colon": ":", "semicolon": ";", "less": "<", "equal": "=", "greater": ">", "question": "?", "at": "@",
	"bracketleft": "[", "backslash": `\`, "bracketright": "]", "asciicircum": "^", "underscore": "_", "grave": "`",
	"braceleft": "{", "bar": "|", "braceright": "}", "asciitilde": "~",
}

// lenientKeys are more of X's names. Each stands for the chord of keyTable that does the same.
var lenientKeys = map[string]string{
	"iso_left_tab": "shift+tab", "sys_req": "alt+print", "break": "ctrl+pause", "meta_l": "super", "meta_r": "super_r",
	"quoteleft": "grave", "quoteright": "apostrophe",
	"kp_up": "up", "kp_down": "down", "kp_left": "left", "kp_right": "right", "kp_home": "home", "kp_end": "end",
	"kp_page_up": "prior", "kp_prior": "prior", "kp_page_down": "next", "kp_next": "next",
	"kp_insert": "insert", "kp_delete": "delete", "kp_space": "space", "kp_tab": "tab",
	"kp_equal": "equal", "kp_separator": "comma",
}

// extendedKeys are keys that pyautogui cannot press, by python-xlib's names for them.
var extendedKeys = map[string]string{
	"f13": "F13", "f14": "F14", "f15": "F15", "f16": "F16", "f17": "F17", "f18": "F18",
	"f19": "F19", "f20": "F20", "f21": "F21", "f22": "F22", "f23": "F23", "f24": "F24",
	"undo": "Undo", "redo": "Redo", "find": "Find", "cancel": "Cancel",
	"xf86back": "XF86_Back", "xf86forward": "XF86_Forward", "xf86reload": "XF86_Reload",
	"xf86copy": "XF86_Copy", "xf86cut": "XF86_Cut", "xf86paste": "XF86_Paste",
	"xf86audiomute": "XF86_AudioMute", "xf86audioplay": "XF86_AudioPlay", "xf86audiostop": "XF86_AudioStop",
	"xf86audiolowervolume": "XF86_AudioLowerVolume", "xf86audioraisevolume": "XF86_AudioRaiseVolume",
	"xf86audionext": "XF86_AudioNext", "xf86audioprev": "XF86_AudioPrev",
}

// xNames gives X's name for each of pyautogui's in keyTable.
var xNames = map[string]string{
	"ctrl": "Control_L", "ctrlright": "Control_R", "shift": "Shift_L", "shiftright": "Shift_R",
	"alt": "Alt_L", "altright": "Alt_R", "win": "Super_L", "winright": "Super_R",
	"enter": "Return", "tab": "Tab", "esc": "Escape", "space": "space",
	"backspace": "BackSpace", "delete": "Delete", "insert": "Insert",
	"up": "Up", "down": "Down", "left": "Left", "right": "Right",
	"home": "Home", "end": "End", "pageup": "Prior", "pagedown": "Next",
	"capslock": "Caps_Lock", "numlock": "Num_Lock", "scrolllock": "Scroll_Lock",
	"apps": "Menu", "printscreen": "Print", "pause": "Pause",
	"f1": "F1", "f2": "F2", "f3": "F3", "f4": "F4", "f5": "F5", "f6": "F6",
	"f7": "F7", "f8": "F8", "f9": "F9", "f10": "F10", "f11": "F11", "f12": "F12",
	"add": "KP_Add", "subtract": "KP_Subtract", "multiply": "KP_Multiply", "divide": "KP_Divide",
}

// KeyNames lists the names of keys, in lower case. A character also names its own key.
func (d Dialect) KeyNames() []string {
	names := slices.Collect(maps.Keys(keyTable))
	if d.lenient() {
		names = slices.AppendSeq(names, maps.Keys(lenientKeys))
	}
	if d.extended() {
		names = slices.AppendSeq(names, maps.Keys(extendedKeys))
	}
	slices.Sort(names)
	return names
}

// asciiLower leaves other scripts alone, some of whose letters are ASCII in lower case.
func asciiLower(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !isPrintable(r) }) {
		return name
	}
	return strings.ToLower(name)
}

func isPrintable(r rune) bool { return ' ' <= r && r <= '~' }
