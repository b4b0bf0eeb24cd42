package report

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/stats"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

func scored(id string, passed bool, score float64) plan.Result {
	return stage(id, checkerStage, plan.Passed, "passed", fmt.Sprint(passed), "score", fmt.Sprint(score))
}

func stagesOf(run plan.Run, job int) *[]plan.Result {
	return &run.Stages[0].Jobs[job].Attempts[0].Stages
}

func TestScoresStandBesideThePassRate(t *testing.T) {
	run := experiment(twoArms, slices.Repeat([]row{{"f", "f"}}, 4)...)
	for task := range 4 {
		*stagesOf(run, 2*task) = []plan.Result{done, scored("a", false, 0.9)}
		*stagesOf(run, 2*task+1) = []plan.Result{done, scored("a", true, 1), scored("b", false, 0.5)}
	}
	*stagesOf(run, 7) = []plan.Result{ended(plan.Failed, "action_rejected"), skipped}
	wantText(t, mustReport(t, "", run).Table(), "vm has a mean score of 0.900 (95% interval 0.",
		"oci has a mean score of 0.375", "In mean score the difference is -0.525")
}

func TestAFailedExpectOfTheFirstEpisodeIsTheCause(t *testing.T) {
	run := experiment(row{"vm"}, row{"p"})
	first, second := ended(plan.Failed, "max_steps"), done
	first.ID, first.Message = "first", "expected steps < 3"
	*stagesOf(run, 0) = []plan.Result{first, always(second), always(yes)}
	if job := mustReport(t, "", run).Jobs[0]; job.Why != (Why{causeExpect, "first"}) || job.Ending != "max_steps" {
		t.Errorf("got %+v", job)
	}
}

func TestEachCauseHasItsCountAndRemedy(t *testing.T) {
	for trouble, want := range map[runlog.Trouble]string{
		runlog.BudgetSpent:   "never started, because the group's max_cost_usd was spent. Raise max_cost_usd",
		runlog.TooManyErrors: "max_errors had ended in error. Mend those errors or raise max_errors, and `cuaplan run --resume` runs",
	} {
		run := experiment(twoArms, row{"p", ""}, row{"", ""})
		run.Stages[0].Trouble = trouble
		wantText(t, mustReport(t, "", run).Table(), "3 jobs of trial not measured", want)
	}

	stopped := share(1)
	for i := range stopped.Stages[0].Jobs {
		stopped.Stages[0].Jobs[i].Attempts = nil
	}
	stopped.Stages[0].Status = plan.Skipped
	stopped.Stages = slices.Insert(stopped.Stages, 0, plan.Result{
		ID: "preflight", Uses: "preflight", Status: plan.Error, Message: "HTTP 403",
	})
	table := mustReport(t, "", stopped).Table()
	wantText(t, table, "4 jobs of trial not measured (run_stopped), such as t1-vm: the job never started, because of preflight (error): HTTP 403",
		"8 jobs of trial not measured (shard_missing), such as t0-vm: shard 0 is missing. Give that shard's folder")
	if strings.Contains(table, "--rerun-unmeasured") {
		t.Errorf("no job here needs a rerun:\n%s", table)
	}
}

func TestFormat1TellsItsCausesApartByTheirMessages(t *testing.T) {
	run := experiment(twoArms, row{"e", "e"}, row{"e", "p"})
	run.SchemaVersion = 1
	for job, code := range []string{"429, ThrottlingException", "403, AccessDeniedException", "429, ThrottlingException"} {
		(*stagesOf(run, job))[0].Message = "endpoint_error: Bedrock answered HTTP " + code + " (no); try later"
	}
	cutShort := ended(plan.Failed, "model_stopped")
	cutShort.Message = "model_stopped: the model stopped (max_tokens) with no whole action"
	*stagesOf(run, 3) = []plan.Result{cutShort, skipped}
	wantText(t, mustReport(t, "", run).Table(), "2 jobs of trial not measured (ThrottlingException), such as t0-vm",
		"1 job of trial not measured (AccessDeniedException), such as t0-oci", "oci did not pass 1 job because of our limits")
}

