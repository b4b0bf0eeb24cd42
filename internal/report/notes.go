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

// notes are what could make the numbers misleading.
type notes []string

func (n *notes) add(format string, args ...any) {
	*n = append(*n, plain.Line(fmt.Sprintf(format, args...)))
}

func notesOn(report Report) (n notes) {
	if missing := report.MissingShards; len(missing) > 0 {
		var names []string
		for _, index := range missing {
			names = append(names, fmt.Sprintf("shard %d/%d", index, report.Shards[0].Count))
		}
		n.add("The report is missing %s.", plain.List(names))
	}
	var unproved []string
	for _, shard := range report.Shards {
		if shard.Status == runlog.Interrupted {
			name := "The run"
			if shard.Count > 1 {
				name = fmt.Sprintf("Shard %d/%d", shard.Index, shard.Count)
			}
			n.add("%s was interrupted; `cuaplan run --resume` finishes it.", name)
		}
		unproved = append(unproved, shard.NotProved...)
	}
	if slices.Sort(unproved); len(unproved) > 0 {
		n.add("The run verifies, but this was not proved: %s", strings.Join(slices.Compact(unproved), "; "))
	}
	if len(report.Groups) == 0 {
		n.add("This run has no episode and no job, so it has no pass rate. Its status is %s.", report.Shards[0].Status)
	}
	for _, group := range report.Groups {
		n.onShape(group)
		n.onCheckers(group)
		n.onLosses(group)
	}
	return n
}

func (n *notes) onShape(g *Group) {
	if g.WithoutEpisodes {
		n.add("%s has no episodes: its rate is that of jobs whose stages all passed, and says nothing of a model.", g.ID)
	}
	if len(g.VariantKeys) > 0 {
		n.add("In %s, the key %q names the tasks (--task changes that). Each counts once, as its mean over %s.",
			g.ID, g.TaskKey, strings.Join(g.VariantKeys, " and "))
		if g.By == "" {
			n.add("The jobs of %s are one arm; --by names a key to compare.", g.ID)
		}
	}
	if len(g.tasks) == 1 && len(g.jobs) > len(g.Arms) {
		n.add("%s has one task. Intervals are about tasks in general, so its repeats leave them wide.", g.ID)
	}
	if len(g.Arms) > maxComparedArms {
		n.add("%s has %d values of %s; arms are compared only when there are %d or fewer.",
			g.ID, len(g.Arms), g.By, maxComparedArms)
	}
	for _, arm := range g.Arms {
		if len(arm.contracts) > 1 {
			n.add("The episodes of %s ran under %d different contracts.", arm.Name, len(arm.contracts))
		}
	}
}

func (n *notes) onCheckers(g *Group) {
	for _, versions := range g.checkerVersions() {
		var judged []string
		for _, v := range versions {
			judged = append(judged,
				fmt.Sprintf("Version %.8s judged %s: %s.", v.SHA256, plain.Count(len(v.Jobs), "job"), plain.List(v.Jobs)))
		}
		n.add("The checker %s of %s changed during the run, in its file %s. %s",
			versions[0].Stage, g.ID, versions[0].File, strings.Join(judged, " "))
	}
}

func (n *notes) onLosses(g *Group) {
	troubled := slices.DeleteFunc(slices.Clone(g.jobs), func(job *Job) bool { return job.laterTrouble() == "" })
	if len(troubled) > 0 {
		n.add("In %s of %s, a stage did not pass after the result was settled, which stands. The first is %s: %s",
			plain.Count(len(troubled), "job"), g.ID, troubled[0].Key, plain.Short(troubled[0].laterTrouble(), maxReason))
	}
	for _, cause := range g.CausesOf(runs.NotMeasured) {
		if cause.Remedy != "" { // else the jobs are only yet to end
			n.add("%s of %s not measured (%s), such as %s: %s. %s",
				plain.Count(cause.Jobs, "job"), g.ID, cause.Cause, cause.first.Key,
				strings.TrimSuffix(plain.Short(cause.first.Reason, maxReason), "."), cause.Remedy)
		}
	}
	for _, arm := range g.Arms {
		if arm.SecondTries > 0 {
			n.add("%s got a second try at %s, after the model had begun and the attempt was lost. That can favour "+
				"passes, so the worst and best cases, and verdicts, take them as unknown.",
				arm.Name, plain.Count(arm.SecondTries, "job"))
		}
	}
}

// laterTrouble describes a stage, such as a reset or a validation, that did not pass in a job with a result.
func (j *Job) laterTrouble() string {
	if j.Outcome == runs.NotMeasured || j.Ending == noEpisode {
		return ""
	}
	for _, stage := range j.last().Stages {
		if stage.Status.Stops() && !stage.IsEpisode() && !stage.IsChecker() {
			return j.shard.hideAccounts(stage.Describe())
		}
	}
	return ""
}

func baselineNotes(report, earlier Report, pairings []pairing) (n notes) {
	if report.Shards[0].Seal == earlier.Shards[0].Seal {
		n.add("The baseline is this very run.")
	}
	paired := map[*Job]bool{}
	for _, p := range pairings {
		for _, row := range p.group.Rows {
			if before, now := p.cellBefore(row), row.Cells[p.arm]; len(before) > 0 && len(now) > 0 {
				for _, job := range slices.Concat(before, now) {
					paired[job] = true
				}
			}
		}
	}
	n.onUnpaired("this run", report.Jobs, paired)
	n.onUnpaired("the baseline", earlier.Jobs, paired)
	for _, note := range earlier.Notes {
		n.add("In the baseline: %s", note)
	}
	return n
}

func (n *notes) onUnpaired(run string, jobs []*Job, paired map[*Job]bool) {
	if alone := slices.DeleteFunc(slices.Clone(jobs), func(job *Job) bool { return paired[job] }); len(alone) > 0 {
		n.add("The comparison with the baseline leaves out %s, such as %s, whose task or arm only %s has.",
			plain.Count(len(alone), "job"), alone[0].Key, run)
	}
}
