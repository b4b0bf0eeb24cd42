package browser

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

const largePlan = `name: large
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, protocol: extended}
  - uses: preflight
  - id: trial
    matrix:
      task: '${{ map(1..369, ({id: "t" + string(#), domain: "d" + string(# % 10)})) }}'
      arm: [vm, oci]
    needs_reset: false
    slots: [{url: "http://127.0.0.1:5001"}, {url: "http://127.0.0.1:5002"}]
    stages:
      - uses: episode
        with: {slot: "${{ slot.url }}", instruction: "Do ${{ matrix.task.id }} on ${{ matrix.arm }}."}
      - uses: checker-hook
        with: {guest: [ls, Desktop], passes_when: '"drafts" in lines'}
`

const largeJobs = 369 * 2

// The first task takes 100 steps on each arm, and the last job hangs, which keeps the run going.
const largeScenario = `turns: [{text: Done.}]
cases:
  - when: {instruction: "Do t1 on"}
    turns: [{actions: [{action: left_click, coordinate: [840, 330]}], repeat: 99}]
faults: [{kind: hang, when: {instruction: "Do t369 on oci"}}]
`

// screenshotsLine is the line of the scenario that chooses the pictures.
func screenshotsLine(b *testing.B) string {
	screens, _ := filepath.Abs("../../../shared/screens")
	if _, err := os.Stat(screens); err != nil {
		b.Log("the real screenshots of ../shared/screens are not here, so the mock draws ones of 300 KB")
		return "screenshot_bytes: 300000\n"
	}
	return fmt.Sprintf("screenshots: %q\n", screens)
}

// BenchmarkLargeRun times the page of 369 tasks on two arms: served while the run is going, and then saved.
func BenchmarkLargeRun(b *testing.B) {
	scenario := largeScenario + screenshotsLine(b)
	b.Chdir(b.TempDir())
	for name, text := range map[string]string{"plan.yaml": largePlan, "mock.yaml": scenario} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	run, _ := start(b, "run", "plan.yaml", "--dry-run", "--scenario", "mock.yaml", "--out", "run")
	untilJudged(b, 1, func() {})
	_, address := serve(b, "view", "run")
	var answers []time.Duration
	untilJudged(b, largeJobs-1, func() { answers = append(answers, timeToAnswer(b, address)) })
	slices.Sort(answers)
	b.Logf("view answered %d times while jobs were ending: in %v at the median, and %v at the slowest",
		len(answers), answers[len(answers)/2], answers[len(answers)-1])

	browser := startBrowser(b)
	timePage := func(name, address string) {
		b.Run(name+" overview", func(b *testing.B) { timeUntil(b, browser, address, `byId("overview")`) })
		b.Run(name+" episodes", func(b *testing.B) {
			timeUntil(b, browser, address+"#task=trial/t1.vm&step=73", `document.querySelector(".pane img")?.naturalWidth`)
		})
	}
	timePage("served", address)
	_, _ = run.Process.Signal(os.Interrupt), run.Wait()
	began := time.Now()
	cuaplan(b, "report", "run", "--out", "report")
	b.Logf("report verified the run and wrote its page in %v", time.Since(began).Round(time.Millisecond))
	saved, _ := filepath.Abs("report/report.html")
	timePage("saved", "file://"+saved)
}

// untilJudged does something once a second until so many jobs have a verdict.
func untilJudged(b *testing.B, jobs int, do func()) {
	for deadline := time.Now().Add(10 * time.Minute); ; time.Sleep(time.Second) {
		do()
		if judged, _ := filepath.Glob("run/trial/*/1/checker_hook/checker.json"); len(judged) >= jobs {
			return
		} else if time.Now().After(deadline) {
			b.Fatalf("only %d jobs ended", len(judged))
		}
	}
}

// timeToAnswer fetches the page, for which view reads the run again if a job has moved on.
func timeToAnswer(b *testing.B, address string) time.Duration {
	began := time.Now()
	request, _ := http.NewRequestWithContext(b.Context(), http.MethodGet, address, nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusOK {
		b.Fatal(response.Status, err)
	}
	return time.Since(began).Round(time.Millisecond)
}

// timeUntil reports the browser's own time from the start of a visit to a painted frame in which the condition holds.
func timeUntil(b *testing.B, browser context.Context, address, condition string) {
	page, total := openURL(b, browser, "about:blank"), 0.0
	for b.Loop() {
		page.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
		page.want("Boolean("+condition+")", "true")
		page.evaluate(`requestAnimationFrame(() => setTimeout(() => window.painted = performance.now()))`)
		page.want("Boolean(window.painted)", "true")
		milliseconds, _ := strconv.ParseFloat(page.evaluate("painted"), 64)
		total += milliseconds
	}
	b.ReportMetric(total/float64(b.N), "ms-to-paint")
	b.ReportMetric(0, "ns/op") // it would count the driver's time too
}
