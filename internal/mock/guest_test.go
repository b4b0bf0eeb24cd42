package mock_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
)

func TestGuestFaultsStrikeTheirCall(t *testing.T) {
	requests := map[string]func(*guest.Client) error{
		"screenshot": func(c *guest.Client) error { _, err := c.Screenshot(t.Context(), small); return err },
		"action":     func(c *guest.Client) error { return c.Perform(t.Context(), "time.sleep(0)") },
		"command": func(c *guest.Client) error {
			result, err := c.Run(t.Context(), []string{"true"})
			if result.ExitCode != 0 {
				return errors.New(result.Stderr)
			}
			return err
		},
	}
	for _, c := range [][3]string{
		{"screenshot", "damaged_png", "damaged"}, {"screenshot", "wrong_size", "320x181"}, {"screenshot", "internal_error", "500"},
		{"screenshot", "cut_off_body", "EOF"}, {"action", "script_fails", "connect to display"}, {"action", "not_json", "JSON"},
		{"action", "dropped_connection", "EOF"}, {"command", "script_fails", "connect to display"},
	} {
		server := mocktest.Start(t, fmt.Sprintf("faults: [{at: %s, call: 2, kind: %s}]", c[0], c[1]))
		for range 2 { // each desktop counts for itself
			url, release := server.NewDesktop()
			slot := guest.New(url)
			for _, request := range requests {
				check(t, request(slot))
			}
			wantError(t, requests[c[0]](slot), c[2])
			check(t, requests[c[0]](slot))
			release()
		}
	}
}

func TestWhatIsNotSimulatedIsRefused(t *testing.T) {
	server := mocktest.Start(t, "")
	for _, argv := range [][]string{{"sh", "-c", "ls"}, {"python", "-c", "print(1)"}, {"python", "-c", "import pyautogui; import time; print(1)"}} {
		if _, err := guest.New(server.URL).Run(t.Context(), argv); !errors.Is(err, guest.ErrNotSimulated) {
			t.Errorf("%q gives %v", argv, err)
		}
	}
	for _, body := range []string{`{"command": ["ls"], "shell": true}`, `{"command": "ls"}`, `{}`} {
		response, err := http.Post(server.URL+"/execute", "application/json", strings.NewReader(body))
		check(t, err)
		if response.Body.Close(); response.StatusCode != http.StatusNotImplemented {
			t.Errorf("%s gives %s", body, response.Status)
		}
	}
}

func TestAReleasedDesktopIsGone(t *testing.T) {
	url, release := mocktest.Start(t, "").NewDesktop()
	release()
	_, err := guest.New(url).Screenshot(t.Context(), small)
	wantError(t, err, "404")
}

// wantDifferentPNGs decodes each picture and compares the pixels.
func wantDifferentPNGs(t *testing.T, pictures [][]byte, size image.Point) {
	t.Helper()
	seen := map[string]bool{}
	for i, data := range pictures {
		decoded, err := png.Decode(bytes.NewReader(data))
		check(t, err)
		var again bytes.Buffer
		check(t, png.Encode(&again, decoded))
		if decoded.Bounds().Size() != size || seen[again.String()] {
			t.Errorf("picture %d is %v, or repeats an earlier one", i, decoded.Bounds())
		}
		seen[again.String()] = true
	}
}

func TestFramesDiffer(t *testing.T) {
	size := image.Pt(640, 360)
	frames := mocktest.Frames(size, 12)
	if wantDifferentPNGs(t, frames, size); len(frames) != 12 {
		t.Errorf("%d frames", len(frames))
	}
}

func TestGeneratedScreenshotsHaveTheSizeAskedFor(t *testing.T) {
	for _, size := range []int{30_000, 70_000} {
		slot := guest.New(mocktest.Start(t, fmt.Sprint("screenshot_bytes: ", size)).URL)
		var pictures [][]byte
		for range 3 {
			data, err := slot.Screenshot(t.Context(), small)
			check(t, err)
			if pixels := bytes.LastIndex(data, []byte("paDd")); len(data) != size || pixels < size*7/10 {
				t.Errorf("asked for %d bytes, got %d, of which %d are picture", size, len(data), pixels)
			}
			pictures = append(pictures, data)
		}
		wantDifferentPNGs(t, pictures, small)
	}
}

func TestScreenshotsFromAFolder(t *testing.T) {
	dir, frames := filepath.Join(t.TempDir(), "my shots"), mocktest.Frames(small, 3)
	check(t, os.MkdirAll(filepath.Join(dir, "old.png"), 0o700))
	for name, data := range map[string][]byte{
		"step 1.png": frames[0], "step 2.PNG": frames[1], "step 10.png": frames[2], "._step 1.png": {0}, "Thumbs.db": {0},
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	path := filepath.Join(filepath.Dir(dir), "scenario.yaml")
	check(t, os.WriteFile(path, []byte("screenshots: my shots/"), 0o600))
	scenario, err := mock.LoadScenario(path)
	check(t, err)
	server, err := mock.Start(mock.AnyPort, scenario)
	check(t, err)
	defer server.Close()
	for i := range 4 {
		data, err := guest.New(server.URL).Screenshot(t.Context(), small)
		if check(t, err); !bytes.Equal(data, frames[i%3]) {
			t.Errorf("screenshot %d is not file %d", i+1, i%3+1)
		}
	}
}

func TestAskingForTheKeyboardUsesUpNoFault(t *testing.T) {
	const faults = "faults: [{at: action, call: 1, kind: script_fails}, {at: command, call: 1, kind: internal_error}]"
	for key, want := range map[string]guest.Keyboard{"": guest.KeyboardUS, "keyboard: caps_lock": guest.KeyboardCapsLock} {
		slot := guest.New(mocktest.Start(t, faults+"\n"+key).URL)
		if got, err := slot.Keyboard(t.Context()); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
		wantError(t, slot.Perform(t.Context(), "time.sleep(0)"), "connect to display")
		_, err := slot.Run(t.Context(), []string{"true"})
		wantError(t, err, "500")
	}
}

func TestTheSimulatedDesktopPerformsExtendedActions(t *testing.T) {
	slot := guest.New(mocktest.Start(t, "").URL)
	rules := action.Rules{Dialect: action.Extended, Screen: image.Pt(1280, 720)}
	_, err := slot.Screenshot(t.Context(), rules.Screen)
	check(t, err)
	for _, input := range []string{
		`"key","text":"ctrl+shift+n"`, `"type","text":"Ящик 😀"`, `"key","text":"x BackSpace less É Return"`,
		`"scroll","scroll_direction":"right","scroll_amount":1,"text":"ctrl"`,
		`"left_mouse_down","coordinate":[560,220]`, `"mouse_move","coordinate":[775,221]`, `"left_mouse_up"`,
	} {
		parsed, err := rules.Parse(action.Tool, []byte(`{"action":`+input+`}`))
		check(t, err)
		check(t, slot.Perform(t.Context(), parsed.Script()))
		_, err = slot.Screenshot(t.Context(), rules.Screen)
		check(t, err)
	}
	if listing, err := slot.Run(t.Context(), []string{"ls", "Desktop/Ящик 😀<É"}); listing.Stdout != "drafts\n" {
		t.Errorf("the new folder holds %+v, %v", listing, err)
	}
	if at, err := slot.Pointer(t.Context()); at != (action.Point{X: 775, Y: 221}) || err != nil {
		t.Errorf("the pointer is at %v, %v", at, err)
	}
}
