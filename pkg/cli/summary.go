package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// printEnd prints how a run ended, in the format that was asked for.
func (d *display) printEnd(outcome plan.Outcome, planPath string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.endFollowing()
	d.noteDropped()
	if outcome.Unchanged {
		d.print(d.results, "Nothing is left to do, and the folder is unchanged.")
	}
	d.print(d.results, "")
	for _, line := range d.summary(outcome) {
		d.print(d.results, "%-8s %s", line[0], line[1])
	}
	// The run is sealed by now, so only the process waits for a reader.
	if !d.out.flush(d.abandon) {
		return nil
	}
	switch d.format {
	case formatJSON:
		return printJSON(d.stdout, struct {
			plan.Run
			Dir      string        `json:"dir"`
			Seal     string        `json:"seal"`
			Forecast plan.Forecast `json:"forecast"`
		}{outcome.Run, outcome.Dir, outcome.Seal, d.plan.Forecast})
	case formatGitHub:
		printGitHub(d.stdout, d.ciResults(outcome.Run, planPath))
	case formatJUnit:
		return printJUnit(d.stdout, outcome.Name+mockMark(outcome.Run), d.ciResults(outcome.Run, ""))
	}
	return nil
}

func mockMark(run plan.Run) string {
	if run.Mock {
		return " (MOCK: not a result of Claude)"
	}
	return ""
}

func (d *display) summary(outcome plan.Outcome) (lines [][2]string) {
	add := func(label, format string, args ...any) {
		lines = append(lines, [2]string{label, fmt.Sprintf(format, args...)})
	}
	add("outcome", "%s%s", outcome.Status, mockMark(outcome.Run))
	lines = append(lines, mockLines(outcome.Run)...)
	for _, text := range leftOut(outcome.Run) {
		add("not_run", "%s", text)
	}
	for _, lack := range d.plan.Lacks {
		add("missing", "%s:%d: %s", lack.File, lack.Line, lack.Message)
	}
	if forecast := d.plan.Forecast; outcome.Mock && forecast.Calls > 0 {
		add("cost", "none; the mock's usage would be an estimated $%.2f, and a real run can take at most %s and $%.2f",
			outcome.SpentUSD, plain.Count(forecast.Calls, "call"), forecast.USD)
	} else if forecast.Calls > 0 {
		add("cost", "an estimated $%.2f", outcome.SpentUSD)
	}
	if hasDetail(outcome.Run) {
		add("detail", "kept out of this log, as it may hold a secret: grep '\"detail\"' %s",
			shellWord(filepath.Join(outcome.Dir, "run.json")))
	}
	add("folder", "%s", outcome.Dir)
	if outcome.Seal != "" {
		add("seal", "%s", outcome.Seal)
		for _, next := range d.nextSteps(outcome) {
			add("next", "%s", next)
		}
	}
	return lines
}

// leftOut counts, stage by stage, what a dry run did not run, with the first case of each.
func leftOut(run plan.Run) []string {
	var firsts []plan.Result
	counts := map[string]int{}
	for result := range run.Results() {
		if result.Status == plan.NotRun {
			if counts[result.ID]++; counts[result.ID] == 1 {
				firsts = append(firsts, result)
			}
		}
	}
	texts := make([]string, len(firsts))
	for i, first := range firsts {
		texts[i] = fmt.Sprintf("%s, %s: %s", first.ID, plain.Count(counts[first.ID], "time"), first.Message)
	}
	return texts
}

func (d *display) nextSteps(run plan.Outcome) (steps []string) {
	dir, episode, grouped := shellWord(run.Dir), "", false
	var unstarted, unmeasured int
	for result := range run.Results() {
		if result.Uses == builtin.EpisodeStage && len(result.Outputs) > 0 {
			episode = cmp.Or(episode, result.Dir)
		}
		for _, job := range result.Jobs {
			grouped = true
			n := len(job.Attempts)
			if waits := n == 0 || job.Attempts[n-1].Requeued != ""; waits && job.Shard == run.Shard.Index {
				unstarted++
			} else if n > 0 && !runs.Measured(job.Attempts[n-1]) && run.Status != plan.Passed {
				unmeasured++
			}
		}
	}
	switch {
	case run.Blocked && unmeasured+unstarted > 0:
		steps = append(steps,
			"a resumed run would not get past the stage that stopped this one: fix the cause and start a new run")
	case unmeasured > 0:
		steps = append(steps, fmt.Sprintf("%s not measured, %d not started: "+
			"repeat this command with --resume --rerun-unmeasured --out %s",
			plain.Count(unmeasured, "job"), unstarted, dir))
	case unstarted > 0 && d.options.Only != "":
		steps = append(steps, fmt.Sprintf("%s not started: "+
			"repeat this command without --only, and with --resume --out %s", plain.Count(unstarted, "job"), dir))
	case unstarted > 0:
		steps = append(steps, fmt.Sprintf("%s not started: repeat this command with --resume --out %s",
			plain.Count(unstarted, "job"), dir))
	}
	if episode != "" && !grouped {
		steps = append(steps, "cuaplan show "+shellWord(filepath.Join(run.Dir, episode)))
	}
	if episode != "" {
		steps = append(steps, fmt.Sprintf("cuaplan report %s --out %s",
			dir, shellWord(filepath.Clean(run.Dir)+"-report")))
	}
	return append(steps, "cuaplan verify "+dir)
}

var needsNoQuotes = regexp.MustCompile(`^[\pL\pN_./+:-]+$`)

func shellWord(text string) string {
	if needsNoQuotes.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
