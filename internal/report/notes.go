package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// maxReason is the most characters of a stage's message that a note quotes.
const maxReason = 400

// notes lists what could make the numbers misleading.
func notes(report Report) []string {
	var notes []string
	note := func(format string, args ...any) { notes = append(notes, plain.Line(fmt.Sprintf(format, args...))) }
	if missing := report.MissingShards; len(missing) > 0 {
		var names []string
		for _, index := range missing {
			names = append(names, fmt.Sprintf("shard %d/%d", index, report.Shards[0].Count))
		}
		note("The report is missing %s. Those jobs count as not measured.", strings.Join(names, ", "))
	}
	for _, shard := range report.Shards {
		if shard.Status == runlog.Interrupted {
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
	if len(g.VariantKeys) > 0 {
		note("In %s, the key %q names the tasks (--task changes that). Each counts once, as its mean over %s.",
			g.ID, g.TaskKey, strings.Join(g.VariantKeys, " and "))
		if g.By == "" {
			note("The jobs of %s are one arm; --by names a key to compare.", g.ID)
		}
	}
	if len(g.tasks) == 1 && len(g.jobs) > len(g.Arms) {
		note("%s has one task. Intervals are about tasks in general, so its repeats leave them wide.", g.ID)
	}
	if len(g.Arms) > maxComparedArms {
		note("%s has %d values of %s; arms are compared only when there are %d or fewer.",
			g.ID, len(g.Arms), g.By, maxComparedArms)
	}
	for _, arm := range g.Arms {
		if len(arm.contracts) > 1 {
			note("The episodes of %s ran under %d different contracts.", arm.Name, len(arm.contracts))
		}
	}
	troubled := slices.DeleteFunc(slices.Clone(g.jobs), func(job *Job) bool { return job.laterTrouble() == "" })
	if len(troubled) > 0 {
		note("In %s of %s, a stage did not pass after the result was settled, which stands. The first is %s: %s",
			plain.Count(len(troubled), "job"), g.ID, troubled[0].Key,
			plain.Short(troubled[0].laterTrouble(), maxReason))
	}
	for _, lost := range g.losses() {
		note("%s of %s not measured, such as %s: %s",
			plain.Count(len(lost), "job"), g.ID, lost[0].Key, plain.Short(lost[0].Reason, maxReason))
	}
}

// laterTrouble describes a stage, such as a reset or a validation, that did not pass in a job with a result.
func (j *Job) laterTrouble() string {
	if j.Outcome == runs.NotMeasured || j.Ending == noEpisode {
		return ""
	}
	for _, stage := range j.attempts[j.EarlierAttempts].Stages {
		if stage.Status.Stops() && !stage.IsEpisode() && !stage.IsChecker() {
			return stage.Describe()
		}
	}
	return ""
}

// losses sorts the unmeasured jobs by ending, so that those that never started do not hide what stopped the run.
func (g *Group) losses() (losses []Cell) {
	for _, ending := range g.Endings() {
		isOther := func(job *Job) bool { return job.Outcome != runs.NotMeasured || job.Ending != ending }
		if lost := slices.DeleteFunc(slices.Clone(g.jobs), isOther); len(lost) > 0 {
			losses = append(losses, lost)
		}
	}
	return losses
}
