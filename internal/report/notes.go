package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// notes lists what could make the numbers misleading.
func notes(report Report) []string {
	var notes []string
	note := func(format string, args ...any) { notes = append(notes, plain.Line(fmt.Sprintf(format, args...))) }
	if missing := report.MissingShards; len(missing) > 0 {
		var names []string
		for _, index := range missing {
			names = append(names, strconv.Itoa(index)+"/"+strconv.Itoa(report.Shards[0].Count))
		}
		note("Missing shards: %s. Their jobs count as not measured.", strings.Join(names, ", "))
	}
	for _, shard := range report.Shards {
		if shard.Status == plan.Interrupted {
			note("Shard %d/%d was interrupted; `cuaplan run --resume` finishes it.", shard.Index, shard.Count)
		}
	}
	if len(report.Groups) == 0 {
		note("This run has no episode and no job, so it has no pass rate. Its status is %s.", report.Shards[0].Status)
	}
	for _, group := range report.Groups {
		group.notes(note)
	}
	return notes
}

func (g *Group) notes(note func(format string, args ...any)) {
	if g.WithoutEpisodes {
		note("%s has no episodes: its rate is that of jobs whose stages all passed, and says nothing of a model.", g.ID)
	}
	if len(g.TaskKeys) > 1 {
		note("In %s, each combination of %s counts as a task; if they share real tasks, the intervals are too narrow.", g.ID, strings.Join(g.TaskKeys, " and "))
	}
	if g.By == "" && len(g.TaskKeys) > 1 {
		note("The jobs of %s are one arm; --by names a key to compare.", g.ID)
	}
	if len(g.Arms) > maxComparedArms {
		note("%s has %d values of %s; arms are compared only when there are %d or fewer.", g.ID, len(g.Arms), g.By, maxComparedArms)
	}
	for _, arm := range g.Arms {
		if len(arm.contracts) > 1 {
			note("The episodes of %s ran under %d different contracts.", arm.Name, len(arm.contracts))
		}
	}
	if reason, count, all := g.commonestLoss(); count == all && all > 0 {
		note("%s of %s not measured: %s", plain.Count(all, "job"), g.ID, reason)
	} else if all > 0 {
		note("%s of %s not measured; the commonest cause (%d): %s", plain.Count(all, "job"), g.ID, count, reason)
	}
}

// commonestLoss gives the reason that most unmeasured jobs share, their number, and the number of all unmeasured jobs.
func (g *Group) commonestLoss() (reason string, count, all int) {
	counts, examples := map[string]int{}, map[string]string{}
	for _, job := range g.jobs {
		if job.Outcome == NotMeasured {
			kind, _, _ := strings.Cut(job.Reason, ": ") // the rest may name the task
			kind += string(job.Ending)
			counts[kind]++
			examples[kind] = cmp.Or(examples[kind], job.Reason)
			all++
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		if counts[kind] > count {
			reason, count = plain.Short(examples[kind], 200), counts[kind]
		}
	}
	return reason, count, all
}
