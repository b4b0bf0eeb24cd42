package browser

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const visibleTasks = `[...document.querySelectorAll(".tasks tbody tr:not([hidden]) b")].map(b => b.textContent).join()`

func TestExperiment(t *testing.T) {
	browser := startBrowser(t)
	dir := movedReport(t, "testdata/experiment.yaml", "--scenario", "testdata/scenario.yaml")
	for name, test := range map[string]func(*tab){
		"overview": overview, "filters": filters, "side by side": sideBySide, "marks": marks,
		"blocked and unmeasured": blockedAndUnmeasured, "text stays text": textStaysText, "phone": phone,
	} {
		t.Run(name, func(t *testing.T) {
			page := open(t, browser, dir)
			test(page)
			page.wantNoErrors()
		})
	}
	t.Run("page without its folder", func(t *testing.T) {
		if err := os.RemoveAll(filepath.Join(dir, "tasks")); err != nil {
			t.Fatal(err)
		}
		page := open(t, browser, dir)
		page.click(`a[href="#task=1"]`)
		page.wantText("#instruction", "Keep this page in its folder")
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

func sideBySide(page *tab) {
	page.click(`a[href="#task=2"]`)
	page.wantText(".pane:first-child", "Step 1 of 5", "I renamed the folder", "Yes", "allowed", "click(", "Tokens out")
	page.wantText(".pane:last-child .instruction", "Miss on one arm. [oci]")
	page.wantText(".pane:last-child .claim", "It is renamed.")
	page.wantText(".pane:last-child .answer", "No", "drafts")
	page.want(`[...document.images].map(image => image.naturalWidth).join()`, "1920,1920")
	page.do(chromedp.KeyEvent(kb.ArrowRight + kb.ArrowRight))
	page.wantText(".pane:first-child", "Step 3 of 5", "final")
	page.wantText(".pane:last-child", "Step 2 of 2", "ended here")
	page.do(chromedp.KeyEvent(kb.ArrowLeft), chromedp.Reload())
	page.wantText(".pane:first-child", "Step 2 of 5")
	page.click("#side-by-side")
	page.want(`document.querySelectorAll(".pane").length`, "1")
	page.do(chromedp.SendKeys(chromedp.CSS(".pane select"), kb.ArrowDown))
	page.wantText(".claim", "It is renamed.")
	page.click("#back")
	page.want(`byId("overview").hidden + "," + byId("viewer").hidden`, "false,true")
}

// drawnAt is where the marks' dots appear on the picture, in the screenshot's pixels.
const drawnAt = `(() => {
	const image = document.querySelector(".screen img").getBoundingClientRect(), scale = 1920 / image.width;
	return [...document.querySelectorAll(".screen .dot")].map(dot => {
		const box = dot.getBoundingClientRect();
		return [box.x + box.width / 2 - image.x, box.y + box.height / 2 - image.y].map(v => Math.round(v * scale));
	}).join() + " " + [...document.querySelectorAll(".screen text")].map(text => text.textContent);
})()`

func marks(page *tab) {
	page.click(`a[href="#task=4&arm=1&repeat=1"]`)
	for _, want := range []string{
		"840,330 left click drag", "960,540 scroll down 3", "960,540 right click", "1300,700 double click", "840,330 left click",
	} {
		page.want(drawnAt, want)
		page.click("#next")
	}
	page.click("#steps button:last-child")
	page.wantText(".step", "after the last action")
	page.want(drawnAt, " ")
	page.click("#steps button:first-child")
	page.want(`document.querySelector(".screen path").getAttribute("d").split("M")[1]`, "840 330L1200 600")
}

func blockedAndUnmeasured(page *tab) {
	page.click(`a[href="#task=5&arm=0&repeat=1"]`)
	page.wantText(".pane", "not passed", "blocked", "refused_action", `"zoom"`)
	page.do(chromedp.KeyEvent(kb.Escape))
	page.click(".tasks .mark.not_measured")
	page.wantText(".pane", "not measured", "endpoint_error", "The model's last words")
	page.do(chromedp.KeyEvent(kb.End))
	page.wantText(".step", "The call got no answer.", "not reported")
}

func textStaysText(page *tab) {
	page.wantText(".tasks", "<img src=x onerror=window.ran=1>", "</script><script>window.ran=1</script>")
	page.click(`a[href="#task=6"]`)
	page.wantText(".instruction", "</script><script>window.ran=1</script>")
	page.wantText(".step", `<img src=x onerror=window.ran=1>\u001b[2J\u202e`, "/script>")
	page.wantText(".claim", "<script>window.ran=1</script>")
	page.want(`window.ran + "," + document.querySelectorAll("img[src=x], main script").length`, "undefined,0")
}

func phone(page *tab) {
	page.do(chromedp.EmulateViewport(360, 740))
	page.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
	page.click(`a[href="#task=2"]`)
	page.wantText(".pane:last-child", "Step 1 of 2")
	page.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
}

func TestSingleEpisodeOpensAtItsFirstStep(t *testing.T) {
	page := open(t, startBrowser(t), movedReport(t, "testdata/single.yaml"))
	page.wantText("#viewer", "Rename the folder.", "Step 1 of 5", "Yes")
	page.want(drawnAt, "840,330 left click")
	page.wantNoErrors()
}
