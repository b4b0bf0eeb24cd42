package action

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// Tool is the name of the one tool that the model is given.
const Tool = "computer"

const needsExtended = "only the extended protocol performs it"

// The tool's own bounds: a call beyond them is the model's mistake.
const (
	maxRepeat   = 100
	maxDuration = 300
	// Any scroll this long is far more than the guest can do in time, but the number must fit an int.
	maxAmount = 1 << 30
)

// Parse judges one tool call against the allowlist.
//
// The error is a *Rejection, or else wraps ErrUnfaithful and comes with the whole action, which must not be sent.
// With a rejection, Kind is set if the call named an allowed kind, and nothing else is.
func (r Rules) Parse(toolName string, input []byte) (Action, error) {
	if toolName != Tool {
		const remedy = "call that one"
		return Action{}, r.Dialect.reject(RuleUnknownTool, remedy, "there is no tool %s, only %q", quote(toolName), Tool)
	}
	in := readFields(input, r)
	kind := in.kind()
	if in.err != nil {
		return Action{}, in.err
	}
	action := in.action(kind)
	if err := in.finish(action); err != nil {
		return Action{Kind: kind}, err
	}
	return action, action.checkFaithful()
}

func (in *fields) kind() Kind {
	name := in.text("action", required)
	switch kind, allowed := Kind(name), in.Kinds(); {
	case slices.Contains(allowed, kind):
	case slices.Contains(extendedKinds, kind):
		in.reject(RuleRefusedAction, needsExtended, "the action %s is refused on this route", kind)
	default:
		remedy := "use one of " + strings.ReplaceAll(strings.Trim(fmt.Sprint(allowed), "[]"), " ", ", ")
		in.reject(RuleUnknownAction, remedy, "%s is not one of the %d allowed actions", quote(name), len(allowed))
	}
	return Kind(name)
}

func (in *fields) action(kind Kind) Action {
	a := Action{Kind: kind, Extended: in.Dialect.extended()}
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
		a.Text = in.typedText()
	case Key:
		a.Text, a.Keys, a.Sequence = in.chords()
		a.Repeat = in.whole("repeat", optional, 1, maxRepeat)
	case HoldKey:
		if a.Text, a.Keys, a.Sequence = in.chords(); a.Sequence != nil {
			in.reject(RuleUnknownKey, "join the keys with + to hold them together", "hold_key takes no sequence of keys")
		}
		a.Seconds = in.seconds()
	case Wait:
		a.Seconds = in.seconds()
	case LeftMouseDown, LeftMouseUp:
		a.At = in.point("coordinate", optional)
	case Zoom:
		a.Region = in.region()
	}
	return a
}

func (in *fields) direction() string {
	direction := in.text("scroll_direction", required)
	switch {
	case direction == "up" || direction == "down":
	case isSideways(direction) && in.Dialect.extended():
	case isSideways(direction):
		in.reject(RuleRefusedAction, needsExtended, "horizontal scrolling is refused on this route")
	case in.Dialect.extended():
		in.reject(RuleInvalidInput, "", "scroll_direction must be up, down, left or right, not %s", quote(direction))
	default:
		in.reject(RuleInvalidInput, "", "scroll_direction must be up or down, not %s", quote(direction))
	}
	return direction
}

func isSideways(direction string) bool { return direction == "left" || direction == "right" }

func (in *fields) typedText() string {
	text := in.text("text", required)
	for _, r := range text {
		if in.Dialect.extended() && unicode.IsControl(r) && !strings.ContainsRune("\t\n\r", r) {
			const remedy = "leave it out, and press keys such as Escape or BackSpace with the key action"
			in.reject(RuleInvalidInput, remedy, "text holds the control character %U, which cannot be typed", r)
			break
		}
	}
	return text
}

// chords gives the keys of one chord, or else a sequence of several.
func (in *fields) chords() (text string, keys []string, sequence [][]string) {
	text = in.text("text", required)
	sequence, err := in.Dialect.parseSequence(text)
	if in.fail(err); len(sequence) == 1 {
		return text, sequence[0], nil
	}
	return text, nil, sequence
}

// modifiers reads the keys to hold during a pointer action. The tool's documentation puts them
// in "text" and its reference handler in "key", so the model may use either.
func (in *fields) modifiers() (string, []string) {
	text, alias := in.text("text", optional), in.text("key", optional)
	if text == "" {
		text = alias
	}
	if alias != "" && alias != text {
		in.reject(RuleInvalidInput, "give them in text alone", "text and key name different modifiers")
	}
	if text == "" {
		return "", nil
	}
	keys, err := in.Dialect.parseModifiers(text)
	in.fail(err)
	return text, keys
}

// quote shows the model's text in a message.
func quote(text string) string { return `"` + plain.Short(text, 40) + `"` }
