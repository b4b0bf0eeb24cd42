package forecast

import (
	"math"

	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/lang"
)

// cacheSeconds is how long the endpoint keeps a cache entry that nothing reads.
const cacheSeconds = 300

// tally adds up one case.
type tally struct {
	*pricer
	length     Length
	asExtended bool
}

// spending is what some stages take. Their seconds are those without a pace.
type spending struct {
	usd, uncappedUSD, calls, seconds float64
	episodes, steps                  float64
	cacheExpires                     bool
}

func (s *spending) add(more spending) {
	s.usd, s.uncappedUSD = s.usd+more.usd, s.uncappedUSD+more.uncappedUSD
	s.calls, s.seconds = s.calls+more.calls, s.seconds+more.seconds
	s.episodes, s.steps = s.episodes+more.episodes, s.steps+more.steps
	s.cacheExpires = s.cacheExpires || more.cacheExpires
}

func (t tally) plan(batches []lang.Batch) Case {
	var total spending
	for _, batch := range batches {
		total.add(t.batch(batch))
	}
	return Case{
		Length: t.length, Steps: total.steps / total.episodes, USD: total.usd, UncappedUSD: total.uncappedUSD,
		Hours: total.seconds / 3600, CacheExpires: total.cacheExpires,
	}
}

// batch takes as long as its slowest kind of slot, or as its pace allows.
func (t tally) batch(batch lang.Batch) (total spending) {
	betweenCalls := 0.0
	if batch.CallsPerMinute != nil {
		betweenCalls = 60 / *batch.CallsPerMinute
	}
	betweenTurns := betweenCalls * float64(busySlots(batch)) // the slots take turns
	seconds := map[string]float64{}
	for _, job := range batch.Jobs {
		before := total.seconds
		for _, stage := range job.Stages {
			total.add(t.stage(stage, betweenTurns))
		}
		seconds[job.Kind] += total.seconds - before
	}
	total.seconds = total.calls * betweenCalls
	for kind, jobs := range jobsByKind(batch) {
		rounds := math.Ceil(float64(jobs) / float64(max(batch.Slots[kind], 1)))
		total.seconds = max(total.seconds, rounds*seconds[kind]/float64(jobs))
	}
	if batch.MaxCostUSD != nil {
		total.usd = min(total.usd, *batch.MaxCostUSD)
	}
	return total
}

func jobsByKind(batch lang.Batch) map[string]int {
	jobs := map[string]int{}
	for _, job := range batch.Jobs {
		jobs[job.Kind]++
	}
	return jobs
}

// busySlots leaves out the slots for which there is no job.
func busySlots(batch lang.Batch) (slots int) {
	for kind, jobs := range jobsByKind(batch) {
		slots += min(jobs, max(batch.Slots[kind], 1))
	}
	return slots
}

func (t tally) stage(stage lang.StageLoad, betweenTurns float64) spending {
	work, foreseen := stage.Work.(Work)
	if !foreseen {
		calls := float64(stage.Calls)
		return spending{usd: stage.USD, uncappedUSD: stage.USD, calls: calls, seconds: calls * t.CallSeconds}
	}
	if t.asExtended {
		work.Contract.Protocol = contract.Extended
	}
	if work.PreflightTurns > 0 {
		costs := t.costs(work, betweenTurns > cacheSeconds)
		usd, calls := costs[len(costs)-1], float64(len(costs)-1)
		return spending{usd: usd, uncappedUSD: usd, calls: calls, seconds: calls * t.CallSeconds}
	}
	afterCall := t.DesktopSeconds + work.Contract.SleepSeconds
	expires := work.Contract.Cache && max(t.CallSeconds+afterCall, betweenTurns) > cacheSeconds
	costs, s := t.costs(work, expires), spending{episodes: 1, cacheExpires: expires}
	for _, part := range t.lengths(t.length, work.Contract.MaxSteps) {
		usd := costs[part.steps]
		if s.uncappedUSD += part.share * usd; work.Budget != nil {
			usd = min(usd, *work.Budget)
		}
		s.usd, s.steps = s.usd+part.share*usd, s.steps+part.share*float64(part.steps)
	}
	// The last call is followed by no action.
	s.calls, s.seconds = s.steps, s.steps*t.CallSeconds+(s.steps-1)*afterCall+t.OtherSeconds
	return s
}
