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

	"github.com/cuaplan/cuaplan/internal/guest"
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
	maxDuration        = time.Hour
)

// LoadScenario reads a scenario file. What the file leaves out is as in DefaultScenario.
// The error lists the mistakes, each as "file:line:column: cause" above its line.
func LoadScenario(path string) (Scenario, error) {
	data, err := record.ReadLimited(path, source.MaxBytes)
	if err != nil {
		return Scenario{}, fmt.Errorf("cannot read the scenario %s: %w", plain.Line(path), err)
	}
	file := source.NewFile(path, data)
	top, mistakes := file.Parse()
	l := loader{reader: &reader{mistakes}, dir: filepath.Dir(path), scenario: DefaultScenario()}
	if top != nil {
		l.load(top)
	}
	return l.scenario, l.err(file)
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
		"keyboard":          func(n *source.Node) { s.keyboard = guest.Keyboard(l.choice(n, "a keyboard", guest.Keyboards)) },
		"latency":           func(n *source.Node) { s.latency = l.duration(n) },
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

func (l *loader) duration(n *source.Node) time.Duration {
	duration, err := time.ParseDuration(n.Text)
	if err != nil || duration < 0 || duration > maxDuration {
		l.problem(n.Pos, "%q should be a time with its unit, such as 1s or 250ms, of at most an hour", n.Text)
	}
	return duration
}

func (l *loader) turns(n *source.Node) []turn { return list(l.reader, n, "the turns", l.turn) }

func (l *loader) turn(n *source.Node) turn {
	t := turn{aimedAt: l.aimedAt}
	omission := func(n *source.Node) string { return l.choice(n, "a part of an answer", omissions) }
	l.fields(n, "a turn", keys{
		"actions":       func(n *source.Node) { t.actions = list(l.reader, n, "actions", l.action) },
		"output_tokens": func(n *source.Node) { t.outputTokens = l.whole(n, 1, maxOutputTokens) },
		"repeat":        func(n *source.Node) { t.repeat = l.whole(n, 1, maxCalls) },
		"stop_details":  func(n *source.Node) { t.stopDetails = l.stopDetails(n) },
		"stop_reason":   func(n *source.Node) { t.stopReason = l.text(n) },
		"text":          func(n *source.Node) { t.text = l.text(n) },
		"thinking":      func(n *source.Node) { t.thinking = l.text(n) },
		"tool":          func(n *source.Node) { t.tool = l.text(n) },
		"without":       func(n *source.Node) { t.without = list(l.reader, n, "without", omission) },
	})
	if t.stopDetails != (stopDetails{}) && t.stopReason != "refusal" {
		l.problem(n.Pos, "only a refusal has stop_details; add stop_reason: refusal")
	}
	return t
}

func (l *loader) stopDetails(n *source.Node) (details stopDetails) {
	l.fields(n, "stop_details", keys{
		"category":    func(n *source.Node) { details.Category = l.text(n) },
		"explanation": func(n *source.Node) { details.Explanation = l.text(n) },
	})
	return details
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
