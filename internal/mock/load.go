package mock

import (
	"fmt"
	"image"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cuaplan/cuaplan/internal/mock/messages"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/pngfiles"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/source"
)

const (
	maxCalls           = 10_000
	maxOutputTokens    = 1_000_000
	maxScreenshotBytes = 32 << 20
	maxLatency         = time.Hour
)

// LoadScenario reads a scenario file. What the file leaves out is as in DefaultScenario.
// The error lists the mistakes, each as "file:line:column: cause" above its line.
func LoadScenario(path string) (Scenario, error) {
	data, err := record.ReadLimited(path, source.MaxBytes)
	if err != nil {
		return Scenario{}, fmt.Errorf("cannot read the scenario %s: %w", plain.Line(path), err)
	}
	file := source.NewFile(data)
	top, mistakes := file.Parse()
	l := loader{reader: &reader{mistakes}, dir: filepath.Dir(path), scenario: DefaultScenario()}
	if top != nil {
		l.load(top)
	}
	return l.scenario, l.err(path, file)
}

type loader struct {
	*reader
	dir        string
	scenario   Scenario
	aimedAt    image.Point
	conditions int
}

func (l *loader) load(top *source.Node) {
	s := &l.scenario
	// Keys are read in alphabetical order, so aimed_at is known before any turn.
	l.fields(top, "a scenario", keys{
		"aimed_at":          func(n *source.Node) { l.aimedAt = l.screen(n) },
		"binding":           func(n *source.Node) { s.rules.Binding = l.flag(n) },
		"cases":             func(n *source.Node) { s.cases = list(l.reader, n, "cases", l.branch) },
		"faults":            func(n *source.Node) { s.faults = list(l.reader, n, "faults", l.fault) },
		"latency":           func(n *source.Node) { s.latency = l.latency(n) },
		"max_images":        func(n *source.Node) { s.rules.MaxImages = l.whole(n, 1, s.rules.MaxImages) },
		"max_request_bytes": func(n *source.Node) { s.maxRequestBytes = l.whole(n, 1, maxBodyBytes) },
		"preflight":         func(n *source.Node) { s.preflight = l.turns(n) },
		"principal":         func(n *source.Node) { s.principal = l.choice(n, "a principal", slices.Sorted(maps.Keys(principals))) },
		"screenshot_bytes":  func(n *source.Node) { s.screenshotBytes = l.whole(n, 1, maxScreenshotBytes) },
		"screenshots":       func(n *source.Node) { s.screenshotFiles = l.screenshots(n) },
		"seed":              func(n *source.Node) { s.seed = l.whole(n, 0, math.MaxInt32) },
		"turns":             func(n *source.Node) { s.turns = l.turns(n) },
	})
}

func (l *loader) screen(n *source.Node) image.Point {
	screen, err := parseScreen(n.Text)
	if err != nil {
		l.problem(n.Pos, "%v", err)
	}
	return screen
}

func (l *loader) latency(n *source.Node) time.Duration {
	latency, err := time.ParseDuration(n.Text)
	if err != nil || latency < 0 || latency > maxLatency {
		l.problem(n.Pos, "%q should be a time with its unit, such as 1s or 250ms, of at most an hour", n.Text)
	}
	return latency
}

func (l *loader) turns(n *source.Node) []turn { return list(l.reader, n, "the turns", l.turn) }

func (l *loader) turn(n *source.Node) turn {
	t := turn{aimedAt: l.aimedAt}
	omission := func(n *source.Node) string { return l.choice(n, "a part of an answer", omissions) }
	l.fields(n, "a turn", keys{
		"actions":       func(n *source.Node) { t.actions = list(l.reader, n, "actions", l.action) },
		"output_tokens": func(n *source.Node) { t.outputTokens = l.whole(n, 1, maxOutputTokens) },
		"repeat":        func(n *source.Node) { t.repeat = l.whole(n, 1, maxCalls) },
		"stop_reason":   func(n *source.Node) { t.stopReason = l.text(n) },
		"text":          func(n *source.Node) { t.text = l.text(n) },
		"tool":          func(n *source.Node) { t.tool = l.text(n) },
		"without":       func(n *source.Node) { t.without = list(l.reader, n, "without", omission) },
	})
	return t
}

func (l *loader) branch(n *source.Node) (b branch) {
	before := len(l.mistakes)
	l.fields(n, "a case", keys{
		"turns": func(n *source.Node) { b.turns = l.turns(n) },
		"when":  func(n *source.Node) { b.when = l.condition(n) },
	})
	if len(l.mistakes) == before && (b.turns == nil || b.when == condition{}) {
		l.problem(n.Pos, "a case needs both when and turns")
	}
	return b
}

func (l *loader) condition(n *source.Node) condition {
	l.conditions++
	c := condition{salt: l.conditions}
	l.fields(n, "when", keys{
		"chance":      func(n *source.Node) { c.chance = l.fraction(n) },
		"effort":      func(n *source.Node) { c.effort = l.choice(n, "an effort", messages.Efforts) },
		"instruction": func(n *source.Node) { c.instruction = l.text(n) },
		"share":       func(n *source.Node) { c.share = l.fraction(n) },
	})
	return c
}

var places = []string{"sts", "preflight", "episode", "screenshot", "action", "command"}

func (l *loader) fault(n *source.Node) fault {
	f, before := fault{at: AtEpisode}, len(l.mistakes)
	l.fields(n, "a fault", keys{
		"at":      func(n *source.Node) { f.at = Place(l.choice(n, "a place for a fault", places)) },
		"call":    func(n *source.Node) { f.call = l.whole(n, 1, maxCalls) },
		"kind":    func(n *source.Node) { f.kind = l.kind(n, f.at) },
		"message": func(n *source.Node) { f.message = l.text(n) },
		"times":   func(n *source.Node) { f.times = l.whole(n, 1, math.MaxInt32) },
		"when":    func(n *source.Node) { f.when = l.condition(n) },
	})
	switch {
	case len(l.mistakes) > before:
	case f.kind == "":
		l.problem(n.Pos, "a fault needs a kind; choose from %s", plain.List(kindsAt(f.at)))
	case f.at != AtEpisode && f.at != AtPreflight && (f.when.instruction != "" || f.when.effort != "" || f.when.share != nil):
		l.problem(n.Pos, "only the model is told the instruction and effort, so a fault at %s can have no condition but chance", f.at)
	}
	return f
}

func (l *loader) kind(n *source.Node, at Place) string {
	if !slices.Contains(places, string(at)) {
		return n.Text // the place has been reported, and says which kinds there are
	}
	return l.choice(n, "a kind of fault at "+string(at), kindsAt(at))
}

// screenshots lists a folder's PNG files by name, and passes over all else.
func (l *loader) screenshots(n *source.Node) []string {
	if l.scenario.screenshotBytes > 0 {
		l.problem(n.Pos, "give screenshots or screenshot_bytes, not both")
	}
	dir := l.text(n)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(l.dir, dir)
	}
	files, err := pngfiles.List(dir)
	if err != nil {
		l.problem(n.Pos, "%v", err)
	}
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && (info.Size() == 0 || info.Size() > maxScreenshotBytes) {
			l.problem(n.Pos, "%s is empty or over the limit of %d MiB; remove it", file, maxScreenshotBytes>>20)
		}
	}
	return files
}
