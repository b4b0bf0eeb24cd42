package desktop

import (
	"image"
	"path"
)

const (
	itemOpen      = "Open"
	itemRename    = "Rename…"
	itemDelete    = "Delete"
	itemNewFolder = "New Folder"
)

// menu is the context menu.
type menu struct {
	open    bool
	onEntry bool
	corner  image.Point
}

func (m menu) items() []string {
	if m.onEntry {
		return []string{itemOpen, itemRename, itemDelete}
	}
	return []string{itemNewFolder}
}

func (m menu) itemArea(i int) image.Rectangle { return menuItemArea(m.corner, i) }

// moveTo takes screen pixels. Like pyautogui, it stops at the edge.
func (d *Desktop) moveTo(p image.Point) {
	p = image.Pt(min(max(p.X, 0), d.screen.X-1), min(max(p.Y, 0), d.screen.Y-1))
	d.pointer, d.window.pointer = p, rescale(p, d.screen, Layout)
}

// Pointer gives the place of the pointer, in screen pixels.
func (d *Desktop) Pointer() image.Point {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.pointer
}

func (d *Desktop) buttonDown() {
	if d.pressed == nil {
		d.pressed = new(d.pointer)
		d.leftClick(1)
	}
}

func (d *Desktop) buttonUp() {
	if d.pressed != nil && *d.pressed != d.pointer {
		d.drop()
	}
	d.pressed = nil
}

func (d *Desktop) entryUnderPointer() entry {
	entries := d.visible()
	if i := hit(d.window.pointer, len(entries), cellArea); i >= 0 {
		return entries[i]
	}
	return entry{}
}

func (d *Desktop) leftClick(clicks int) {
	w := &d.window
	if menu := w.menu; menu.open {
		w.menu.open = false
		if i := hit(w.pointer, len(menu.items()), menu.itemArea); i >= 0 {
			d.choose(menu.items()[i])
		}
		return
	}
	if w.editor.open && d.entryUnderPointer().name == w.selected {
		w.editor.highlighted = clicks > 1
		return
	}
	d.selectUnderPointer()
	if i := hit(w.pointer, len(places), placeArea); i >= 0 {
		d.show(places[i].path)
	} else if clicks > 1 {
		d.choose(itemOpen)
	}
}

func (d *Desktop) rightClick() {
	d.selectUnderPointer()
	if w := &d.window; w.pointer.In(gridArea) {
		w.menu = menu{open: true, onEntry: w.selected != "", corner: w.pointer}
	}
}

// selectUnderPointer also abandons a rename and closes the menu.
func (d *Desktop) selectUnderPointer() {
	d.window = window{dir: d.window.dir, pointer: d.window.pointer, selected: d.entryUnderPointer().name}
}

// drop ends a drag: it moves what is selected into the folder under the pointer.
func (d *Desktop) drop() {
	w := &d.window
	if target := d.entryUnderPointer(); w.selected != "" && target.kind == folder && target.name != w.selected {
		d.report(d.files.move(d.selectedPath(), path.Join(w.dir, target.name, w.selected)))
		w.selected = ""
	}
}

// choose does what an item of the menu, or its shortcut, stands for.
func (d *Desktop) choose(item string) {
	w := &d.window
	switch {
	case item == itemNewFolder:
		if d.report(d.files.create(path.Join(w.dir, itemNewFolder), folder)) {
			w.selected = itemNewFolder
			d.choose(itemRename)
		}
	case w.selected == "":
	case item == itemOpen:
		d.show(d.selectedPath())
	case item == itemRename:
		w.editor = editor{open: true, text: w.selected, highlighted: true}
	case item == itemDelete:
		d.files.remove(d.selectedPath())
		w.selected = ""
	}
}

func (d *Desktop) selectedPath() string { return path.Join(d.window.dir, d.window.selected) }

// show turns the window to dir, if that is a folder.
func (d *Desktop) show(dir string) {
	if d.files[dir] == folder {
		d.window = window{dir: dir, pointer: d.window.pointer}
	}
}

// report puts a failure in the status bar, and says whether there was none.
func (d *Desktop) report(err error) bool {
	d.window.notice = ""
	if err != nil {
		d.window.notice = err.Error()
	}
	return err == nil
}
