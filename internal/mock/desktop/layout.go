package desktop

import "image"

// Layout is the screen size that every position in this package is stated for. Any other screen
// shows the same picture stretched, so a click that is scaled alike lands on the same thing.
var Layout = image.Pt(1920, 1080)

const (
	gridColumns = 6
	gridRows    = 3
	cellWidth   = 160
	cellHeight  = 170
	rowHeight   = 48
	menuWidth   = 240
)

var (
	panelArea   = image.Rect(0, 0, 1920, 40)
	windowArea  = image.Rect(320, 160, 1600, 880)
	titleArea   = image.Rect(320, 160, 1600, 220)
	sidebarArea = image.Rect(320, 220, 560, 836)
	gridArea    = image.Rect(560, 220, 1600, 836)
	statusArea  = image.Rect(320, 836, 1600, 880)
)

// places are the rows of the sidebar.
var places = []struct{ label, path string }{
	{"Home", home}, {"Desktop", home + "/Desktop"}, {"Documents", home + "/Documents"}, {"Downloads", home + "/Downloads"},
}

func box(x, y, width, height int) image.Rectangle {
	return image.Rect(x, y, x+width, y+height)
}

func cellArea(i int) image.Rectangle {
	return box(600+i%gridColumns*cellWidth, 255+i/gridColumns*(cellHeight+10), cellWidth, cellHeight)
}

func placeArea(i int) image.Rectangle {
	return box(332, 236+i*rowHeight, 216, rowHeight)
}

func menuItemArea(corner image.Point, i int) image.Rectangle {
	return box(corner.X, corner.Y+i*rowHeight, menuWidth, rowHeight)
}

// hit gives which of n areas holds p, or -1.
func hit(p image.Point, n int, area func(int) image.Rectangle) int {
	for i := range n {
		if p.In(area(i)) {
			return i
		}
	}
	return -1
}

// rescale carries a point from a screen of one size to a screen of another.
func rescale(p, from, to image.Point) image.Point {
	return image.Pt(p.X*to.X/from.X, p.Y*to.Y/from.Y)
}
