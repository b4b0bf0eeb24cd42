package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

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

// collectForReading suits the collector to a run that is to be read whole: its results are kept, and all else is
// garbage. After each collection it makes room for a fixed amount of garbage, or for a share of what was kept if that
// is more. More room while the results are read would leave them scattered over memory that cannot be given back.
func collectForReading() {
	const leastBytes, leastPercent, mostPercent = 20 << 20, 30, 400
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * leastBytes / max(live[0].Value.Uint64(), 1)
	debug.SetGCPercent(int(min(max(percent, leastPercent), mostPercent)))
	runtime.AddCleanup(new(*int), func(struct{}) { collectForReading() }, struct{}{})
}
