package verify_test

import (
	"os"
	"testing"

	"github.com/cuaplan/cuaplan/internal/runlog"
)

const copies = `
stages:
  - uses: caller-identity
  - {uses: freeze, with: {environment: synthetic, screen: 640x360}}
  - uses: preflight
  - {uses: episode, with: {slot: 5001, instruction: Rename drafts.}}
`

func TestWhatACheckerLeavesInAStagesFolderIsNoForgery(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t, "plan.yaml", copies)
	w.run("plan.yaml", "--dry-run")
	found := w.forge(t, func(f workshop) {
		f.write("episode/screenshots/000.crop.png", "a crop")
		f.must(os.CopyFS(f.path("episode/work/copy"), os.DirFS(w.path("run/episode"))))
		f.write("episode/work/episode.json", f.read("episode/episode.json"))
	})
	if !found.Verified || found.RunStatus != runlog.Passed || found.Episodes != 1 {
		t.Errorf("got %+v", found)
	}
}
