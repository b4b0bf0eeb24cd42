package mock

import (
	"fmt"
	"image"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/cuaplan/cuaplan/internal/mock/messages"
)

const (
	maxCalls           = 10_000
	maxOutputTokens    = 1_000_000
	maxScreenshotBytes = 32 << 20
	maxLatency         = time.Hour
)

// LoadScenario reads a scenario file. What the file leaves out is as in DefaultScenario.
// The error lists the mistakes, each as "file:line: cause".
func LoadScenario(path string) (Scenario, error) {
	data, err := readScenario(path)
	if err != nil {
		return Scenario{}, fmt.Errorf("cannot read the scenario: %w", err)
	}
	l := loader{reader: &reader{path: path}, scenario: DefaultScenario()}
	if top := l.document(data); top != nil {
		l.load(top)
	}
	return l.scenario, l.err()
}

func readScenario(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, maxFileBytes>>20)
	}
	return data, err
}

type loader struct {
	*reader
	scenario   Scenario
	aimedAt    image.Point
	conditions int
}

func (l *loader) load(top *yaml.Node) {
	s := &l.scenario
	// Keys are read in alphabetical order, so aimed_at is known before any turn.
	l.fields(top, "a scenario", keys{
		"aimed_at":          func(n *yaml.Node) { l.aimedAt = l.screen(n) },
		"binding":           func(n *yaml.Node) { s.rules.Binding = l.flag(n) },
		"cases":             func(n *yaml.Node) { s.cases = list(l.reader, n, "cases", l.branch) },
		"faults":            func(n *yaml.Node) { s.faults = list(l.reader, n, "faults", l.fault) },
		"latency":           func(n *yaml.Node) { s.latency = l.latency(n) },
		"max_images":        func(n *yaml.Node) { s.rules.MaxImages = l.whole(n, 1, s.rules.MaxImages) },
		"max_request_bytes": func(n *yaml.Node) { s.maxRequestBytes = l.whole(n, 1, maxBodyBytes) },
		"preflight":         func(n *yaml.Node) { s.preflight = l.turns(n) },
		"principal":         func(n *yaml.Node) { s.principal = l.choice(n, slices.Sorted(maps.Keys(principals))...) },
		"screenshot_bytes":  func(n *yaml.Node) { s.screenshotBytes = l.whole(n, 1, maxScreenshotBytes) },
		"screenshots":       func(n *yaml.Node) { s.screenshotFiles = l.screenshots(n) },
		"seed":              func(n *yaml.Node) { s.seed = l.whole(n, 0, math.MaxInt32) },
		"turns":             func(n *yaml.Node) { s.turns = l.turns(n) },
	})
}

func (l *loader) screen(n *yaml.Node) image.Point {
	screen, err := parseScreen(n.Value)
	if err != nil {
		l.problem(n, "%v", err)
	}
	return screen
}

func (l *loader) latency(n *yaml.Node) time.Duration {
	latency, err := time.ParseDuration(n.Value)
	if err != nil || latency < 0 || latency > maxLatency {
		l.problem(n, "%q should be a time with its unit, such as 1s or 250ms, of at most an hour", n.Value)
	}
	return latency
}

func (l *loader) turns(n *yaml.Node) []turn { return list(l.reader, n, "the turns", l.turn) }

func (l *loader) turn(n *yaml.Node) turn {
	t := turn{aimedAt: l.aimedAt}
	action := func(n *yaml.Node) map[string]any { return l.object(n, "an action") }
	omission := func(n *yaml.Node) string { return l.choice(n, omissions...) }
	l.fields(n, "a turn", keys{
		"actions":       func(n *yaml.Node) { t.actions = list(l.reader, n, "actions", action) },
		"output_tokens": func(n *yaml.Node) { t.outputTokens = l.whole(n, 1, maxOutputTokens) },
		"repeat":        func(n *yaml.Node) { t.repeat = l.whole(n, 1, maxCalls) },
		"stop_reason":   func(n *yaml.Node) { t.stopReason = l.text(n) },
		"text":          func(n *yaml.Node) { t.text = l.text(n) },
		"tool":          func(n *yaml.Node) { t.tool = l.text(n) },
		"without":       func(n *yaml.Node) { t.without = list(l.reader, n, "without", omission) },
	})
	return t
}

