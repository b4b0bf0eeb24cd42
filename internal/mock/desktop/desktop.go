// Package desktop simulates a slot: a home folder and one file manager window on it.
//
// Start at Desktop. Run answers a guest command, Perform interprets an action's script, Look gives what is
// on the screen, and View.PNG draws it.
package desktop

import (
	"image"
	"sync"
)

// Desktop is one simulated slot. It is safe for concurrent use.
type Desktop struct {
	mu      sync.Mutex
	files   files
	window  window
	screen  image.Point     // the size of the last screenshot, which is what a script's coordinates refer to
	held    map[string]bool // keys that are down
	pointer image.Point     // in screen pixels, which the window's own pointer would round
	pressed *image.Point    // where the left button went down, while it is down
}

// window is the state of the file manager.
type window struct {
	dir      string
	selected string // a name in dir
	pointer  image.Point
	menu     menu
	editor   editor
	notice   string // why the last rename was refused
}

// editor is the field in which the selected name is edited.
type editor struct {
	open        bool
	text        string
	highlighted bool // the next character replaces all of text
}

// View is all that decides a screenshot. Equal views draw the same picture, so it serves as a cache key.
type View struct {
	screen  image.Point
	window  window
	count   int
	entries [gridColumns * gridRows]entry
}

// New returns a desktop whose window shows the folder Desktop, which holds the folder drafts.
func New() *Desktop {
	pointer := image.Pt(1260, 660)
	return &Desktop{
		pointer: pointer,
		files:   startingFiles(),
		window:  window{dir: home + "/Desktop", pointer: pointer},
		screen:  Layout,
		held:    map[string]bool{},
	}
}

// Look gives what a screen of the given size shows. Later scripts are taken to aim at that screen.
func (d *Desktop) Look(screen image.Point) View {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pointer, d.screen = rescale(d.pointer, d.screen, screen), screen
	entries := d.files.list(d.window.dir)
	view := View{screen: screen, window: d.window, count: len(entries)}
	copy(view.entries[:], entries)
	return view
}

// Sample is the nth of a series of views that all differ, for use without a desktop.
func Sample(screen image.Point, n int) View {
	view := New().Look(screen)
	view.window.selected = view.entries[n%view.count].name
	view.window.pointer = cellArea(n % view.count).Min.Add(image.Pt(80, 70+n/view.count*6))
	return view
}

// visible gives the entries that the window has room for.
func (d *Desktop) visible() []entry {
	entries := d.files.list(d.window.dir)
	return entries[:min(len(entries), gridColumns*gridRows)]
}
