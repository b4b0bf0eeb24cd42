package runs

import (
	"testing"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs/runstest"
)

const episodeStage, checkerStage = builtin.EpisodeStage, builtin.CheckerStage

var (
	stage, command, always = runstest.Stage, runstest.Command, runstest.Always
	ended, checker         = runstest.Ended, runstest.Checker
	done, yes, no, skipped = runstest.Done, runstest.Yes, runstest.No, runstest.Skipped
)

func judge(t *testing.T, recorded runlog.Attempt) (Outcome, string) {
	attempt, err := ReadAttempt(recorded)
	if err != nil {
		t.Fatal(err)
	}
	return attempt.Outcome, attempt.Reason
}

func TestOutcomes(t *testing.T) {
	type stages = []runlog.Result
	control := stage("control", checkerStage, runlog.Passed, "passed", "false", "control", "true")
	solved := stage("control", checkerStage, runlog.Error, "passed", "true", "control", "true")
	notPlayed := stage("episode", episodeStage, runlog.Skipped)
	crashed := runlog.Result{ID: "episode", Uses: episodeStage, Status: runlog.Error, CutOff: true}
	cutOff := runlog.Result{ID: "second", Uses: checkerStage, Status: runlog.Skipped, CutOff: true}
	unmet := runlog.Result{ID: "second", Uses: checkerStage, Status: runlog.Skipped, Unmet: true}
	for name, c := range map[string]struct {
		stages stages
		want   Outcome
	}{
		"yes":                            {stages{done, yes}, Passed},
		"no":                             {stages{done, no}, NotPassed},
		"yes at the step limit":          {stages{ended(runlog.Passed, "max_steps"), yes}, Passed},
		"no, behind an expect":           {stages{done, checker(runlog.Failed, false), skipped}, NotPassed},
		"rejected action":                {stages{ended(runlog.Failed, "action_rejected"), skipped}, NotPassed},
		"episode fails its own expect":   {stages{ended(runlog.Failed, "max_steps"), skipped}, NotPassed},
		"refusal, whatever is checked":   {stages{ended(runlog.Failed, "model_stopped"), always(yes)}, NotPassed},
		"outage, whatever is checked":    {stages{ended(runlog.Error, "endpoint_error"), always(no)}, NotMeasured},
		"backend error":                  {stages{ended(runlog.Error, "backend_error"), skipped}, NotMeasured},
		"request too large":              {stages{ended(runlog.Error, "request_too_large"), skipped}, NotMeasured},
		"out of budget":                  {stages{ended(runlog.Error, "budget_exceeded"), skipped}, NotMeasured},
		"interrupted":                    {stages{ended(runlog.Error, "interrupted"), skipped}, NotMeasured},
		"killed":                         {stages{crashed}, NotMeasured},
		"killed before the checker":      {stages{done}, NotMeasured},
		"set-up failed":                  {stages{command(runlog.Failed), notPlayed, skipped}, NotMeasured},
		"set-up broke, the rest always":  {stages{command(runlog.Error), always(done), always(no)}, NotMeasured},
		"checker crashed":                {stages{done, checker(runlog.Error, false)}, NotMeasured},
		"checker left out":               {stages{done, checker(runlog.NotRun, false)}, NotMeasured},
		"checker skipped":                {stages{done, skipped}, NotMeasured},
		"checker's inputs never fetched": {stages{done, command(runlog.Error), always(no)}, NotMeasured},
		"control, then yes":              {stages{control, done, yes}, Passed},
		"control alone":                  {stages{control, done}, NotMeasured},
		"control finds the task solved":  {stages{solved, notPlayed, skipped}, NotMeasured},
		"control after the reset": {stages{done, yes, always(command(runlog.Passed)), always(control)},
			Passed},
		"reset failed after a yes": {stages{done, yes, always(command(runlog.Error))}, Passed},
		"reset failed after a no":  {stages{done, no, always(command(runlog.Error))}, NotPassed},
		"killed in the reset after a yes": {stages{done, yes,
			{ID: "reset", Uses: "command", Always: true, Status: runlog.Error, CutOff: true}}, Passed},
		"two say yes":                      {stages{done, yes, yes}, Passed},
		"one of two says no":               {stages{done, yes, no}, NotPassed},
		"yes, then a crash":                {stages{done, yes, checker(runlog.Error, false)}, NotMeasured},
		"no, then a crash":                 {stages{done, no, checker(runlog.Error, false)}, NotPassed},
		"yes, then stopped before second":  {stages{done, yes, command(runlog.Failed), skipped}, NotMeasured},
		"yes, then interrupted":            {stages{done, yes, cutOff}, NotMeasured},
		"yes, then one without its inputs": {stages{done, yes, always(unmet)}, NotMeasured},
		"an if picks one checker of two":   {stages{done, skipped, yes}, Passed},
		"second episode unchecked":         {stages{done, yes, done}, NotMeasured},
	} {
		attempt := runlog.Attempt{Status: runlog.Failed, Stages: c.stages}
		got, reason := judge(t, attempt)
		if got != c.want || (reason == "") != (got == Passed) || Measured(attempt) != (c.want != NotMeasured) {
			t.Errorf("%s: got %s (%q), want %s", name, got, reason, c.want)
		}
	}
}

func TestOutcomesWithoutEpisodes(t *testing.T) {
	for _, c := range []struct {
		job, stage runlog.Status
		want       Outcome
	}{
		{runlog.Passed, runlog.Passed, Passed},
		{runlog.Failed, runlog.Failed, NotPassed},
		{runlog.Passed, runlog.NotRun, NotMeasured},
		{runlog.Error, runlog.Error, NotMeasured},
		{runlog.Interrupted, runlog.Passed, NotMeasured},
	} {
		if got, _ := judge(t, runlog.Attempt{Status: c.job, Stages: []runlog.Result{command(c.stage)}}); got != c.want {
			t.Errorf("a job %s with a stage %s: got %s, want %s", c.job, c.stage, got, c.want)
		}
	}
}

func TestAnOutputOfTheWrongKindIsAnErrorAndNoResult(t *testing.T) {
	garbled := stage("checker", checkerStage, runlog.Passed, "passed", `"yes"`)
	recorded := runlog.Attempt{Status: runlog.Passed, Stages: []runlog.Result{done, garbled}}
	if _, err := ReadAttempt(recorded); err == nil || Measured(recorded) {
		t.Errorf("got the error %v; measured: %t", err, Measured(recorded))
	}
}