func (l *loader) branch(n *yaml.Node) (b branch) {
	before := len(l.problems)
	l.fields(n, "a case", keys{
		"turns": func(n *yaml.Node) { b.turns = l.turns(n) },
		"when":  func(n *yaml.Node) { b.when = l.condition(n) },
	})
	if len(l.problems) == before && (b.turns == nil || b.when == condition{}) {
		l.problem(n, "a case needs both when and turns")
	}
	return b
}

func (l *loader) condition(n *yaml.Node) condition {
	l.conditions++
	c := condition{salt: l.conditions}
	l.fields(n, "when", keys{
		"chance":      func(n *yaml.Node) { c.chance = l.fraction(n) },
		"effort":      func(n *yaml.Node) { c.effort = l.choice(n, messages.Efforts...) },
		"instruction": func(n *yaml.Node) { c.instruction = l.text(n) },
		"share":       func(n *yaml.Node) { c.share = l.fraction(n) },
	})
	return c
}

func (l *loader) fault(n *yaml.Node) fault {
	f, before := fault{at: AtEpisode}, len(l.problems)
	l.fields(n, "a fault", keys{
		"at": func(n *yaml.Node) {
			f.at = Place(l.choice(n, "sts", "preflight", "episode", "screenshot", "action", "command"))
		},
		"call":    func(n *yaml.Node) { f.call = l.whole(n, 1, maxCalls) },
		"kind":    func(n *yaml.Node) { f.kind = l.text(n) },
		"message": func(n *yaml.Node) { f.message = l.text(n) },
		"times":   func(n *yaml.Node) { f.times = l.whole(n, 1, math.MaxInt32) },
		"when":    func(n *yaml.Node) { f.when = l.condition(n) },
	})
	switch kinds := kindsAt(f.at); {
	case len(l.problems) > before:
	case !slices.Contains(kinds, f.kind):
		l.problem(n, "the kind of a fault at %s should be one of %s", f.at, strings.Join(kinds, ", "))
	case f.at != AtEpisode && f.at != AtPreflight && (f.when.instruction != "" || f.when.effort != "" || f.when.share != nil):
		l.problem(n, "only the model is told the instruction and effort, so a fault at %s can have no condition but chance", f.at)
	}
	return f
}

// screenshots lists a folder's PNG files by name, and passes over all else.
func (l *loader) screenshots(n *yaml.Node) []string {
	if l.scenario.screenshotBytes > 0 {
		l.problem(n, "give screenshots or screenshot_bytes, not both")
	}
	dir := l.text(n)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(filepath.Dir(l.path), dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		l.problem(n, "screenshots should be a folder, relative to this file: %v", err)
		return nil
	}
	var files []string
	for _, entry := range entries {
		name, file := entry.Name(), filepath.Join(dir, entry.Name())
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() || strings.HasPrefix(name, ".") || !strings.EqualFold(filepath.Ext(name), ".png") {
			continue
		}
		if info.Size() == 0 || info.Size() > maxScreenshotBytes {
			l.problem(n, "%s is empty or over the limit of %d MiB; remove it", file, maxScreenshotBytes>>20)
		}
		files = append(files, file)
	}
	if len(files) == 0 {
		l.problem(n, "the folder %s holds no .png file", dir)
	}
	slices.SortFunc(files, func(a, b string) int { return strings.Compare(sortKey(a), sortKey(b)) })
	return files
}

var digits = regexp.MustCompile(`\d+`)

// sortKey puts 2.png before 10.png.
func sortKey(name string) string {
	return digits.ReplaceAllStringFunc(name, func(number string) string { return fmt.Sprintf("%020s", number) })
}
