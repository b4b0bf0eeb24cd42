package desktop

import (
	"image"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/plain"
)

func TestTheGuestsFailuresAreNoticed(t *testing.T) {
	t.Parallel()
	d := startDesktop(t)
	wantError := func(err error, words string) {
		t.Helper()
		if err == nil || !strings.Contains(plain.Unmarked(err.Error()), words) {
			t.Errorf("got %v, want an error with %q", err, words)
		}
	}
	if result, err := d.Run(t.Context(), []string{"ls", "nowhere"}); err != nil || result.ExitCode != 2 {
		t.Errorf("ls nowhere: %+v, %v", result, err)
	}
	_, err := d.Run(t.Context(), []string{"no-such-program"})
	wantError(err, "HTTP 500")
	_, err = d.Run(t.Context(), []string{"sh", "-c", "kill -9 $$"})
	wantError(err, "killed by signal 9")
	_, err = d.Screenshot(t.Context(), image.Pt(1280, 720))
	wantError(err, "the PNG is 1920x1080")

	// The longest script that the validator accepts is the longest that the guest can start.
	padded := func(extra int) string {
		return "time.sleep(0." + strings.Repeat("0", 128<<10-1-len(action.Preamble+"time.sleep(0.)")+extra) + ")"
	}
	if err := d.Perform(t.Context(), padded(0)); err != nil {
		t.Error(err)
	}
	wantError(d.Perform(t.Context(), padded(1)), "the guest takes at most")
	_, err = d.Run(t.Context(), []string{"python", "-c", action.Preamble + padded(1)})
	wantError(err, "HTTP 500")

	d.run(t, "sh", "-c", "echo 'raise OSError(\"no display\")' >pyautogui.py")
	wantError(d.Perform(t.Context(), "time.sleep(0)"), "exited with status 1 on the guest (OSError: no display)")
}

// The allowlist refuses as too slow what would take 5 ms a stroke. This reports what a stroke takes.
func BenchmarkTyping(b *testing.B) {
	d := startDesktop(b)
	const strokes = 5000
	for b.Loop() {
		if err := d.Perform(b.Context(), "pyautogui.typewrite('"+strings.Repeat("A", strokes)+"')"); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*strokes), "ms/stroke")
}
