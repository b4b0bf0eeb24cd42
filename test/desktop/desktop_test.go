// Package desktop tests actions and plans by their effect on a real X11 desktop, which desktop.sh installs and starts.
package desktop

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/host"
)

// patience bounds every wait. Only a test that is about to fail waits this long.
const patience = time.Minute

var screen = image.Pt(1920, 1080)

type desktop struct {
	*guest.Client
	url   string
	home  string
	rules action.Rules
}

// startDesktop gives the test a desktop of its own.
func startDesktop(t testing.TB) *desktop {
	t.Helper()
	if _, err := os.Stat("../../.tools/desktop/pins"); err != nil {
		const reason = "the real desktop is not installed; run test/desktop/desktop.sh install"
		if os.Getenv("CUAPLAN_TEST_DESKTOP") == "required" {
			t.Fatal(reason)
		}
		t.Skip(reason)
	}
	d := &desktop{home: t.TempDir(), rules: action.Rules{Dialect: action.Strict, Screen: screen}}
	ended := make(chan struct{})
	var log []byte
	go func() {
		defer close(ended)
		result, _ := host.Run(t.Context(), ".", []string{"./desktop.sh", "start", "0", d.home}, nil)
		log = result.Stderr
	}()
	t.Cleanup(func() {
		<-ended
		if t.Failed() {
			t.Logf("the desktop's log:\n%s", log)
		}
	})
	eventually(t, "the desktop starts", func() bool {
		select {
		case <-ended:
			t.Fatal("the desktop did not start")
		default:
		}
		var whole bool
		d.url, whole = strings.CutSuffix(d.read(".url"), "\n")
		return whole
	})
	d.Client = guest.New(d.url)
	return d
}

// read gives a file of the desktop's home, or nothing if it is not there yet.
func (d *desktop) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(d.home, name))
	return string(data)
}

func (d *desktop) run(t *testing.T, argv ...string) string {
	t.Helper()
	result, err := d.Run(t.Context(), argv)
	if err != nil || result.ExitCode != 0 {
		t.Fatalf("%q: %v, %+v", argv, err, result)
	}
	return result.Stdout
}

// act takes a tool call's input the whole way, as an episode does, and so ends with a screenshot.
func (d *desktop) act(t *testing.T, format string, args ...any) {
	t.Helper()
	if err := d.Perform(t.Context(), d.scriptFor(t, format, args...)); err != nil {
		t.Fatal(err)
	}
	d.look(t)
}

// look takes a screenshot, for which the test guest waits until the desktop is idle.
func (d *desktop) look(t *testing.T) []byte {
	t.Helper()
	png, err := d.Screenshot(t.Context(), screen)
	if err != nil {
		t.Fatal(err)
	}
	return png
}

func (d *desktop) scriptFor(t *testing.T, format string, args ...any) string {
	t.Helper()
	parsed, err := d.rules.Parse(action.Tool, fmt.Appendf(nil, format, args...))
	if err != nil {
		t.Fatal(err)
	}
	return parsed.Script()
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
