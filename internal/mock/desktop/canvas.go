package desktop

import (
	"image"
	"image/color"
	"math"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

const (
	textHeight = 20
	edgeShades = 5 // shades on the edge of a letter; few, so that the palette has room for them
)

var typeface = sync.OnceValue(func() *opentype.Font { return must(opentype.Parse(goregular.TTF)) })

// must is for the embedded font and for encoding into memory, which fail only through a bug.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rgb is a colour written 0xRRGGBB.
type rgb uint32

func (c rgb) toward(other rgb, part, whole int) rgb {
	var mixed rgb
	for shift := 0; shift < 24; shift += 8 {
		from, to := int(c>>shift&0xff), int(other>>shift&0xff)
		mixed |= rgb(from+(to-from)*part/whole) << shift
	}
	return mixed
}

// canvas draws shapes, given in Layout's coordinates, on a screen of any size. The image has a
// palette because that encodes several times faster than true colour.
type canvas struct {
	image   *image.Paletted
	colours []rgb
	indexes map[rgb]uint8
	face    font.Face
}

func newCanvas(screen image.Point) *canvas {
	scale := min(float64(screen.X)/float64(Layout.X), float64(screen.Y)/float64(Layout.Y))
	return &canvas{
		image:   image.NewPaletted(image.Rectangle{Max: screen}, nil),
		indexes: map[rgb]uint8{},
		face:    must(opentype.NewFace(typeface(), &opentype.FaceOptions{Size: textHeight * scale, DPI: 72})),
	}
}

// index adds a colour to the palette or, once that is full, finds the nearest.
func (c *canvas) index(colour rgb) uint8 {
	if i, ok := c.indexes[colour]; ok {
		return i
	}
	exact := color.RGBA{uint8(colour >> 16), uint8(colour >> 8), uint8(colour), 0xff}
	if len(c.colours) < 256 {
		c.colours, c.image.Palette = append(c.colours, colour), append(c.image.Palette, exact)
	}
	c.indexes[colour] = uint8(c.image.Palette.Index(exact))
	return c.indexes[colour]
}

func (c *canvas) onScreen(r image.Rectangle) image.Rectangle {
	screen := c.image.Rect.Max
	return image.Rectangle{Min: rescale(r.Min, Layout, screen), Max: rescale(r.Max, Layout, screen)}
}

// fill paints a rectangle whose corners are rounded by radius.
func (c *canvas) fill(area image.Rectangle, radius int, colour rgb) {
	r, index := c.onScreen(area), c.index(colour)
	radius = min(c.onScreen(box(0, 0, radius, radius)).Dy(), r.Dx()/2, r.Dy()/2)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		rise := max(0, float64(radius-min(y-r.Min.Y, r.Max.Y-1-y))-0.5)
		inset := radius - int(math.Round(math.Sqrt(float64(radius*radius)-rise*rise)))
		c.span(r.Min.X+inset, r.Max.X-inset, y, index)
	}
}

// span paints part of one row of screen pixels.
func (c *canvas) span(left, right, y int, index uint8) {
	r := image.Rect(left, y, right, y+1).Intersect(c.image.Rect)
	row := c.image.Pix[c.image.PixOffset(r.Min.X, r.Min.Y):][:r.Dx()]
	for x := range row {
		row[x] = index
	}
}

// textWidth is in Layout's pixels.
func (c *canvas) textWidth(text string) int {
	return font.MeasureString(c.face, text).Ceil() * Layout.X / c.image.Rect.Dx()
}

// centred is the part of area that text takes up when it stands in the middle.
func (c *canvas) centred(area image.Rectangle, text string) image.Rectangle {
	area.Min.X += max(0, area.Dx()-c.textWidth(text)) / 2
	area.Max.X = min(area.Max.X, area.Min.X+c.textWidth(text)+2)
	return area
}

// write puts text at the left of area, and cuts it off at the right.
func (c *canvas) write(area image.Rectangle, text string, colour rgb) {
	r := c.onScreen(area)
	dot := fixed.P(r.Min.X, (r.Min.Y+r.Max.Y+c.face.Metrics().CapHeight.Round())/2)
	for _, letter := range text {
		bounds, mask, corner, advance, _ := c.face.Glyph(dot, letter)
		shown := bounds.Intersect(r).Intersect(c.image.Rect)
		for y := shown.Min.Y; y < shown.Max.Y; y++ {
			for x := shown.Min.X; x < shown.Max.X; x++ {
				_, _, _, alpha := mask.At(corner.X+x-bounds.Min.X, corner.Y+y-bounds.Min.Y).RGBA()
				pixel := &c.image.Pix[c.image.PixOffset(x, y)]
				*pixel = c.index(c.colours[*pixel].toward(colour, int(alpha*edgeShades+0x7fff)/0xffff, edgeShades))
			}
		}
		dot.X += advance
	}
}
