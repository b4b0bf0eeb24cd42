package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/plain"
)

// mark is where the page draws an action, in the desktop's pixels.
type mark struct {
	At action.Point `json:"at"`
	// From is where the button went down, for an action that drags.
	From *action.Point `json:"from,omitzero"`
}

// mouse is what an episode's actions so far have shown of the pointer. A place that is not known is nil.
type mouse struct{ at, pressedAt *action.Point }

// follow gives the mark of the episode's next act, or nil if it has no place that is known.
func (m *mouse) follow(act episode.Act) *mark {
	at, from := cmp.Or(act.Pointer, act.Action.At), act.Action.From
	// An action that did not run is drawn only where it says. One that the allowlist rejected says nothing.
	if act.Status == episode.Executed {
		switch act.Action.Kind {
		case action.Screenshot, action.Type, action.Key, action.HoldKey, action.Wait, action.Zoom:
			return nil
		case action.MouseMove, action.LeftMouseUp:
			from = m.pressedAt
		}
		at = cmp.Or(at, m.at)
		m.moved(act.Action.Kind, at)
	}
	if at == nil {
		return nil
	}
	return &mark{At: *at, From: from}
}

func (m *mouse) moved(kind action.Kind, to *action.Point) {
	m.at = to
	switch kind {
	case action.LeftMouseDown:
		m.pressedAt = to
	case action.LeftMouseUp, action.LeftClick, action.DoubleClick, action.TripleClick, action.LeftClickDrag:
		m.pressedAt = nil
	}
}

// summaryOf is an act on one short line.
func summaryOf(act episode.Act) string {
	if act.Action.Kind == "" {
		return "unknown call"
	}
	text := act.Action.Text
	act.Action.Text, act.Verdict = "", episode.Allow // the page shows the verdict itself
	kind, details, _ := strings.Cut(act.String(), " ")
	if act.Action.Kind == action.Type && text != "" {
		text = "“" + plain.Short(text, 60) + "”"
	}
	if act.Pointer != nil {
		details = fmt.Sprintf("(%d, %d)", act.Pointer.X, act.Pointer.Y)
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(kind, "_", " ")+" "+text+" "+details), " ")
}
