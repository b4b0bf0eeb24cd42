package desktop

import (
	"image"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/guest"
)

func TestAnExtendedPlanOnAFrenchDesktop(t *testing.T) {
	t.Parallel()
	d := startDesktop(t)
	from := d.terminalCorner(t)
	const testdata = "test/desktop/testdata/"
	out := runAndVerify(t, 0, testdata+"french.yaml", testdata+"every-action.yaml", "slot="+d.url)
	requireEqual(t, verdicts(t, out, "checker_hook"), "yes: room101 Привет 你好 ê 😀")
	if moved := d.terminalCorner(t).Sub(from); moved != image.Pt(-300, -150) {
		t.Errorf("the terminal moved by %v", moved)
	}

	steps, err := episode.Steps(filepath.Join(out, "episode"))
	if err != nil {
		t.Fatal(err)
	}
	var executed []string
	for _, step := range steps {
		for _, act := range step.Acts {
			if act.Status == episode.Executed {
				executed = append(executed, string(act.Action.Kind))
			}
		}
	}
	requireEqual(t, executed, strings.Fields(`left_mouse_down mouse_move left_mouse_up cursor_position
		scroll scroll zoom left_click key wait key type`)...)
	if at := steps[0].Acts[3].Pointer; at == nil || *at != (action.Point{X: 1110, Y: 459}) {
		t.Errorf("cursor_position found %v", at)
	}
}

func TestAStrictPlanOnAFrenchDesktopIsNotMeasured(t *testing.T) {
	t.Parallel()
	d := startFrench(t)
	out := runAndVerify(t, 1, "plans/real-desktop.yaml", "fixtures/scenarios/real-desktop.yaml", "slot="+d.url)
	got, err := episode.Read(filepath.Join(out, "episode"))
	if err != nil || got.Ending != episode.BackendError || got.Keyboard != guest.KeyboardOtherLayout || got.Steps != 0 {
		t.Errorf("the episode ended %s after %d calls, with the keyboard %q: %v", got.Ending, got.Steps, got.Keyboard, err)
	}
	requireEqual(t, verdicts(t, out, "checker_hook"))
}
