package mock

import (
	"math"
	"slices"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

var places = []string{"sts", "preflight", "episode", "screenshot", "action", "command"}

func (l *loader) fault(n *source.Node) fault {
	f, before := fault{at: AtEpisode}, len(l.mistakes)
	l.fields(n, "a fault", keys{
		"at":          func(n *source.Node) { f.at = Place(l.choice(n, "a place for a fault", places)) },
		"call":        func(n *source.Node) { f.call = l.whole(n, 1, maxCalls) },
		"kind":        func(n *source.Node) { f.kind = l.kind(n, f.at) },
		"lasts":       func(n *source.Node) { f.lasts = l.duration(n) },
		"message":     func(n *source.Node) { f.message = l.text(n) },
		"retry_after": func(n *source.Node) { f.retryAfter = l.duration(n) },
		"sends":       func(n *source.Node) { f.sends = l.whole(n, 1, maxCalls) },
		"times":       func(n *source.Node) { f.times = l.whole(n, 1, math.MaxInt32) },
		"when":        func(n *source.Node) { f.when = l.condition(n) },
	})
	// Otherwise the first call after an outage would start the next.
	if f.lasts > 0 && f.times == 0 && f.when.chance == nil {
		f.times = 1
	}
	atModel := f.at == AtEpisode || f.at == AtPreflight
	switch {
	case len(l.mistakes) > before:
	case f.kind == "":
		l.problem(n.Pos, "a fault needs a kind; choose from %s", plain.List(kindsAt(f.at)))
	case !atModel && (f.when.instruction != "" || f.when.effort != "" || f.when.share != nil):
		l.problem(n.Pos, "only the model is told the instruction and effort, "+
			"so a fault at %s can have no condition but chance", f.at)
	case !atModel && f.sends != 0:
		l.problem(n.Pos, "only the model is told which send it gets, so a fault at %s has no sends; use times", f.at)
	case !atModel && f.at != AtSTS && f.retryAfter != 0:
		l.problem(n.Pos, "a desktop never asks for a wait, so a fault at %s has no retry_after", f.at)
	}
	return f
}

func (l *loader) kind(n *source.Node, at Place) string {
	if !slices.Contains(places, string(at)) {
		return n.Text // the place has been reported, and says which kinds there are
	}
	return l.choice(n, "a kind of fault at "+string(at), kindsAt(at))
}
