package guest

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestALeakingServerIsSparedPastItsShare(t *testing.T) {
	var shot bytes.Buffer
	if err := png.Encode(&shot, image.NewGray(image.Rect(0, 0, 2, 2))); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		server      string
		avoids      bool
		programExit int
		want        int32
	}{
		"OSWorld's server":   {"Werkzeug/3.0.1 Python/3.10.12", true, 0, leakedConnectionsAllowed},
		"not asked to":       {"Werkzeug/3.0.1", false, 0, 160},
		"another server":     {"nginx", true, 0, 160},
		"a guest with no X.": {"Werkzeug/3.0.1", true, 1, 160},
	} {
		var asked atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Server", c.server)
			if r.URL.Path == "/screenshot" {
				asked.Add(1)
				_, _ = w.Write(shot.Bytes())
				return
			}
			fmt.Fprintf(w, `{"output": "a warning\n%s\n", "returncode": %d}`,
				base64.StdEncoding.EncodeToString(shot.Bytes()), c.programExit)
		}))
		t.Cleanup(server.Close)
		client := New(server.URL)
		if c.avoids {
			client.AvoidLeak()
		}
		for range 160 {
			got, err := client.Screenshot(t.Context(), image.Pt(2, 2))
			if err != nil || !bytes.Equal(got, shot.Bytes()) {
				t.Fatalf("%s: %v", name, err)
			}
		}
		if asked.Load() != c.want {
			t.Errorf("%s: the server took %d screenshots, want %d", name, asked.Load(), c.want)
		}
	}
}