func TestLimitsThatCannotDecideAreNotNamed(t *testing.T) {
	run := experiment(twoArms, slices.Repeat([]row{{"p", "f"}}, 20)...)
	*stagesOf(run, 1) = []plan.Result{ended(plan.Failed, "action_rejected"), skipped}
	if report := mustReport(t, "", run); report.Arms[1].Limited != 1 || report.Comparisons[0].LimitsCouldDecide {
		t.Errorf("got %+v", report.Comparisons)
	}
}

func TestALossAfterAnAnswerStaysUnknownThroughLaterLosses(t *testing.T) {
	run := experiment(twoArms, slices.Repeat([]row{{"f", "eep"}}, 10)...)
	for task := range 10 {
		(*stagesOf(run, 2*task+1))[0].Outputs["model_answered"] = jsontext.Value("true")
	}
	report := mustReport(t, "", run)
	if oci := report.Arms[1]; *oci.PassRate != 1 || oci.WorstCase != 0 || report.Comparisons[0].Verdict != stats.Inconclusive {
		t.Errorf("got %+v", report.Comparisons)
	}
}

func judgedBy(digests ...string) plan.Run {
	run := experiment(twoArms, row{"p", "p"}, row{"p", "p"})
	for job, digest := range digests {
		(*stagesOf(run, job))[1].Programs = map[string]string{"judge.py": digest, fmt.Sprint("task", job): fmt.Sprint(job)}
	}
	return run
}

func TestEachVersionOfACheckerHasItsJobs(t *testing.T) {
	report := mustReport(t, "", judgedBy("aa", "aa", "aa", "bb"))
	wantText(t, report.Table(), "changed during the run, in its file judge.py",
		"Version aa judged 3 jobs: t0-vm, t0-oci, t1-vm. Version bb judged 1 job: t1-oci.")
	if steady := mustReport(t, "", judgedBy("aa", "aa", "aa", "aa")); len(report.CheckerVersions) != 2 ||
		len(steady.CheckerVersions) != 0 {
		t.Errorf("got %v, and with no change %v", report.CheckerVersions, steady.CheckerVersions)
	}
}

func TestExcludedJobsAreNoPartOfTheirArm(t *testing.T) {
	run := experiment(twoArms, row{"p", "p"}, row{"f", "p"}, row{"p", "f"})
	run.Stages[0].Jobs = run.Stages[0].Jobs[1:]
	report, err := write(t.Context(), shardsOf(run), t.TempDir(), Options{Margin: 0.05})
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, report.Table(), "less 1 excluded job", "50.0% to 50.0%  2 of 2", "2 paired tasks")
}

func TestAMockRunIsNoBaselineOfARealOne(t *testing.T) {
	actual := mixed()
	actual.Mode, actual.Mock = plan.Real, false
	report := mustReport(t, "", actual)
	wantText(t, fmt.Sprint(report.compareWith(mustReport(t, "", mixed()))), "is a mock run")
}

func TestNoCellIsAFormula(t *testing.T) {
	names := map[string]string{
		"=1+1": "'=1+1", " +1": "' +1", "-x": "'-x", "@sum": "'@sum", "a;=1": "a;'=1", "＝1": "'＝1", "\t=1": `\t=1`,
		`a-b, "c"`: `a-b, "c"`,
	}
	for name, want := range names {
		table := mustReport(t, "", experiment(row{name}, row{"p"})).csv()
		lines, err := csv.NewReader(strings.NewReader(string(table))).ReadAll()
		if err != nil || lines[1][slices.Index(lines[0], "matrix.arm")] != want {
			t.Errorf("%q: %v\n%s", name, err, table)
		}
	}
}
