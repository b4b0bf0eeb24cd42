package action

import (
	"image"
	"maps"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type need bool

const (
	required need = true
	optional need = false
)

// fields hands out the members of a tool call's input, each once, and keeps the first fault.
type fields struct {
	unread map[string]jsontext.Value
	screen image.Point
	err    error
}

func readFields(input []byte, screen image.Point) *fields {
	in := &fields{screen: screen}
	if json.Unmarshal(input, &in.unread) != nil {
		in.fail(reject(RuleInvalidInput, "the input is not a JSON object with each field once"))
	}
	// The tool's reference handler takes null as absent.
	maps.DeleteFunc(in.unread, func(_ string, value jsontext.Value) bool { return value.Kind() == 'n' })
	return in
}

func (in *fields) fail(err error) {
	if in.err == nil {
		in.err = err
	}
}

// finish refuses what nothing read: to ignore a field would be to do something else than the model asked.
func (in *fields) finish(kind Kind) error {
	if len(in.unread) > 0 {
		name := slices.Min(slices.Collect(maps.Keys(in.unread)))
		in.fail(reject(RuleInvalidInput, "%s takes no field %s", kind, quote(name)))
	}
	return in.err
}

// take decodes a field, and says whether it was there and of the right shape.
func take[T any](in *fields, name string, needed need, shape string) (T, bool) {
	var value T
	raw, present := in.unread[name]
	delete(in.unread, name)
	if !present {
		if needed {
			in.fail(reject(RuleInvalidInput, "the field %s is missing", name))
		}
		return value, false
	}
	if json.Unmarshal(raw, &value) != nil {
		in.fail(reject(RuleInvalidInput, "%s must be %s", name, shape))
		return value, false
	}
	return value, true
}

func (in *fields) text(name string, needed need) string {
	text, _ := take[string](in, name, needed, "a string")
	return text
}

// whole gives least for a field that is absent.
func (in *fields) whole(name string, needed need, least, most int) int {
	n, ok := take[float64](in, name, needed, "a number")
	if !ok {
		return least
	}
	if !isWhole(&n) || n < float64(least) || n > float64(most) {
		in.fail(reject(RuleInvalidInput, "%s must be a whole number from %d to %d, not %v", name, least, most, n))
		return least
	}
	return int(n)
}

func (in *fields) seconds() float64 {
	seconds, _ := take[float64](in, "duration", required, "a number of seconds")
	if seconds < 0 || seconds > maxDuration {
		in.fail(reject(RuleInvalidInput, "duration must be from 0 to %d seconds, not %v", maxDuration, seconds))
	}
	return math.Abs(seconds) // JSON has a -0.
}

func (in *fields) point(name string, needed need) *Point {
	const shape = "[x, y], two whole numbers"
	xy, ok := take[[2]*float64](in, name, needed, shape)
	if !ok {
		return nil
	}
	if !isWhole(xy[0]) || !isWhole(xy[1]) {
		in.fail(reject(RuleInvalidInput, "%s must be %s", name, shape))
		return nil
	}
	// pyautogui would clamp such a point to the edge and act there.
	x, y := *xy[0], *xy[1]
	if x < 0 || y < 0 || x >= float64(in.screen.X) || y >= float64(in.screen.Y) {
		in.fail(reject(RuleOffScreen, "%s [%v, %v] is off the %dx%d screen", name, x, y, in.screen.X, in.screen.Y))
		return nil
	}
	return &Point{X: int(x), Y: int(y)}
}

func isWhole(n *float64) bool { return n != nil && *n == math.Trunc(*n) }
