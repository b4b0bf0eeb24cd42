package desktop

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
)

const (
	white     rgb = 0xffffff
	ink       rgb = 0x24292f
	faintInk  rgb = 0x656d76
	chrome    rgb = 0xebedf0
	sidebar   rgb = 0xf6f7f9
	line      rgb = 0xc9ced6
	accent    rgb = 0x2f6fde
	highlight rgb = 0xd6e4fb
	alarm     rgb = 0xc62828
)

// PNG draws the view.
func (v View) PNG() []byte { return encode(v.draw().image) }

func encode(picture image.Image) []byte {
	var out bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return must(&out, encoder.Encode(&out, picture)).Bytes()
}

func (v View) draw() *canvas {
	c := newCanvas(v.screen)
	c.wallpaper()
	c.panel()
	c.frame(v.window.dir)
	for i, e := range v.entries[:min(v.count, len(v.entries))] {
		c.entry(cellArea(i), e, v.window)
	}
	c.status(v)
	if v.window.menu.open {
		c.menu(v.window.menu)
	}
	c.pointer(v.window.pointer)
	return c
}

// wallpaper is an evening sky behind two ranges of hills.
func (c *canvas) wallpaper() {
	const bands, slice = 60, 4
	for band := range bands {
		height := Layout.Y / bands
		c.fill(box(0, band*height, Layout.X, height), 0, rgb(0x27407c).toward(0xe9a178, band, bands))
	}
	for depth, colour := range []rgb{0x56507f, 0x2c3158} {
		for x := 0; x < Layout.X; x += slice {
			along := float64(x+900*depth) / 260
			top := 830 + 120*depth + int(50*math.Sin(along)+18*math.Sin(2.7*along))
			c.fill(image.Rect(x, top, x+slice, Layout.Y), 0, colour)
		}
	}
}

func (c *canvas) panel() {
	const label = "Simulated desktop"
	c.fill(panelArea, 0, 0x16181d)
	c.write(box(24, 0, 300, 40), "Applications     Files", white)
	c.write(c.centred(panelArea, label), label, white)
	c.write(box(1836, 0, 80, 40), "09:00", white)
}

// frame is the window without its entries.
func (c *canvas) frame(dir string) {
	c.fill(windowArea.Inset(-1), 13, faintInk)
	c.fill(windowArea, 12, chrome)
	c.fill(sidebarArea, 0, sidebar)
	c.fill(gridArea, 0, white)
	c.fill(box(titleArea.Min.X, titleArea.Max.Y-1, titleArea.Dx(), 1), 0, line)
	c.fill(box(statusArea.Min.X, statusArea.Min.Y, statusArea.Dx(), 1), 0, line)
	c.fill(box(gridArea.Min.X, gridArea.Min.Y, 1, gridArea.Dy()), 0, line)
	c.write(box(352, 160, 200, 60), "Files", ink)
	c.fill(box(560, 171, 860, 38), 8, white)
	c.write(box(576, 171, 828, 38), "Home"+strings.ReplaceAll(strings.TrimPrefix(dir, home), "/", "  /  "), ink)
	for i, colour := range []rgb{0xf2bd42, 0x5cbf60, 0xe8605a} {
		c.fill(box(1488+34*i, 180, 20, 20), 10, colour)
	}
	for i, place := range places {
		row := placeArea(i)
		if place.path == dir {
			c.fill(row.Inset(2), 8, highlight)
		}
		c.folderIcon(box(row.Min.X+16, row.Min.Y+14, 24, 20))
		c.write(box(row.Min.X+54, row.Min.Y, 160, rowHeight), place.label, ink)
	}
}

func (c *canvas) folderIcon(r image.Rectangle) {
	tab, radius := r.Dy()/6, r.Dy()/10
	c.fill(box(r.Min.X, r.Min.Y, r.Dx()*2/5, 3*tab), radius, 0x3b7fd4)
	c.fill(image.Rect(r.Min.X, r.Min.Y+tab*2/3, r.Max.X, r.Max.Y), radius, 0x3b7fd4)
	c.fill(image.Rect(r.Min.X, r.Min.Y+tab*3/2, r.Max.X, r.Max.Y), radius, 0x74b0f2)
}

func (c *canvas) documentIcon(r image.Rectangle) {
	c.fill(r, 7, line)
	c.fill(r.Inset(2), 5, sidebar)
	for y := r.Min.Y + 20; y < r.Max.Y-12; y += 12 {
		c.fill(box(r.Min.X+14, y, r.Dx()-28, 4), 0, line)
	}
}

func (c *canvas) entry(cell image.Rectangle, e entry, w window) {
	if e.name == w.selected {
		c.fill(cell.Inset(4), 10, highlight)
	}
	if e.kind == folder {
		c.folderIcon(box(cell.Min.X+30, cell.Min.Y+26, 100, 80))
	} else {
		c.documentIcon(box(cell.Min.X+45, cell.Min.Y+20, 70, 88))
	}
	label := box(cell.Min.X+12, cell.Min.Y+122, cellWidth-24, 32)
	if e.name == w.selected && w.editor.open {
		c.editor(label, w.editor)
	} else {
		c.write(c.centred(label, e.name), e.name, ink)
	}
}

func (c *canvas) editor(field image.Rectangle, e editor) {
	c.fill(field.Inset(-3), 6, accent)
	c.fill(field.Inset(-1), 4, white)
	text := c.centred(field.Inset(2), e.text)
	if e.highlighted {
		c.fill(text, 0, accent)
		c.write(text, e.text, white)
		return
	}
	c.write(text, e.text, ink)
	c.fill(box(text.Max.X, text.Min.Y+2, 2, text.Dy()-4), 0, ink)
}

func (c *canvas) status(v View) {
	text, colour := plain.Count(v.count, "item"), faintInk
	if v.window.notice != "" {
		text, colour = v.window.notice, alarm
	} else if v.window.selected != "" {
		text = "“" + v.window.selected + "” selected"
	}
	c.write(box(352, statusArea.Min.Y, 1200, statusArea.Dy()), text, colour)
}

func (c *canvas) menu(m menu) {
	area := m.itemArea(0).Union(m.itemArea(len(m.items()) - 1))
	c.fill(area.Inset(-1), 9, faintInk)
	c.fill(area, 8, white)
	for i, item := range m.items() {
		c.write(m.itemArea(i).Add(image.Pt(24, 0)), item, ink)
	}
}

// pointer is an arrow: a black triangle on a white one.
func (c *canvas) pointer(tip image.Point) {
	for layer, colour := range []rgb{white, ink} {
		for y := range 28 - 6*layer {
			width := min(y+1, (28-6*layer-y)*5/2)
			c.fill(box(tip.X+layer, tip.Y+3*layer+y, width, 1), 0, colour)
		}
	}
}
