package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
    stages:
      - uses: episode
        with: {slot: 5000, instruction: "Do ${{ matrix.task.id }} on ${{ matrix.arm }}."}
      - uses: checker-hook
        with: {guest: [ls, Desktop], passes_when: '"drafts" in lines'}
`

// The first task takes 100 steps on each arm, and the last job hangs, which keeps the run going.
const largeScenario = `screenshots: %q
turns: [{text: Done.}]
cases:
  - when: {instruction: "Do t1 on"}
    turns: [{actions: [{action: left_click, coordinate: [840, 330]}], repeat: 99}]
faults: [{kind: hang, when: {instruction: "Do t369 on oci"}}]
`

// BenchmarkLargeRun times the page of 738 jobs: served while the run is going, and then saved.
func BenchmarkLargeRun(b *testing.B) {
	screens, _ := filepath.Abs("../../../shared/screens")
	if _, err := os.Stat(screens); err != nil {
		b.Skip("the public screenshots in ../shared/screens are not here")
	}
	b.Chdir(b.TempDir())
	for name, text := range map[string]string{"plan.yaml": largePlan, "mock.yaml": fmt.Sprintf(largeScenario, screens)} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	browser := startBrowser(b)
	run, _ := start(b, "run", "plan.yaml", "--dry-run", "--scenario", "mock.yaml", "--out", "run")
	for deadline := time.Now().Add(10 * time.Minute); ; time.Sleep(time.Second) {
		if judged, _ := filepath.Glob("run/trial/*/1/checker_hook/checker.json"); len(judged) == 737 {
			break
		} else if time.Now().After(deadline) {
			b.Fatalf("only %d jobs ended", len(judged))
		}
	}
	b.Run("view reads the folder", func(b *testing.B) {
		for b.Loop() {
			serve(b, "view", "run")
		}
	})
	_, address := serve(b, "view", "run")
	timePage := func(name, address string) {
		b.Run(name+" overview", func(b *testing.B) { timeUntil(b, browser, address, `byId("overview")`) })
		b.Run(name+" episodes", func(b *testing.B) {
			timeUntil(b, browser, address+"#task=trial/t1.vm&step=73", `document.querySelector(".pane img")?.naturalWidth`)
		})
	}
	timePage("served", address)
	_, _ = run.Process.Signal(os.Interrupt), run.Wait()
	if output, err := exec.Command("cuaplan", "report", "run", "--out", "report").CombinedOutput(); err != nil {
		b.Fatalf("%s%v", output, err)
	}
	saved, _ := filepath.Abs("report/report.html")
	timePage("saved", "file://"+saved)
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
}
