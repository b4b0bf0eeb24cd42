package browser

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestExtendedEpisodes(t *testing.T) {
	inTabs(t, "extended.yaml", "extended-scenario.yaml", map[string]func(*tab){
		"actions": extendedActions, "list of steps": listOfSteps, "list on a phone": listOnAPhone,
		"loading": loading,
	})
}

func extendedActions(page *tab) {
	page.visit("#job=long/" + early)
	page.wantText(".step", "The folder may be the second one.", "1280×720")
	for _, want := range [][2]string{
		{"840,330 left click", "left click (840, 330)"}, // the model asked for (560, 220) of its smaller screen
		{" ", "[1500,600]"},                             // a rejected click has no place on the desktop
		{"150,150 2. mouse move, rejected", "The model was told why, and went on."},
		{" zoom", "The call was sent 3 times (throttled)"},
		{"840,330 cursor position", "cursor position (840, 330)"},
		{"840,330 1. left mouse down", "3. left mouse up"},
		{"840,330 2. mouse move", "2. mouse move (1200, 600)"},
		{"840,330 3. left mouse up", ""},
		{"1200,600 scroll left 2", ""},
		{" ", "key Right 3 times"},
		{" ", "naïve↵"},
	} {
		page.want(drawnAt, want[0])
		page.wantText(".step", want[1])
		page.do(chromedp.KeyEvent(kb.ArrowRight))
	}
	page.visit("#job=long/" + early + "&step=2")
	page.wantText(".act", "rejected", "off_screen", "1280×720 that the model sees")
	page.click(".act:nth-of-type(2) button")
	page.want(`document.querySelector(".screen g").classList`, "unsent")
	page.click("#next")
	page.want(`["x", "y", "width", "height"].map(name => document.querySelector(".screen rect").getAttribute(name))`, "600,240,600,180")
	page.want(`document.querySelector(".zoomed svg").getAttribute("viewBox")`, "600 240 600 180")
	page.visit("#job=long/" + early + "&step=6")
	page.want(`document.querySelector(".screen path")?.getAttribute("d").split("M")[1]`, "1200 600L1110 600")
	page.wantText(".answer", "On the guest", "ls ${{ params.folder }}")
	page.visit("#job=long/" + late + "&step=4")
	page.wantText(".step", "The model stopped: refusal. cyber: Not this one.")
}

// The keys of the long group's jobs.
const early, late = "everything.early", "everything.late"

func listOfSteps(page *tab) {
	page.visit("#task=long/" + early)
	page.wantText("#steps button:nth-child(2)", "rejected")
	page.wantText("#steps button:nth-child(3)", "sent 3×", "zoom")
	// The first clicks are a few pixels apart, which is no parting.
	page.wantText("#steps button:nth-child(4)", "they part here", "refusal")
	page.click("#steps button:has(.flag.note)")
	page.wantText(".step", "A new conversation began here")
	page.click("#steps button:nth-child(73)")
	page.wantText(".pane:first-child", "Step 73 of 100")
	page.do(chromedp.Reload())
	page.want(stepIsInView, "true")
}

const stepIsInView = `(step => {
	const box = step.getBoundingClientRect();
	return step.contains(document.elementFromPoint(box.x + 9, box.y + 9));
})(document.querySelector("#steps [aria-current=true]"))`

func listOnAPhone(page *tab) {
	page.do(chromedp.EmulateViewport(360, 740))
	page.visit("#job=long/" + early + "&step=70")
	page.wantText("#position", "Step 70 of 100")
	page.click("#position")
	page.want(stepIsInView, "true")
	page.click("#steps button:nth-child(73)")
	page.wantText(".step", "Step 73 of 100")
	page.want(`byId("steps").checkVisibility() + " " + document.activeElement.id`, "false position")
	page.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
}

// loading wants only what is shown to be loaded. Chromium keeps no timings for files, so it watches the page.
func loading(page *tab) {
	page.want(`document.images.length + " " + jobsByName`, "0 null")
	page.evaluate(`window.asked = [], new MutationObserver(changes =>
		asked.push(...changes.flatMap(change => [...change.addedNodes]))).observe(document.head, {childList: true})`)
	page.visit("#job=long/" + early)
	page.wantText(".step", "Step 1 of 100")
	page.want(`asked.length + " scripts, " + document.images.length + " image"`, "2 scripts, 1 image")
}
