package browser

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// inTabs runs each test in a tab of its own, on the report of one dry run.
func inTabs(t *testing.T, plan, scenario string, tests map[string]func(*tab)) {
	browser, dir := startBrowser(t), movedReport(t, "testdata/"+plan, "--scenario", "testdata/"+scenario)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			page := open(t, browser, dir)
			test(page)
			page.wantNoErrors()
		})
	}
}

func TestViewer(t *testing.T) {
	inTabs(t, "experiment.yaml", "scenario.yaml", map[string]func(*tab){
		"addresses": addresses, "side by side": sideBySide, "marks": marks, "keyboard": keyboard,
		"rejected and unmeasured": rejectedAndUnmeasured, "checker": checker,
	})
}

func addresses(page *tab) {
	page.click(`a[href="#job=trial/miss.oci"]`)
	page.want("location.hash", "#job=trial/miss.oci/1/episode&step=1")
	page.visit("#job=trial/wander.vm&job=trial/wander.oci/1&step=4&action=2")
	page.want("location.hash", "#job=trial/wander.vm/1/episode&job=trial/wander.oci/1/episode&step=4&action=2")
	page.do(chromedp.Reload())
	page.wantText(".step", "Step 4 of 6 · action 2 of 2")
	for address, missing := range map[string]string{
		"#job=trial/gone.vm":                            "no job trial/gone.vm",
		"#job=trial/miss.vm&job=baseline:trial/miss.vm": "no job baseline:trial/miss.vm",
		"#job=trial/miss.vm/2/episode":                  "has no attempt 2",
		"#job=trial/miss.vm/1/second":                   "has no episode second",
		"#task=3":                                       "no job 3",
	} {
		page.visit(address)
		page.wantText("#missing", missing)
		page.want(`document.querySelectorAll(".pane").length`, "0")
	}
	page.visit("#job=trial/miss.oci&step=73")
	page.wantText("#missing", "There is no step 73")
}

func sideBySide(page *tab) {
	page.click(`a[href="#task=trial/miss.vm"]`)
	page.wantText(".pane:first-child", "Step 1 of 5", "I renamed the folder", "Yes", "left click (840, 330)", "Tokens out")
	page.wantText(".pane:last-child .instruction", "Miss on one arm. [oci]")
	page.wantText(".pane:last-child .claim", "It is renamed.")
	page.want(`[...document.images].map(image => image.naturalWidth).join()`, "1920,1920")
	page.wantText("#steps button:first-child", "they part here", "(840, 330)", "(1440, 810)")
	// A longer heading on one side moves both screenshots.
	page.evaluate(`document.querySelector(".instruction").append("\nand\nmore")`)
	page.want(`new Set([...document.images].map(image => image.getBoundingClientRect().y)).size`, "1")
	page.do(chromedp.KeyEvent(kb.ArrowRight + kb.ArrowRight))
	page.wantText(".pane:first-child .typed", "final")
	page.want(`document.querySelector(".act pre").checkVisibility()`, "false")
	page.click(".act summary")
	page.wantText(".act pre:last-child", "pyautogui")
	page.wantText(".pane:last-child", "Step 2 of 2", "ended here")

	page.do(chromedp.EmulateViewport(1400, 400))
	page.evaluate(`scrollTo(0, 500)`)
	page.want(`scrollY + " " + (box => document.elementFromPoint(box.x + 5, box.y + 5).id)(byId("next").getBoundingClientRect())`, "500 next")
	page.click("#side-by-side")
	page.want("location.hash", "#job=trial/miss.vm/1/episode&step=3")
	page.click("#back")
	page.want(`byId("overview").hidden + "," + byId("viewer").hidden`, "false,true")
}

func keyboard(page *tab) {
	page.do(chromedp.SendKeys(chromedp.CSS(`a[href="#job=trial/miss.vm"]`), kb.Enter))
	page.wantText(".claim", "I renamed the folder")
	page.do(chromedp.SendKeys(chromedp.CSS(".pane select"), kb.ArrowDown))
	page.wantText(".claim", "It is renamed.")
	page.want("document.activeElement.ariaLabel", "Episode")
	page.do(chromedp.KeyEvent(kb.ArrowUp))
	page.wantText(".claim", "I renamed the folder")
	page.click("#position")
	page.do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowDown))
	page.want("document.activeElement.textContent", "3type “final”")
	page.do(chromedp.KeyEvent(kb.Escape))
	page.want("document.activeElement.hash", "#job=trial/miss.vm")
}

// drawnAt is where the marks' dots appear on the picture, in the screenshot's pixels.
const drawnAt = `(() => {
	const image = document.querySelector(".screen img").getBoundingClientRect(), scale = 1920 / image.width;
	return [...document.querySelectorAll(".screen .dot")].map(dot => {
		const box = dot.getBoundingClientRect();
		return [box.x + box.width / 2 - image.x, box.y + box.height / 2 - image.y].map(v => Math.round(v * scale));
	}).join() + " " + [...document.querySelectorAll(".screen text")].map(text => text.textContent);
})()`

const screenshot = `document.querySelector(".screen img").src`

func marks(page *tab) {
	page.click(`a[href="#job=trial/wander.oci"]`)
	var met []string
	for _, want := range []string{
		"840,330 left click drag", "960,540 scroll down 3", "960,540 right click", " ", "1300,700 2. double click",
		"840,330 left click",
	} {
		page.want(drawnAt, want)
		met = append(met, page.evaluate(screenshot))
		page.click("#next")
	}
	// The second action of step 4 meets a screen that the model saw neither in that step nor in the next.
	if met[4] == met[3] || met[4] == met[5] {
		page.t.Errorf("the actions met %q", met)
	}
	page.click("#steps button:last-child")
	page.wantText(".step", "after the last action")
	page.want(drawnAt, " ")
	page.click("#steps button:first-child")
	page.want(`document.querySelector(".screen path").getAttribute("d").split("M")[1]`, "840 330L1200 600")
}

func rejectedAndUnmeasured(page *tab) {
	page.click(`a[href="#job=trial/zoom.vm"]`)
	page.wantText(".pane", "not passed", "rejected", "refused_action", `"zoom"`)
	page.do(chromedp.KeyEvent(kb.Escape))
	page.click(`a[href="#job=trial/outage.oci"]`)
	page.wantText(".trouble", "episode error", "HTTP 429")
	page.want(`document.querySelector(".answer").textContent`, "No checker answered.")
	page.wantText("#steps button:last-child", "error")
	page.do(chromedp.KeyEvent(kb.End))
	page.wantText(".step", "The call got no answer.", "not reported")
}

func checker(page *tab) {
	page.visit("#job=trial/miss.oci")
	page.wantText(".answer.not_passed", "No", `"final" in lines`, "Exit status0", "drafts")
	page.want(`document.querySelector(".trouble")`, "null")
}
