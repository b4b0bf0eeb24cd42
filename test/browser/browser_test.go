// Package browser clicks through the page, saved and served, in headless Chromium.
package browser

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cuaplan/cuaplan/pkg/cli"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

// TestMain puts cuaplan on PATH.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cuaplan": func() { os.Exit(cli.Main(stages.Builtin())) }})
}

// cuaplan runs a command to its end. Only a run may exit 1, as it does when jobs fail.
// The time limit shows the output of a run that waits for something which never comes.
func cuaplan(t testing.TB, arguments ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "cuaplan", arguments...)
	output, err := command.CombinedOutput()
	if jobsFailed := arguments[0] == "run" && command.ProcessState.ExitCode() == 1; err != nil && !jobsFailed {
		t.Fatalf("cuaplan %q: %v\n%s", arguments, err, output)
	}
}

// movedReport reports on a dry run, then deletes the run and moves the report, as sending it to someone would.
func movedReport(t *testing.T, runArguments ...string) string {
	t.Helper()
	dir := t.TempDir()
	run, written, moved := filepath.Join(dir, "run"), filepath.Join(dir, "report"), filepath.Join(dir, "sent #1 é")
	cuaplan(t, append([]string{"run", "--dry-run", "--out", run}, runArguments...)...)
	cuaplan(t, "report", run, "--out", written)
	for _, err := range []error{os.RemoveAll(run), os.Rename(written, moved)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return moved
}

func startBrowser(t testing.TB) context.Context {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1400, 1000),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium will not start as root with its sandbox
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

// tab is one open page.
type tab struct {
	t   testing.TB
	ctx context.Context
	// errors gives what the page has logged: exceptions, failed loads and breaches of its security policy.
	errors func() []string
}

func open(t *testing.T, browser context.Context, dir string) *tab {
	t.Helper()
	return openURL(t, browser, (&url.URL{Scheme: "file", Path: filepath.Join(dir, "report.html")}).String())
}

func openURL(t testing.TB, browser context.Context, address string) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	t.Cleanup(cancel)
	page, console := &tab{t: t, ctx: ctx}, chromedp.Console(ctx)
	page.errors = func() (logged []string) {
		page.evaluate(`console.log("the end")`)
		for message, err := range console {
			if err != nil || message.Text == "the end" {
				break
			}
			logged = append(logged, message.String())
		}
		return logged
	}
	page.do(chromedp.Navigate(address))
	return page
}

func (p *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.t.Fatal(err)
	}
}

func (p *tab) click(selector string) {
	p.t.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

func (p *tab) evaluate(expression string) string {
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		return err.Error()
	}
	return value
}

// await gives the page time to load what a click asked for.
func (p *tab) await(expression string, wanted []string, matches func(got, want string) bool) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		got := p.evaluate(expression)
		missing := slices.IndexFunc(wanted, func(want string) bool { return !matches(got, want) })
		if missing < 0 {
			return
		} else if time.Now().After(deadline) {
			p.t.Fatalf("%s\ngot  %q\nwant %q", expression, got, wanted[missing])
		}
	}
}

func (p *tab) want(expression, value string) {
	p.t.Helper()
	p.await(expression, []string{value}, func(got, want string) bool { return got == want })
}

// wantText wants an element to be shown, with each of the texts.
func (p *tab) wantText(selector string, texts ...string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`(e => e?.checkVisibility() ? e.textContent : "")(document.querySelector(%q))`, selector), texts, strings.Contains)
}

func (p *tab) wantNoErrors() {
	p.t.Helper()
	if logged := p.errors(); len(logged) > 0 {
		p.t.Errorf("the page logged:\n%s", strings.Join(logged, "\n"))
	}
}

// visit goes to an address within the page.
func (p *tab) visit(address string) { p.evaluate(fmt.Sprintf("location.hash = %q", address)) }
