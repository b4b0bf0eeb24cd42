package browser

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
)

// nightlyReport sets a run with scores, slices, repeats and three long arm names against last week's.
func nightlyReport(t *testing.T) string {
	t.Helper()
	dir, desktop := t.TempDir(), mocktest.Start(t, "")
	run := func(name, scenario string, more ...string) string {
		arguments := append([]string{"run", "testdata/nightly/plan.yaml", "--mock-model", "--set", "slot=" + desktop.URL,
			"--scenario", "testdata/nightly/" + scenario, "--out", filepath.Join(dir, name)}, more...)
		cuaplan(t, arguments...)
		return filepath.Join(dir, name)
	}
	before := run("last-week", "calm.yaml", "--set", "verdicts=last-week.txt", "--set", "effort=high")
	out := filepath.Join(dir, "report")
	cuaplan(t, "report", run("tonight", "scenario.yaml"), "--baseline", before, "--out", out)
	return out
}

func TestOverview(t *testing.T) {
	browser, dir := startBrowser(t), nightlyReport(t)
	for name, test := range map[string]func(*tab){
		"figures": figuresSayWhatTheyCover, "causes": causes, "slices": slicesChooseTasks, "baseline": baseline,
		"marking": filtersMarkSquares, "search": search, "narrow": narrowWindows,
	} {
		t.Run(name, func(t *testing.T) {
			page := open(t, browser, dir)
			test(page)
			page.wantNoErrors()
		})
	}
}

const (
	totals1, totals2 = "spreadsheet-with-the-quarterly-totals-1", "spreadsheet-with-the-quarterly-totals-2"
	markedSquares    = `[...document.querySelectorAll(".tasks tbody tr:not([hidden]) .mark")]
		.filter(mark => getComputedStyle(mark).opacity === "1").map(mark => mark.hash.split("/")[1]).join()`
)

// wantTotals wants a line of the table of jobs to have these figures for the arms.
func (p *tab) wantTotals(label, figures string) {
	p.t.Helper()
	p.want(fmt.Sprintf(`[...[...document.querySelectorAll(".totals tr")].find(row => row.cells[0].textContent === %q)
		.cells].slice(1).map(cell => cell.textContent).join(" ")`, label), figures)
}

func (p *tab) choose(name, value string) {
	p.evaluate(fmt.Sprintf(`(control => { control.value = %q; control.dispatchEvent(new Event("input", {bubbles: true})) })(
		document.querySelector("[name=%s]"))`, value, name))
}

func figuresSayWhatTheyCover(page *tab) {
	page.wantText("header", "strict protocol, us.anthropic.claude-opus-5-5", "is preflights")
	page.wantText(".rates .plot", "60.0%", "5 of 6 tasks", "worst to best 50.0% to 66.7%")
	page.wantText(".differences .finding", "On the 5 tasks measured on both", "passes 40.0%", "nested-kvm 60.0%")
	page.wantText(".scores .plot:nth-of-type(2)", "0.650")
	page.wantText(".differences", "In mean score", "-0.020")
	page.wantTotals("passed always", "60.0% 40.0% 66.7%")
	page.wantTotals("passed at least once", "60.0% 40.0% 83.3%")
}

func causes(page *tab) {
	page.wantText(".notes", "2 jobs of trial not measured", "HTTP 429", "1 job of trial not measured", "HTTP 503")
	page.wantTotals("judge: said no", "2 4 3")
	page.wantTotals("episode: expect failed", "2 0 0")
	page.wantTotals("episode: throttled", "2 0 0")
	page.wantTotals("Not passed by our limits", "0 2 0")
	page.wantTotals("Finished or gave up, not passed", "4 4 3")
}

