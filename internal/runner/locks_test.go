package runner_test

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/cuaplan/cuaplan/pkg/plan"
)

func TestAnAddressFromAJobsStageIsLockedOnlyForThatJob(t *testing.T) {
	at := "localhost:9/" + filepath.Base(filepath.Dir(t.TempDir())) + "/"
	first := newBench(t, `
params: {at: {type: string}}
stages:
- id: g
  matrix: {end: [pass, hang]}
  slots: [{url: "${{ params.at }}listed"}]
  needs_reset: false
  stages:
  - {id: boot, uses: do, with: {say: "${{ params.at }}${{ matrix.end }}", slot: "${{ slot.url }}"}}
  - {uses: do, with: {say: "${{ matrix.end }}", end: "${{ matrix.end }}", slot: "${{ stages.boot.said }}"}}
`)
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = first.try(plan.Options{}, "at", at)
	}()
	for hangs := false; !hangs; time.Sleep(time.Millisecond) {
		first.note(func() { hangs = slices.Contains(first.log, "hang") })
	}
	second := newBench(t, `{params: {at: {type: string}}, stages: [{uses: do, with: {slot: "${{ params.at }}"}}]}`)
	second.refuses(plan.Options{}, "is in use by another run", "at", at+"listed")
	second.refuses(plan.Options{}, "is in use by another run", "at", at+"hang")
	second.ended(second.run(plan.Options{}, "at", at+"pass"), "passed: passed")
	first.interrupt()
	<-done
}
