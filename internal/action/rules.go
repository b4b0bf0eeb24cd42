package action

import (
	"cmp"
	"image"
	"slices"
)

// Dialect is a version of the allowlist. A stored run is judged again by the dialect that it ran under.
type Dialect int

// Each dialect accepts more than the one before it.
const (
	// Format1 judges the records of format 1, so its verdicts, reasons and scripts never change.
	Format1 Dialect = iota
	Strict
	Extended
)

// lenient dialects accept what the tool's definition promises: sequences of keys, more of X's key names,
// and a stray field that changes nothing. Their rejections also say how to correct the call.
func (d Dialect) lenient() bool { return d >= Strict }

// extended dialects accept every action of the tool, send keys by the x11 program, and leave a wait to the host.
func (d Dialect) extended() bool { return d >= Extended }

var (
	basicKinds = []Kind{
		Screenshot, LeftClick, RightClick, MiddleClick, DoubleClick, TripleClick,
		MouseMove, LeftClickDrag, Scroll, Type, Key, HoldKey, Wait,
	}
	extendedKinds = []Kind{LeftMouseDown, LeftMouseUp, CursorPosition, Zoom}
)

// Rules is all that decides the verdict on a tool call.
type Rules struct {
	Dialect Dialect
	// Screen is the desktop's size. ModelScreen is the size that the model sees; zero means Screen.
	Screen, ModelScreen image.Point
}

// Kinds is the allowlist.
func (r Rules) Kinds() []Kind {
	if r.Dialect.extended() {
		return slices.Concat(basicKinds, extendedKinds)
	}
	return slices.Clone(basicKinds)
}

func (r Rules) modelScreen() image.Point { return cmp.Or(r.ModelScreen, r.Screen) }

// ToModel gives the pixel of the model's screen that shows a pixel of the desktop.
func (r Rules) ToModel(p Point) Point { return p.scaled(r.Screen, r.modelScreen()) }

// scaled gives the pixel that lies under the middle of p.
func (p Point) scaled(from, to image.Point) Point {
	return Point{X: (2*p.X + 1) * to.X / (2 * from.X), Y: (2*p.Y + 1) * to.Y / (2 * from.Y)}
}

// scaled rounds outwards, so that the result holds all of r and is never empty.
func (r Region) scaled(from, to image.Point) Region {
	return Region{
		Left: r.Left * to.X / from.X, Right: (r.Right*to.X + from.X - 1) / from.X,
		Top: r.Top * to.Y / from.Y, Bottom: (r.Bottom*to.Y + from.Y - 1) / from.Y,
	}
}