func slicesChooseTasks(page *tab) {
	page.wantText(".slices", "Pass rate by domain", "(none)", "calc", "gimp", "os")
	page.want(`[...document.querySelectorAll("[value=calc] + div circle")].map(c => c.getAttribute("cx")).join()`,
		"100.00%,50.00%,75.00%")
	page.wantText(`[value=calc] + div .plot:nth-child(2)`, "50.0%", "score 0.950")
	page.wantText(`[value=os] + div .name`, "0 of 1 task")
	page.want(`document.querySelectorAll(".slices .verdict").length`, "0")
	page.click(`.slice [value=gimp]`)
	page.want(visibleTasks, "crop,zoom")
	page.do(chromedp.Reload())
	page.want(visibleTasks, "crop,zoom")
	page.click(`.slice [aria-pressed=true]`)
	page.want(`document.querySelector(".tasks output").value`, "6")
}

func TestASliceSaysWhatAnArmLeavesOut(t *testing.T) {
	page := open(t, startBrowser(t), movedReport(t, "testdata/excluded.yaml"))
	page.wantText(".slice button", "calc", "2 tasks")
	page.want(`[...document.querySelectorAll(".slice .name")].map(name => name.innerText).join()`, "vm,oci 1 of 1 task")
}

func baseline(page *tab) {
	page.wantText(".against", "inconclusive", "− baseline", "contract, effort: low, was high", "checker judge, command",
		"Worse on virtual-machine", "100% → 50%")
	page.click(`label:has([value=changed])`)
	page.want(visibleTasks, totals1+","+totals2+",crop,zoom,leak")
	page.click(`.changed a[href*="totals-2"]`)
	page.wantText(".pane:first-child", "baseline", "Yes")
	page.wantText(".pane:last-child", "No", "0.4")
}

func filtersMarkSquares(page *tab) {
	const zoomed = "zoom.container-with-the-hardened-profile"
	page.click(`label:has([value=limited])`)
	page.want(markedSquares, zoomed+".1,"+zoomed+".2")
	page.click(".tasks .match")
	page.wantText(".pane", "not passed")
	page.do(chromedp.Reload())
	page.wantText(".pane", "not passed")
	page.do(chromedp.KeyEvent(kb.Escape))
	page.wantText(".tasks output", "1 of 6")
	page.want(markedSquares, zoomed+".1,"+zoomed+".2")
	page.click(`label:has([value=""])`)
	page.choose("cause", "episode: unavailable")
	page.do(chromedp.Reload())
	page.want(markedSquares, "outage.container-with-the-hardened-profile.1")
}

func search(page *tab) {
	for words, want := range map[string]string{
		"holiday": "crop", "template": totals2, "the quarterly revenue": totals1, " SQUARE  cut": "crop", "revenue crop": "",
	} {
		page.choose("words", words)
		page.want(visibleTasks, want)
	}
	page.choose("words", "a&b #é")
	page.do(chromedp.Reload())
	page.want(`document.querySelector("[name=words]").value`, "a&b #é")
}

// cutOff lists the names and squares of the grid that are not wholly in the window, or in their cell.
const cutOff = `[...document.querySelectorAll(".tasks thead th, .tasks tbody b, .tasks .mark")].filter(node => {
	const box = node.getBoundingClientRect(), cell = node.closest("th, td").getBoundingClientRect();
	const isClipped = node.textContent && node.scrollWidth > node.clientWidth + 1;
	return box.left < 0 || box.right > Math.min(innerWidth, cell.right + 1) || isClipped;
}).map(node => node.outerHTML).join()`

func narrowWindows(page *tab) {
	for _, width := range []int64{1024, 360} {
		page.do(chromedp.EmulateViewport(width, 740))
		page.want(`innerWidth`, fmt.Sprint(width))
		page.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
		page.want(cutOff, "")
	}
}

// wantNote wants the first note that holds the key to hold each of the texts.
func (p *tab) wantNote(key string, texts ...string) {
	p.t.Helper()
	const note = `[...document.querySelectorAll(".notes li")].find(note => note.textContent.includes(%q))?.textContent`
	p.await(fmt.Sprintf(note, key), texts, strings.Contains)
}
