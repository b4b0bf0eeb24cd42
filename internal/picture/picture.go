// Package picture makes of a screenshot the image that the model is sent: a part of it, another size, or fewer bytes.
package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"runtime"

	"golang.org/x/image/draw"
)

// jpegQualities are tried in this order. Below the last, small text gets hard to read.
var jpegQualities = []int{90, 75, 60}

// Picture is an encoded image.
type Picture struct {
	Data []byte
	// Quality is that of a JPEG, and zero for a PNG.
	Quality int
}

// Form is what a picture is to be.
type Form struct {
	// Region is the part of the screenshot that is shown, and Size is the size that it is shown at.
	Region image.Rectangle
	Size   image.Point
	// MostBytes is the size to stay within. A picture that cannot is made as small as it can be.
	MostBytes int
	// Lossless forbids JPEG.
	Lossless bool
}

// Keeps says that a screenshot of that size and length already has this form.
func (f Form) Keeps(size image.Point, length int) bool {
	return !f.Resizes(size) && (f.Lossless || length <= f.MostBytes)
}

// Resizes says that the form is not the whole of a screenshot of that size, pixel for pixel.
func (f Form) Resizes(size image.Point) bool {
	return f.Size != size || f.Region != image.Rectangle{Max: size}
}

// working bounds the decoded images in memory. More at once than there are processors would be no faster.
var working = make(chan struct{}, min(runtime.GOMAXPROCS(0), 8))

// Make gives a PNG if that is within the form's bytes, and else the best JPEG that is.
func Make(screenshot []byte, form Form) (Picture, error) {
	working <- struct{}{}
	defer func() { <-working }()
	pixels, err := png.Decode(bytes.NewReader(screenshot))
	if err != nil {
		return Picture{}, fmt.Errorf("the screenshot's pixels cannot be read (%w); check the guest's screenshot tool",
			err)
	}
	best := Picture{Data: screenshot}
	if form.Resizes(pixels.Bounds().Size()) {
		pixels = scale(pixels, form)
		var encoded bytes.Buffer
		if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, pixels); err != nil {
			return Picture{}, err
		}
		best.Data = encoded.Bytes()
	}
	for _, quality := range jpegQualities {
		if form.Lossless || len(best.Data) <= form.MostBytes {
			break
		}
		var encoded bytes.Buffer
		if err := jpeg.Encode(&encoded, pixels, &jpeg.Options{Quality: quality}); err != nil {
			return Picture{}, err
		}
		if encoded.Len() < len(best.Data) {
			best = Picture{encoded.Bytes(), quality}
		}
	}
	return best, nil
}

// band is how many rows or columns are scaled at a time, since the scaler holds 32 bytes for each of their pixels.
const band = 32

// scale changes the width and then the height.
func scale(pixels image.Image, form Form) image.Image {
	from := form.Region
	narrowed := image.NewRGBA(image.Rect(0, from.Min.Y, form.Size.X, from.Max.Y))
	rows := draw.CatmullRom.NewScaler(form.Size.X, band, from.Dx(), band)
	for top := from.Min.Y; top < from.Max.Y; top += band {
		bottom := min(top+band, from.Max.Y)
		rows.Scale(narrowed, image.Rect(0, top, form.Size.X, bottom),
			pixels, image.Rect(from.Min.X, top, from.Max.X, bottom), draw.Src, nil)
	}
	scaled := image.NewRGBA(image.Rectangle{Max: form.Size})
	columns := draw.CatmullRom.NewScaler(band, form.Size.Y, band, from.Dy())
	for left := 0; left < form.Size.X; left += band {
		right := min(left+band, form.Size.X)
		columns.Scale(scaled, image.Rect(left, 0, right, form.Size.Y),
			narrowed, image.Rect(left, from.Min.Y, right, from.Max.Y), draw.Src, nil)
	}
	return scaled
}
