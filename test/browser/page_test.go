package browser

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
)

const visibleTasks = `[...document.querySelectorAll(".tasks tbody tr:not([hidden]) b")].map(b => b.textContent).join()`

func TestExperiment(t *testing.T) {
	browser := startBrowser(t)
	dir := movedReport(t, "testdata/experiment.yaml", "--scenario", "testdata/scenario.yaml")
	for name, test := range map[string]func(*tab){
		"overview": overview, "filters": filters, "text stays text": textStaysText, "phone": phone,
	} {
		t.Run(name, func(t *testing.T) {
			page := open(t, browser, dir)
			test(page)
			page.wantNoErrors()
		})
	}
	t.Run("page without its folder", func(t *testing.T) {
		if err := os.RemoveAll(filepath.Join(dir, "jobs")); err != nil {
			t.Fatal(err)
		}
		page := open(t, browser, dir)
		page.click(`a[href="#task=trial/rename.vm"]`)
		page.wantText("#missing", "Keep this page in its folder")
	})
}

func overview(page *tab) {
	page.wantText("#mock", "MOCK RUN")
	page.wantText("header", "NO_TRAINING_USE", "holds screenshots")
	page.wantText(".rates", "vm", "50.0%", "oci", "20.0%")
	page.wantText(".differences", "inconclusive", "oci − vm", "-20.0")
	page.wantText(".totals", "action_rejected", "endpoint_error", "max_steps", "Estimated cost")
	page.want(`[...document.querySelectorAll(".plot circle")].map(c => c.getAttribute("cx")).join()`, "50.00%,20.00%,37.50%")
	page.want(`new Set([...document.querySelectorAll(".tasks .mark")].map(m => getComputedStyle(m, "::before").content)).size`, "3")
	page.want(`document.querySelectorAll("img, script[src]").length`, "0")
	// html/template puts this word where it refuses a value.
	page.want(`/zgotmplz/i.test(document.body.innerHTML)`, "false")
	// The arms' names stay under the banner when the grid has scrolled past them.
	page.do(chromedp.EmulateViewport(1400, 200))
	page.evaluate(`document.querySelector(".tasks tbody tr:nth-child(2)").scrollIntoView()`)
	page.want(`document.elementFromPoint(200, 45).textContent`, "Task")
}

func filters(page *tab) {
	for value, want := range map[string]string{"disagree": "miss", "unmeasured": "outage", "claimed": "miss,<img src=x onerror=window.ran=1>"} {
		page.click(`label:has([value="` + value + `"])`)
		page.want(visibleTasks, want)
	}
	page.click(`label:has([value=""])`)
	page.do(chromedp.SendKeys(chromedp.CSS(`[name=words]`), "ABOUT"))
	page.want(visibleTasks, "wander")
	page.wantText(".tasks output", "1 of 6")
}

func textStaysText(page *tab) {
	page.wantText(".tasks", "<img src=x onerror=window.ran=1>", "</script><script>window.ran=1</script>")
	page.click(`.tasks a[href^="#task=trial/img"]`)
	page.wantText(".instruction", "</script><script>window.ran=1</script>")
	page.wantText(".step", `<img src=x onerror=window.ran=1>\u001b[2J\u202e`, "/script>")
	page.wantText(".claim", "<script>window.ran=1</script>")
	page.want(`window.ran + "," + document.querySelectorAll("img[src=x], main script").length`, "undefined,0")
}

func phone(page *tab) {
	page.do(chromedp.EmulateViewport(360, 740))
	page.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
	page.click(`a[href="#task=trial/miss.vm"]`)
	page.wantText(".pane:last-child", "Step 1 of 2")
	page.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
}

func TestSingleEpisodeOpensAtItsFirstStep(t *testing.T) {
	page := open(t, startBrowser(t), movedReport(t, "testdata/single.yaml"))
	page.wantText("#viewer", "Rename the folder.", "Step 1 of 5", "Yes")
	page.want(drawnAt, "840,330 left click")
	page.wantNoErrors()
}
