package desktop

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// The two rows say what Shift makes of each key on a US keyboard.
const (
	unshifted = "abcdefghijklmnopqrstuvwxyz`1234567890-=[]\\;',./"
	shifted   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ~!@#$%^&*()_+{}|:\"<>?"
)

// synonyms maps pyautogui's other names for a key to the one used here.
var synonyms = map[string]string{
	"\n": "enter", "\r": "enter", "return": "enter", "escape": "esc", "del": "delete", "space": " ",
	"ctrlleft": "ctrl", "ctrlright": "ctrl", "shiftleft": "shift", "shiftright": "shift",
	"altleft": "alt", "altright": "alt", "winleft": "win", "winright": "win",
	"<": ">", // pyautogui really types the wrong one
}

func keyNamed(name string) string {
	if utf8.RuneCountInString(name) > 1 {
		name = strings.ToLower(name)
	}
	if key, ok := synonyms[name]; ok {
		return key
	}
	return name
}

// xKeys turns X's names for keys into pyautogui's.
func xKeys(names []string) []string {
	var keys []string
	for _, name := range names {
		if name == "<" {
			keys, name = append(keys, "shift"), ","
		}
		keys = append(keys, xModifiers.Replace(name))
	}
	return keys
}

var xModifiers = strings.NewReplacer("Control", "ctrl", "Super", "win", "_L", "left", "_R", "right")

func (d *Desktop) keyDown(name string) {
	switch key := keyNamed(name); key {
	case "ctrl", "shift", "alt", "win":
		d.held[key] = true
	default:
		d.strike(key)
	}
}

func (d *Desktop) keyUp(name string) { delete(d.held, keyNamed(name)) }

// chord holds the keys down in order and then lets them go.
func (d *Desktop) chord(names ...string) {
	for _, name := range names {
		d.keyDown(name)
	}
	for _, name := range names {
		d.keyUp(name)
	}
}

func (d *Desktop) strike(key string) {
	if i := strings.Index(unshifted, key); len(key) == 1 && i >= 0 && d.held["shift"] {
		key = shifted[i : i+1]
	}
	for _, modifier := range []string{"win", "alt", "ctrl"} {
		if d.held[modifier] {
			key = modifier + "+" + key
		}
	}
	switch w := &d.window; {
	case w.menu.open:
		w.menu.open = key != "esc"
	case w.editor.open:
		d.edit(key)
	default:
		d.browse(key)
	}
}

func (d *Desktop) browse(key string) {
	switch key {
	case "f2":
		d.choose(itemRename)
	case "enter":
		d.choose(itemOpen)
	case "delete":
		d.choose(itemDelete)
	case "ctrl+N":
		d.choose(itemNewFolder)
	case "backspace", "alt+up":
		d.show(path.Dir(d.window.dir))
	case "esc":
		d.window.selected = ""
	case "left":
		d.step(-1)
	case "right":
		d.step(1)
	}
}

// step moves the selection along the grid.
func (d *Desktop) step(by int) {
	entries := d.visible()
	i := slices.IndexFunc(entries, func(e entry) bool { return e.name == d.window.selected }) + by
	if i >= 0 && i < len(entries) {
		d.window.selected = entries[i].name
	}
}

// edit works the name field, whose caret is always at the end.
func (d *Desktop) edit(key string) {
	e := &d.window.editor
	printable := utf8.RuneCountInString(key) == 1 && key[0] >= ' ' && key[0] != 0x7f
	if e.highlighted && (printable || key == "backspace" || key == "delete") {
		e.text, e.highlighted = "", false
	}
	switch {
	case printable && len(e.text+key) <= maxNameLen:
		e.text += key
	case key == "backspace":
		_, last := utf8.DecodeLastRuneInString(e.text)
		e.text = e.text[:len(e.text)-last]
	case key == "ctrl+a":
		e.highlighted = true
	case key == "end", key == "right":
		e.highlighted = false
	case key == "esc":
		*e, d.window.notice = editor{}, ""
	case key == "enter":
		d.rename(e.text)
	}
}

// rename leaves the field open if the name is refused.
func (d *Desktop) rename(name string) {
	w := &d.window
	var err error
	if name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
		err = errInvalid
	} else if name != w.selected {
		err = d.files.move(d.selectedPath(), path.Join(w.dir, name))
	}
	if d.report(err) {
		w.selected, w.editor = name, editor{}
	}
}
