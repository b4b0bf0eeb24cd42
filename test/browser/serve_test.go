package browser

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestViewServesOnlyItsPageToOnlyItsUser(t *testing.T) {
	run, outside := filepath.Join(t.TempDir(), "run"), t.TempDir()
	cuaplan(t, "run", "testdata/live.yaml", "--dry-run", "--set", "slot=5000",
		"--scenario", "testdata/live-scenario.yaml", "--out", run)
	linked, moved := filepath.Join(run, "trial/apple/1/episode/screenshots/009.png"), filepath.Join(outside, "screenshots")
	cherry := filepath.Join(run, "trial/cherry/1/episode/screenshots")
	err := errors.Join(os.Symlink("../journal.jsonl", linked), os.Rename(cherry, moved), os.Symlink(moved, cherry))
	if err != nil {
		t.Fatal(err)
	}
	_, address := serve(t, "view", run)
	_, another := serve(t, "view", run)
	own, _ := url.Parse(address)
	other, _ := url.Parse(another)
	if own.Hostname() != "127.0.0.1" || len(own.Path) < 26 {
		t.Errorf("the URL is %s", own)
	}
	root, apple := "http://"+own.Host, address+"screenshots/0/trial/apple/1/episode/"
	for _, c := range []struct {
		method, address, host string
		want                  int
	}{
		{"GET", address, "", 200},
		{"GET", strings.TrimSuffix(address, "/"), "", 200},
		{"GET", address, "localhost:8800", 200},
		{"GET", apple + "screenshots/000.png", "", 200},
		{"GET", address, "example.com:" + own.Port(), 403},
		{"GET", address, "localhost.example.com", 403},
		{"GET", root + "/", "", 403},
		{"GET", root + "/jobs/index.js", "", 403},
		{"GET", root + other.Path, "", 403},
		{"POST", address, "", 405},
		{"GET", address + "run.json", "", 404},
		{"GET", address + "jobs/none.js", "", 404},
		{"GET", apple + "journal.jsonl", "", 404},
		{"GET", apple + "screenshots/../journal.jsonl", "", 404},
		{"GET", apple + "screenshots/%2e%2e%2fjournal.jsonl", "", 404},
		{"GET", apple + "screenshots/009.png", "", 404},
		{"GET", address + "screenshots/0/trial/cherry/1/episode/screenshots/000.png", "", 404},
		{"GET", address + "screenshots/0/preflight/screenshots/000.png", "", 404},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), c.method, c.address, nil)
		request.Host = c.host
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		tellsMore := c.want != 200 && (len(body) > 100 || strings.Contains(string(body), own.Path))
		if response.StatusCode != c.want || tellsMore || response.Header.Get("Referrer-Policy") != "no-referrer" {
			t.Errorf("%v: got %s, %.100q", c, response.Status, body)
		}
	}
}
