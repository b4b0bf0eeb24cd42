package mock

import (
	"fmt"
	"image"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/cuaplan/cuaplan/internal/mock/desktop"
)

const (
	maxScreenSide   = 8000
	maxCachedBytes  = 48 << 20
	cacheEntryBytes = 1 << 10 // about the size of a key
)

func parseScreen(text string) (image.Point, error) {
	width, height, _ := strings.Cut(text, "x")
	x, _ := strconv.Atoi(width)
	y, _ := strconv.Atoi(height)
	if min(x, y) < 1 || max(x, y) > maxScreenSide {
		return image.Point{}, fmt.Errorf("%q is not a screen size such as 1920x1080, with at most %d pixels a side", text, maxScreenSide)
	}
	return image.Pt(x, y), nil
}

// picture gives a desktop's screenshot, the given number counted from 1.
func (s *Server) picture(view desktop.View, number int) ([]byte, error) {
	if files := s.scenario.screenshotFiles; len(files) > 0 {
		return os.ReadFile(files[(number-1)%len(files)])
	}
	if size := s.scenario.screenshotBytes; size > 0 {
		return s.pictures.get(shot{view, number}, func() []byte { return view.Photo(size, uint64(number)) }), nil
	}
	return s.pictures.get(shot{view: view}, view.PNG), nil
}

type shot struct {
	view   desktop.View
	number int
}

// pictures draws each shot once, however many desktops show it. When it is full it starts again.
type pictures struct {
	mu    sync.Mutex
	drawn map[shot]func() []byte
	bytes int
}

func (p *pictures) get(key shot, draw func() []byte) []byte {
	p.mu.Lock()
	if p.drawn == nil || p.bytes > maxCachedBytes {
		p.drawn, p.bytes = map[shot]func() []byte{}, 0
	}
	once, ok := p.drawn[key]
	if !ok {
		once = sync.OnceValue(func() []byte {
			png := draw()
			p.mu.Lock()
			defer p.mu.Unlock()
			p.bytes += cap(png) + cacheEntryBytes
			return png
		})
		p.drawn[key] = once
	}
	p.mu.Unlock()
	return once()
}
