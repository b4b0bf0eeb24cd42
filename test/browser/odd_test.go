package browser

import (
	"path/filepath"
	"testing"
)

func TestTwoEpisodesInAJob(t *testing.T) {
	inTabs(t, "twice.yaml", "odd-scenario.yaml", map[string]func(*tab){"each has its verdict": twoEpisodes})
}

func twoEpisodes(page *tab) {
	page.visit("#job=twice/both")
	page.want(`[...document.querySelectorAll(".pane option")].map(option => option.text)`,
		"twice · first · passed,twice · second · not passed")
	page.wantText(".answer.not_passed", "deleted", "exit_code == 1")
	page.wantText(".trouble", "deleted failed", "expect")
	page.visit("#job=twice/both/1/first")
	page.wantText(".pane > .toolbar", "the whole job: not passed")
	page.want(`[...document.querySelectorAll(".pane .verdict, .answer h4 code")].map(e => e.textContent)`, "passed,renamed")
}

func TestOddEpisodes(t *testing.T) {
	inTabs(t, "odd.yaml", "odd-scenario.yaml", map[string]func(*tab){
		"a rejected action is not drawn where the pointer was": func(page *tab) {
			for job, input := range map[string]string{"offscreen": "[2500,900]", "sideways": `"scroll_direction":"left"`} {
				page.visit("#job=odd/" + job + "&step=2")
				page.wantText(".act", "rejected", input)
				page.want(drawnAt, " ")
			}
		},
		"evidence is whole": func(page *tab) {
			page.visit("#job=odd/wordy")
			page.wantText(".answer pre", "x100\n", "x499")
			page.want(`document.querySelector(".answer pre").textContent.split("x100").length`, "2")
		},
	})
}

func TestAnAddressOutlivesARerun(t *testing.T) {
	run, report := filepath.Join(t.TempDir(), "run"), filepath.Join(t.TempDir(), "report")
	dryRun := []string{"run", "testdata/experiment.yaml", "--dry-run", "--out", run}
	cuaplan(t, append(dryRun, "--scenario", "testdata/scenario.yaml")...)
	cuaplan(t, append(dryRun, "--resume", "--rerun-unmeasured")...)
	cuaplan(t, "report", run, "--out", report)
	page := open(t, startBrowser(t), report)
	page.visit("#job=trial/outage.oci/1/episode&job=trial/outage.oci&step=2")
	page.wantText(".pane:first-child", "earlier attempt", "The call got no answer.")
	page.want(`document.querySelector(".pane:last-child select").selectedOptions[0].text`, "oci · attempt 2 · passed")
	page.wantNoErrors()
}
