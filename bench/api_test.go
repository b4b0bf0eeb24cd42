// Package bench times the Go API. The scripts beside it time the commands; all.sh runs both.
package bench

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/stages"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

func load(b *testing.B, name string, set map[string]string) *plan.Plan {
	loaded, err := plan.Load("../plans/"+name, stages.Builtin(), set)
	if err != nil {
		b.Fatal(err)
	}
	return loaded
}

func BenchmarkLoad(b *testing.B) {
	for _, jobs := range []int{72, 720, 7200} {
		b.Run(strconv.Itoa(jobs)+"_jobs", func(b *testing.B) {
			for b.Loop() {
				load(b, "vm-vs-oci.yaml", map[string]string{"repeat": strconv.Itoa(jobs / 24)})
			}
		})
	}
}

func BenchmarkRunValidationPlan(b *testing.B) {
	loaded, parent := load(b, "validate.yaml", nil), b.TempDir()
	for i := 0; b.Loop(); i++ {
		outcome, err := loaded.Run(b.Context(), plan.Options{Dir: filepath.Join(parent, strconv.Itoa(i))})
		if err != nil || outcome.Status != plan.Passed {
			b.Fatal(outcome.Status, err)
		}
	}
}

func BenchmarkValidateSmallBundle(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if result, err := trace.Validate(b.Context(), "../fixtures/bundles/library"); err != nil || result.Status != trace.Pass {
			b.Fatal(result.Status, err)
		}
	}
}
