package guest

import (
	"net/http"
	"testing"

	"github.com/cuaplan/cuaplan/internal/action"
)

func TestKeyboardIsAnErrorOnlyIfTheGuestIsSilent(t *testing.T) {
	for i, c := range []struct {
		handler http.HandlerFunc
		want    Keyboard
	}{
		{answer(200, `{"output":"Xlib.xauth: warning\nus\n","returncode":0}`), KeyboardUS},
		{answer(200, `{"output":"caps_lock\n","returncode":0}`), KeyboardCapsLock},
		{answer(200, `{"output":"us\n","returncode":1}`), KeyboardUnknown},
		{answer(200, `{"output":"","returncode":0}`), KeyboardUnknown},
		{answer(200, `{"returncode":0}`), KeyboardUnknown},
		{answer(500, "no python"), KeyboardUnknown},
		{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, ""},
	} {
		client, _ := serve(t, c.handler)
		if got, err := client.Keyboard(t.Context()); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("case %d gave %q, %v", i, got, err)
		}
	}
}

func TestPointerBelievesOnlyTwoNumbers(t *testing.T) {
	for body, want := range map[string]action.Point{
		`{"output":"Xlib.xauth: warning\n3 4\n","returncode":0}`: {X: 3, Y: 4},
		`{"output":"3 4\n","returncode":1}`:                      {},
		`{"output":"3\n","returncode":0}`:                        {},
	} {
		client, _ := serve(t, answer(200, body))
		if got, err := client.Pointer(t.Context()); got != want || (err != nil) != (want == action.Point{}) {
			t.Errorf("%s gave %v, %v", body, got, err)
		}
	}
}
