package action

import (
	"image"
	"slices"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// Tool is the name of the one tool that the model is given.
const Tool = "computer"

// The tool's own bounds: a call beyond them is the model's mistake.
const (
	maxRepeat   = 100
	maxDuration = 300
	// Any scroll this long is far more than the guest can do in time, but the number must fit an int.
	maxAmount = 1 << 30
)

// refused are actions that the tool defines and this route leaves out on purpose.
var refused = []Kind{"zoom", "left_mouse_down", "left_mouse_up", "cursor_position"}

// Parse judges one tool call against the allowlist, for a screen of the given size.
//
// The error is a *Rejection, or else wraps ErrUnfaithful and comes with the whole action, which must not be sent.
// With a rejection, Kind is set if the call named an allowed kind, and nothing else is.
func Parse(toolName string, input []byte, screen image.Point) (Action, error) {
	if toolName != Tool {
		return Action{}, reject(RuleUnknownTool, "there is no tool %s, only %q", quote(toolName), Tool)
	}
	in := readFields(input, screen)
	kind := Kind(in.text("action", required))
	switch {
	case in.err != nil:
		return Action{}, in.err
	case slices.Contains(refused, kind):
		return Action{}, reject(RuleRefusedAction, "the action %s is refused on this route", kind)
	case !slices.Contains(Kinds, kind):
		return Action{}, reject(RuleUnknownAction, "%s is not one of the %d allowed actions", quote(string(kind)), len(Kinds))
	}
	action := in.action(kind)
	if err := in.finish(kind); err != nil {
		return Action{Kind: kind}, err
	}
	return action, action.checkFaithful()
}

func (in *fields) action(kind Kind) Action {
	a := Action{Kind: kind}
	switch kind {
	case LeftClick, RightClick, MiddleClick, DoubleClick, TripleClick:
		a.At = in.point("coordinate", optional)
		a.Text, a.Keys = in.modifiers()
	case MouseMove:
		a.At = in.point("coordinate", required)
	case LeftClickDrag:
		a.From = in.point("start_coordinate", required)
		a.At = in.point("coordinate", required)
		a.Text, a.Keys = in.modifiers()
	case Scroll:
		a.Direction = in.direction()
		a.Amount = in.whole("scroll_amount", required, 0, maxAmount)
		a.At = in.point("coordinate", optional)
		a.Text, a.Keys = in.modifiers()
	case Type:
		a.Text = in.text("text", required)
	case Key:
		a.Text, a.Keys = in.chord()
		a.Repeat = in.whole("repeat", optional, 1, maxRepeat)
	case HoldKey:
		a.Text, a.Keys = in.chord()
		a.Seconds = in.seconds()
	case Wait:
		a.Seconds = in.seconds()
	}
	return a
}

func (in *fields) direction() string {
	direction := in.text("scroll_direction", required)
	switch direction {
	case "up", "down":
	case "left", "right":
		in.fail(reject(RuleRefusedAction, "horizontal scrolling is refused on this route"))
	default:
		in.fail(reject(RuleInvalidInput, "scroll_direction must be up or down, not %s", quote(direction)))
	}
	return direction
}

func (in *fields) chord() (string, []string) {
	text := in.text("text", required)
	keys, err := parseChord(text)
	in.fail(err)
	return text, keys
}

// modifiers reads the keys to hold during a pointer action. The tool's documentation puts them
// in "text" and its reference handler in "key", so the model may use either.
func (in *fields) modifiers() (string, []string) {
	text, alias := in.text("text", optional), in.text("key", optional)
	if text == "" {
		text = alias
	}
	if alias != "" && alias != text {
		in.fail(reject(RuleInvalidInput, "text and key name different modifiers"))
	}
	if text == "" {
		return "", nil
	}
	keys, err := parseModifiers(text)
	in.fail(err)
	return text, keys
}

// quote shows the model's text in a message.
func quote(text string) string { return `"` + plain.Short(text, 40) + `"` }
