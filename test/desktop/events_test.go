package desktop

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cuaplan/cuaplan/internal/action"
)

// An event is a press or release that a window received, as X's own xev reports it.
type event struct {
	down bool
	// name is a key symbol, such as "Return", or a button and its place, such as "1@30,40".
	name string
	at   time.Duration
	// held is X's mask of the modifiers, locks and buttons that were on just before.
	held string
}

func (e event) String() string {
	if e.down {
		return "+" + e.name
	}
	return "-" + e.name
}

func spell(events []event) string { return strings.Trim(fmt.Sprint(events), "[]") }

// A recorder is a desktop whose whole screen is one xev window.
type recorder struct {
	*desktop
	seen int
}

func (d *desktop) startRecorder(t *testing.T) *recorder {
	t.Helper()
	pid := d.run(t, "sh", "-c", "xev -event keyboard -event button -event focus >events 2>&1 & printf $!")
	eventually(t, "xev has the focus", func() bool { return strings.Contains(d.read("events"), "FocusIn") })
	// Unlike an application, xev does not say which process it is, so typing could not wait for it.
	d.run(t, "xprop", "-name", "Event Tester", "-f", "_NET_WM_PID", "32c", "-set", "_NET_WM_PID", pid)
	d.look(t)
	return &recorder{desktop: d}
}

var xevEvent = regexp.MustCompile(`(Press|Release) event.*\n.* time (\d+), .* root:\((.*)\),\n\s+state (\w+), (?:button (\d+),|keycode \d+ \(keysym \w+, (\w+)\))`)

func (r *recorder) unseen() []event {
	var events []event
	for _, match := range xevEvent.FindAllStringSubmatch(r.read("events"), -1)[r.seen:] {
		milliseconds, _ := strconv.Atoi(match[2])
		name := match[6]
		if match[5] != "" {
			name = match[5] + "@" + match[3]
		}
		events = append(events, event{match[1] == "Press", name, time.Duration(milliseconds) * time.Millisecond, match[4]})
	}
	return events
}

// mark presses a key that no action can. X keeps events in order, so once it has arrived, all before it have.
const (
	mark = "pyautogui.press('help')"
	// x11Mark is the same for the x11 program.
	x11Mark = "x11.hold('Help'); x11.release()"
)

// record gives the events of each script, and fails the test if one leaves a key, a lock or a button on.
// The scripts share one Python, with no pause after each call, or the key table alone would take a minute.
func (r *recorder) record(t *testing.T, scripts ...string) [][]event {
	t.Helper()
	r.run(t, "python", "-c", action.Preamble+"pyautogui.PAUSE = 0; "+strings.Join(scripts, "; "+mark+"; ")+"; "+mark)
	return r.collect(t, scripts)
}

// perform is record for one run of tool calls, which it sends as an episode does.
func (r *recorder) perform(t *testing.T, inputs ...string) []event {
	t.Helper()
	var scripts []string
	for _, input := range inputs {
		scripts = append(scripts, r.scriptFor(t, "%s", input))
	}
	for _, script := range append(scripts, x11Mark) {
		if err := r.Perform(t.Context(), script); err != nil {
			t.Fatal(err)
		}
	}
	return r.collect(t, []string{strings.Join(scripts, "; ")})[0]
}

// collect waits for the mark after each script.
func (r *recorder) collect(t *testing.T, scripts []string) [][]event {
	t.Helper()
	var events []event
	eventually(t, "every event has arrived", func() bool {
		events = r.unseen()
		return strings.Count(spell(events), "-Help") == len(scripts)
	})
	r.seen += len(events)
	each := make([][]event, len(scripts))
	i := 0
	for _, e := range events {
		switch {
		case i == len(scripts):
			t.Fatalf("%v came after the last mark", e)
		case e.name != "Help":
			each[i] = append(each[i], e)
		case !e.down:
			i++
		case e.held != "0x0":
			t.Errorf("%s left the mask %s on", scripts[i], e.held)
		}
	}
	return each
}
