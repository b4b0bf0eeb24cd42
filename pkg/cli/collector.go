package cli

import (
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// collectBy keeps input near a limit within 1 GB: past this the collector works at once, and does
// not wait for the heap to double.
const collectBy = 850 << 20

func boundHeap() { debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), collectBy)) }

// collectSeldom suits validation, which keeps nearly all that it allocates, so that collecting gains nothing.
func collectSeldom() { debug.SetGCPercent(400) }

// collectFor suits the collector to a plan. A large group keeps every job's results while its calls make garbage.
func collectFor(forecast plan.Forecast) {
	if forecast.Jobs > 2000 {
		debug.SetGCPercent(40)
	} else if forecast.Calls == 0 {
		collectSeldom()
	}
}

// largeJournal is that of about 2,000 jobs.
const largeJournal = 8 << 20

// collectForReading suits the collector to a run that is to be read whole. Its results are kept, and all else is garbage.
func collectForReading(runDir string) {
	if info, err := os.Stat(filepath.Join(runDir, runlog.JournalFile)); err == nil && info.Size() > largeJournal {
		debug.SetGCPercent(12)
	}
}
