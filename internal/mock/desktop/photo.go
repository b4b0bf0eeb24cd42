package desktop

import (
	"encoding/binary"
	"hash/crc32"
	"image"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	maxGrain      = 160.0
	chunkOverhead = 12 // a PNG chunk's length, type and CRC
)

// Photo draws the view in true colour with a photograph's grain, as a PNG of the given size in bytes,
// or of the least size that the picture allows. Each seed gives other grain all over the picture.
func (v View) Photo(size int, seed uint64) []byte {
	c := v.draw()
	// Aiming a little low makes a second try rare.
	for grain := c.grainFor(size*97/100, seed); ; grain = 1 + (grain-1)*0.8 {
		data := encode(c.grainy(grain, seed, 1))
		if len(data)+chunkOverhead <= size {
			return padded(data, size)
		}
		if grain < 1.0001 {
			return data
		}
	}
}

// grainFor finds, on a sample of the rows, how much grain gives a PNG of about size bytes.
func (c *canvas) grainFor(size int, seed uint64) float64 {
	const every = 24
	low, high := 1.0, maxGrain
	for range 9 {
		// Size grows roughly with the logarithm of the grain, so the search halves ratios.
		middle := 1 + math.Sqrt((low-1+1e-4)*(high-1))
		sample := c.grainy(middle, seed, every)
		if len(encode(sample))*c.image.Rect.Dy()/sample.Rect.Dy() > size {
			high = middle
		} else {
			low = middle
		}
	}
	return low
}

// grainy copies one row in every so many, and darkens each channel of each pixel by up to grain levels.
func (c *canvas) grainy(grain float64, seed uint64, every int) *image.RGBA {
	width, height := c.image.Rect.Dx(), (c.image.Rect.Dy()+every-1)/every
	out := image.NewRGBA(image.Rect(0, 0, width, height))
	random, scale := rand.NewPCG(seed, 0), uint64(grain*0x10000)
	for y := range height {
		row := out.Pix[y*out.Stride:]
		for x, index := range c.image.Pix[y*every*c.image.Stride:][:width] {
			colour, noise := c.colours[index], random.Uint64()
			for channel := range 3 {
				level, darker := int(colour>>(16-8*channel)&0xff), int((noise>>(16*channel)&0xffff)*scale>>32)
				row[4*x+channel] = uint8(max(level-darker, darker-level))
			}
			row[4*x+3] = 0xff
		}
	}
	return out
}

// padded brings a PNG to size bytes with a private chunk, which decoders skip, before its last one.
func padded(data []byte, size int) []byte {
	filler := size - len(data) - chunkOverhead
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(filler)), "paDd"...)
	chunk = append(chunk, make([]byte, filler)...)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
	last := len(data) - chunkOverhead
	return slices.Concat(data[:last], chunk, data[last:])
}
