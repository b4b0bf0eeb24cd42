package browser

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// start runs cuaplan until the test ends.
func start(t testing.TB, arguments ...string) (*exec.Cmd, io.Reader) {
	t.Helper()
	command := exec.Command("cuaplan", arguments...)
	var said bytes.Buffer
	command.Env, command.Stderr = append(os.Environ(), "AWS_EC2_METADATA_DISABLED=true"), &said
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _, _ = command.Process.Kill(), command.Wait(); t.Failed() {
			t.Logf("cuaplan %s:\n%s", arguments[0], &said)
		}
	})
	return command, stdout
}

// serve starts a command that prints its URL.
func serve(t testing.TB, arguments ...string) (*exec.Cmd, string) {
	t.Helper()
	command, stdout := start(t, arguments...)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("cuaplan %q printed no URL: %v", arguments, err)
	}
	return command, strings.TrimSpace(line)
}

// heldRun is a run whose desktop holds each click until the test lets it through.
type heldRun struct {
	dir     string
	command *exec.Cmd
	clicks  chan struct{}
}

func startHeldRun(t *testing.T) heldRun {
	run := heldRun{dir: filepath.Join(t.TempDir(), "run #1"), clicks: make(chan struct{})}
	_, mock := serve(t, "mock")
	target, _ := url.Parse(mock)
	proxy := httputil.NewSingleHostReverseProxy(target)
	desktop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte("pyautogui.click")) {
			select {
			case run.clicks <- struct{}{}:
			case <-r.Context().Done():
			}
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(desktop.Close)
	run.command, _ = start(t, "run", "testdata/live.yaml", "--mock-model", "--scenario", "testdata/live-scenario.yaml",
		"--set", "slot="+desktop.URL, "--out", run.dir)
	return run
}

func (r heldRun) allow(t *testing.T, clicks int) {
	t.Helper()
	for range clicks {
		select {
		case <-r.clicks:
		case <-time.After(time.Minute):
			t.Fatal("the run asked for no click")
		}
	}
}

// allowAll holds no click from now on.
func (r heldRun) allowAll(t *testing.T) {
	go func() {
		for {
			select {
			case <-r.clicks:
			case <-t.Context().Done():
				return
			}
		}
	}()
}

const slotsScreenshot = `(image => image.naturalWidth + " " + image.src.split("/").slice(-5).join("/"))(document.querySelector("#slots img"))`

func TestViewFollowsARun(t *testing.T) {
	browser, run := startBrowser(t), startHeldRun(t)
	run.allow(t, 1)
	view, address := serve(t, "view", run.dir)
	page := openURL(t, browser, address)
	page.wantText("#provisional", "Provisional", "The run is going")
	page.want(slotsScreenshot, "1920 apple/1/episode/screenshots/001.png")

	// The overview fills in around the reader's filter, focus and scroll position.
	page.do(chromedp.EmulateViewport(1400, 300), chromedp.SendKeys(chromedp.CSS(`[name=words]`), "ap"))
	page.want(visibleTasks, "apple,apricot")
	const searchBox = `Math.round(document.activeElement.getBoundingClientRect().y) + document.activeElement.value`
	before := page.evaluate(searchBox)
	run.allow(t, 1)
	page.want(`document.querySelectorAll(".tasks tbody .mark.passed").length`, "1")
	page.want(slotsScreenshot, "1920 apricot/1/episode/screenshots/000.png")
	page.want(visibleTasks, "apple,apricot")
	page.want(searchBox, before)

	// So does an episode, around the step and what was opened in it.
	page.do(chromedp.EmulateViewport(1400, 1000))
	page.click("#slots a")
	page.wantText(".pane", "running", "Step 1 of 1", "under way")
	page.click(".act summary")
	run.allow(t, 1)
	page.wantText(".pane", "Step 1 of 2")
	run.allow(t, 1)
	page.wantText(".pane", "Step 1 of 3", "I clicked twice.", "Yes")
	page.want(`document.activeElement.parentElement.open`, "true")
	page.do(chromedp.KeyEvent(kb.Escape))

	run.allow(t, 2)
	page.wantText("#provisional", "The run has ended")
	page.want(`document.querySelectorAll(".tasks tbody .mark.passed").length + " " + byId("slots").children.length`, "3 0")
	page.wantNoErrors()
	if err := errors.Join(run.command.Wait(), exec.Command("cuaplan", "verify", run.dir).Run()); err != nil {
		t.Errorf("the run that was watched: %v", err)
	}
	if err := errors.Join(view.Process.Signal(os.Interrupt), view.Wait()); err != nil {
		t.Errorf("view did not end well at Ctrl-C: %v", err)
	}
	page.wantText("#provisional", "cuaplan view has stopped")
}

func TestViewShowsARunThatWasKilled(t *testing.T) {
	browser, run := startBrowser(t), startHeldRun(t)
	run.allow(t, 1)
	_, address := serve(t, "view", run.dir)
	page := openURL(t, browser, address+"#job=trial/apple")
	page.wantText(".pane", "running", "Step 1 of 2")
	if err := run.command.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	page.wantText("#provisional", "cut off")
	page.wantText(".pane", "not measured", "Step 1 of 2")
	page.wantText("#steps button:nth-child(2)", "error")
	page.wantNoErrors()
}
