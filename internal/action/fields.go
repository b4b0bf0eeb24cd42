package action

import (
	"fmt"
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
	Rules
	unread map[string]jsontext.Value
	err    error
}

func readFields(input []byte, rules Rules) *fields {
	in := &fields{Rules: rules}
	if json.Unmarshal(input, &in.unread) != nil {
		in.reject(RuleInvalidInput, `send one such as {"action": "screenshot"}`,
			"the input is not a JSON object with each field once")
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

func (in *fields) reject(rule Rule, remedy, format string, args ...any) {
	in.fail(in.Dialect.reject(rule, remedy, format, args...))
}

// finish refuses what nothing read, if to ignore it might be to do something else than the model asked.
func (in *fields) finish(a Action) error {
	for _, name := range slices.Sorted(maps.Keys(in.unread)) {
		if !in.Dialect.lenient() || !a.changesNothing(name, in.unread[name]) {
			const remedy = "leave it out, and do what it was for with an action of its own"
			in.reject(RuleInvalidInput, remedy, "%s takes no field %s", a.Kind, quote(name))
		}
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
			in.reject(RuleInvalidInput, "give it as "+shape, "the field %s is missing", name)
		}
		return value, false
	}
	if json.Unmarshal(raw, &value) != nil {
		in.reject(RuleInvalidInput, "", "%s must be %s", name, shape)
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
		in.reject(RuleInvalidInput, "", "%s must be a whole number from %d to %d, not %v", name, least, most, n)
		return least
	}
	return int(n)
}

func (in *fields) seconds() float64 {
	seconds, _ := take[float64](in, "duration", required, "a number of seconds")
	if seconds < 0 || seconds > maxDuration {
		in.reject(RuleInvalidInput, "", "duration must be from 0 to %d seconds, not %v", maxDuration, seconds)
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
		in.reject(RuleInvalidInput, "", "%s must be %s", name, shape)
		return nil
	}
	// pyautogui would clamp such a point to the edge and act there.
	x, y, seen := *xy[0], *xy[1], in.modelScreen()
	if x < 0 || y < 0 || x >= float64(seen.X) || y >= float64(seen.Y) {
		remedy := fmt.Sprintf("keep x from 0 to %d and y from 0 to %d", seen.X-1, seen.Y-1)
		in.reject(RuleOffScreen, remedy, "%s [%v, %v] is off the %dx%d screen", name, x, y, seen.X, seen.Y)
		return nil
	}
	return new(Point{X: int(x), Y: int(y)}.scaled(seen, in.Screen))
}

func (in *fields) region() *Region {
	const shape = "[x1, y1, x2, y2], four whole numbers with x1 < x2 and y1 < y2"
	corners, ok := take[[4]*float64](in, "region", required, shape)
	if !ok {
		return nil
	}
	allWhole := !slices.ContainsFunc(corners[:], func(n *float64) bool { return !isWhole(n) })
	if !allWhole || *corners[0] >= *corners[2] || *corners[1] >= *corners[3] {
		in.reject(RuleInvalidInput, "", "region must be %s", shape)
		return nil
	}
	left, top, right, bottom, seen := *corners[0], *corners[1], *corners[2], *corners[3], in.modelScreen()
	if left < 0 || top < 0 || right > float64(seen.X) || bottom > float64(seen.Y) {
		remedy := fmt.Sprintf("keep it within [0, 0, %d, %d]", seen.X, seen.Y)
		in.reject(RuleOffScreen, remedy, "region [%v, %v, %v, %v] is partly off the screen", left, top, right, bottom)
		return nil
	}
	return new(Region{int(left), int(top), int(right), int(bottom)}.scaled(seen, in.Screen))
}

func isWhole(n *float64) bool { return n != nil && *n == math.Trunc(*n) }
