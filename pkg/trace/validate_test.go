package trace_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/cuaplan/cuaplan/pkg/trace"
)

// Large bundles are read by other goroutines than small ones, and take turns.
func TestBatchJudgesLargeAndSmallBundlesAlike(t *testing.T) {
	d := fixture(t, "library").set("fine.2", "execution_status", "executed")
	small := d.save(t.TempDir())
	large := d.put(trace.PolicyFile, string(d.files[trace.PolicyFile])+strings.Repeat(" ", 1<<20)).save(t.TempDir())
	dirs := []string{large, small, large, small, large}
	records, errs := make([]trace.Record, len(dirs)), make([]error, len(dirs))
	var batch trace.Batch
	var all sync.WaitGroup
	for i, dir := range dirs {
		all.Go(func() { records[i], errs[i] = batch.Validate(t.Context(), dir) })
	}
	all.Wait()
	want := validate(t, small)
	wantFirst(t, want, "STATE_TRANSITION_INVALID")
	for i, r := range records {
		d.must(errs[i])
		if r.Fingerprint = want.Fingerprint; encoded(t, r) != encoded(t, want) {
			t.Errorf("bundle %d gave %s", i, encoded(t, r))
		}
	}
}
