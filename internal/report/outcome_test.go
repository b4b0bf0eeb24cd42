package report

import (
	"testing"

	"github.com/cuaplan/cuaplan/pkg/plan"
)

func TestOutcomes(t *testing.T) {
	type stages = []plan.Result
	control := stage("control", checkerStage, plan.Passed, "passed", "false", "control", "true")
	solved := stage("control", checkerStage, plan.Error, "passed", "true", "control", "true")
	notPlayed := stage("episode", episodeStage, plan.Skipped)
	crashed := plan.Result{ID: "episode", Uses: episodeStage, Status: plan.Error, CutOff: true}
	cutOff := plan.Result{ID: "second", Uses: checkerStage, Status: plan.Skipped, CutOff: true}
	unmet := plan.Result{ID: "second", Uses: checkerStage, Status: plan.Skipped, Unmet: true}
	for name, c := range map[string]struct {
		stages stages
		want   Outcome
	}{
		"yes":                              {stages{done, yes}, Passed},
		"no":                               {stages{done, no}, NotPassed},
		"yes at the step limit":            {stages{ended(plan.Passed, "max_steps"), yes}, Passed},
		"no, behind an expect":             {stages{done, checker(plan.Failed, false), skipped}, NotPassed},
		"rejected action":                  {stages{ended(plan.Failed, "action_rejected"), skipped}, NotPassed},
		"episode fails its own expect":     {stages{ended(plan.Failed, "max_steps"), skipped}, NotPassed},
		"refusal, whatever is checked":     {stages{ended(plan.Failed, "model_stopped"), always(yes)}, NotPassed},
		"outage, whatever is checked":      {stages{ended(plan.Error, "endpoint_error"), always(no)}, NotMeasured},
		"backend error":                    {stages{ended(plan.Error, "backend_error"), skipped}, NotMeasured},
		"request too large":                {stages{ended(plan.Error, "request_too_large"), skipped}, NotMeasured},
		"out of budget":                    {stages{ended(plan.Error, "budget_exceeded"), skipped}, NotMeasured},
		"interrupted":                      {stages{ended(plan.Error, "interrupted"), skipped}, NotMeasured},
		"killed":                           {stages{crashed}, NotMeasured},
		"killed before the checker":        {stages{done}, NotMeasured},
		"set-up failed":                    {stages{command(plan.Failed), notPlayed, skipped}, NotMeasured},
		"set-up broke, the rest always":    {stages{command(plan.Error), always(done), always(no)}, NotMeasured},
		"checker crashed":                  {stages{done, checker(plan.Error, false)}, NotMeasured},
		"checker left out":                 {stages{done, checker(plan.NotRun, false)}, NotMeasured},
		"checker skipped":                  {stages{done, skipped}, NotMeasured},
		"checker's inputs never fetched":   {stages{done, command(plan.Error), always(no)}, NotMeasured},
		"control, then yes":                {stages{control, done, yes}, Passed},
		"control alone":                    {stages{control, done}, NotMeasured},
		"control finds the task solved":    {stages{solved, notPlayed, skipped}, NotMeasured},
		"control after the reset":          {stages{done, yes, always(command(plan.Passed)), always(control)}, Passed},
		"reset failed after a yes":         {stages{done, yes, always(command(plan.Error))}, Passed},
		"reset failed after a no":          {stages{done, no, always(command(plan.Error))}, NotPassed},
		"killed in the reset after a yes":  {stages{done, yes, {ID: "reset", Uses: "command", Always: true, Status: plan.Error, CutOff: true}}, Passed},
		"two say yes":                      {stages{done, yes, yes}, Passed},
		"one of two says no":               {stages{done, yes, no}, NotPassed},
		"yes, then a crash":                {stages{done, yes, checker(plan.Error, false)}, NotMeasured},
		"no, then a crash":                 {stages{done, no, checker(plan.Error, false)}, NotPassed},
		"yes, then stopped before second":  {stages{done, yes, command(plan.Failed), skipped}, NotMeasured},
		"yes, then interrupted":            {stages{done, yes, cutOff}, NotMeasured},
		"yes, then one without its inputs": {stages{done, yes, always(unmet)}, NotMeasured},
		"an if picks one checker of two":   {stages{done, skipped, yes}, Passed},
		"second episode unchecked":         {stages{done, yes, done}, NotMeasured},
	} {
		attempt := plan.Attempt{Status: plan.Failed, Stages: c.stages}
		got, reason := judge(attempt)
		if got != c.want || (reason == "") != (got == Passed) || Measured(attempt) != (c.want != NotMeasured) {
			t.Errorf("%s: got %s (%q), want %s", name, got, reason, c.want)
		}
	}
}

func TestOutcomesWithoutEpisodes(t *testing.T) {
	for _, c := range []struct {
		job, stage plan.Status
		want       Outcome
	}{
		{plan.Passed, plan.Passed, Passed},
		{plan.Failed, plan.Failed, NotPassed},
		{plan.Passed, plan.NotRun, NotMeasured},
		{plan.Error, plan.Error, NotMeasured},
		{plan.Interrupted, plan.Passed, NotMeasured},
	} {
		if got, _ := judge(plan.Attempt{Status: c.job, Stages: []plan.Result{command(c.stage)}}); got != c.want {
			t.Errorf("a job %s with a stage %s: got %s, want %s", c.job, c.stage, got, c.want)
		}
	}
}
