package report

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/internal/stats"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

type row = []string

var twoArms = []string{"vm", "oci"}

func mixed() plan.Run {
	return experiment(twoArms, row{"p", "p"}, row{"p", "f"}, row{"eep", "f"}, row{"f", "e"},
		row{"p", ""}, row{"f", "p"})
}

// share is the part of mixed that one of three shards runs.
func share(index int) plan.Run {
	run := mixed()
	run.Shard = plan.Shard{Index: index, Count: 3}
	for i := range run.Stages[0].Jobs {
		job := &run.Stages[0].Jobs[i]
		if job.Shard = i / 2 % 3; job.Shard != index {
			job.Attempts = nil
		}
	}
	return run
}

func wantText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestArms(t *testing.T) {
	report := mustReport(t, "", mixed())
	vm, oci := report.Arms[0], report.Arms[1]
	if vm.Tally != (Tally{Passed: 4, NotPassed: 2}) || vm.EarlierAttempts != 2 ||
		*vm.CostUSD != 2 || vm.Seconds != 16 ||
		vm.ScreenshotsConverted != 8 || vm.ClaimedNotPassed != 2 || *vm.ContractHash != "c0ffee" {
		t.Errorf("vm: %+v", vm)
	}
	if oci.Tally != (Tally{Passed: 2, NotPassed: 2, NotMeasured: 2}) || *oci.PassRate != 0.5 ||
		oci.WorstCase != 2.0/6 || oci.BestCase != 4.0/6 ||
		!reflect.DeepEqual(oci.Endings,
			map[episode.Ending]int{episode.DoneClaimed: 4, episode.EndpointError: 1, notStarted: 1}) {
		t.Errorf("oci: %+v", oci)
	}
	if c := report.Comparisons[0]; c.Arm != "oci" || c.Baseline != "vm" || c.Tasks != 4 ||
		*c.Difference.Difference != -0.25 || c.Verdict != stats.Inconclusive {
		t.Errorf("comparison: %+v", c)
	}
	wantText(t, report.Table(), mockWarning, "6 tasks × 2 arms × 1 repeat", "oci - vm: -25.0 points",
		"vm had 2 earlier attempts",
		"1 job of trial not measured (endpoint_error), such as t3-oci: episode (error)",
		"1 job of trial not measured (not_started), such as t4-oci: the job never started")
}

func TestUnknownCostAndMixedContractsAreNotHidden(t *testing.T) {
	run := mixed()
	odd := ended(plan.Passed, "done_claimed")
	odd.Outputs["cost_usd"], odd.Outputs["contract_hash"], odd.SpentUSD = jsontext.Value("null"),
		jsontext.Value(`"other"`), 1.25
	run.Stages[0].Jobs[0].Attempts[0].Stages[0] = odd
	report := mustReport(t, "", run)
	if vm := report.Arms[0]; vm.CostUSD != nil || vm.ChargedUSD != 3 || vm.ContractHash != nil {
		t.Errorf("vm: %+v", vm)
	}
	wantText(t, report.Table(), "at most $3.00", "vm ran under 2 different contracts")
}

func TestTroubleAfterTheVerdictIsNoted(t *testing.T) {
	run := experiment(twoArms, row{"p", "p"})
	attempt := &run.Stages[0].Jobs[1].Attempts[0]
	attempt.Status, attempt.Stages = plan.Error, append(attempt.Stages, always(stage("reset", "command", plan.Error)))
	report := mustReport(t, "", run)
	if report.Arms[1].Passed != 1 {
		t.Errorf("oci: %+v", report.Arms[1])
	}
	wantText(t, report.Table(), "In 1 job of trial", "t0-oci: reset (error)")
}

func TestVerdictsAreExplained(t *testing.T) {
	for want, rows := range map[string][]row{
		"different. vm passes more often than oci.":     slices.Repeat([]row{{"p", "f"}}, 8),
		"different. oci passes more often than vm.":     slices.Repeat([]row{{"f", "p"}}, 8),
		"equivalent. Any difference is under 5 points.": slices.Repeat([]row{{"p", "p"}}, 80),
		"inconclusive. The answer depends on jobs that": slices.Repeat([]row{{"p", "f"}, {"p", "e"}, {"e", "p"}},
			8),
		"inconclusive. The data fit both":                      {{"p", "p"}},
		"on both arms\n  inconclusive. There is nothing to co": {{"p", "e"}},
	} {
		wantText(t, mustReport(t, "", experiment(twoArms, rows...)).Table(), want)
	}
}

func TestShardsInAnyOrderGiveTheReportOfOneRun(t *testing.T) {
	encoded := func(report Report) string {
		report.Shards = nil
		data, _ := record.Encode(report)
		return string(data) + report.Table()
	}
	want := encoded(mustReport(t, "", mixed()))
	for _, order := range [][3]int{{0, 1, 2}, {2, 0, 1}, {1, 2, 0}} {
		if got := encoded(mustReport(t, "", share(order[0]), share(order[1]), share(order[2]))); got != want {
			t.Errorf("order %v: got\n%s\nwant\n%s", order, got, want)
		}
	}
}

func TestMissingShardsAreNamedAndNotMeasured(t *testing.T) {
	report := mustReport(t, "", share(1))
	if !slices.Equal(report.MissingShards, []int{0, 2}) || report.Arms[0].NotMeasured != 4 ||
		report.Arms[0].Endings[shardMissing] != 4 || report.Jobs[0].Reason != "shard 0 is missing" {
		t.Errorf("got %v, %+v, %+v", report.MissingShards, report.Arms[0], report.Jobs[0])
	}
	wantText(t, report.Table(), "missing shard 0/3, shard 2/3")
}

func TestFoldersThatAreNotOneRunAreRefused(t *testing.T) {
	for want, change := range map[string]func(*plan.Run){
		"both are shard 0/3":        func(run *plan.Run) { run.Shard.Index = 0 },
		"of different splits":       func(run *plan.Run) { run.Shard.Count = 2 },
		"different plans":           func(run *plan.Run) { run.Fingerprint = "g" },
		"(dry-run and mock-model)":  func(run *plan.Run) { run.Mode = plan.MockModel },
		"(dry-run and real)":        func(run *plan.Run) { run.Mode, run.Mock = plan.Real, false },
		"both ran the job t0-vm":    func(run *plan.Run) { run.Stages[0].Jobs[0].Attempts = attempts("p") },
		"shard 7 of 3, which no ru": func(run *plan.Run) { run.Shard.Index = 7 },
	} {
		other := share(1)
		change(&other)
		_, err := reportOn("", share(0), other)
		wantText(t, fmt.Sprint(err), want)
	}
	pointed, actual := share(0), share(1)
	pointed.Mode, actual.Mode, actual.Mock = plan.Real, plan.Real, false
	_, err := reportOn("", pointed, actual)
	wantText(t, fmt.Sprint(err), "(mock endpoint and real)")
}

func TestArmsOfOtherShapes(t *testing.T) {
	names := func(report Report) (text string) {
		for _, arm := range report.Arms {
			text += fmt.Sprintf("%s:%s=%d/%d ", arm.Group, arm.Name, arm.Passed, arm.Passed+arm.NotPassed+arm.NotMeasured)
		}
		for _, c := range report.Comparisons {
			text += fmt.Sprintf("%s-%s@%.3f ", c.Arm, c.Baseline, c.Confidence)
		}
		return text
	}
	renamed := experiment(twoArms, row{"p", "f"})
	for i := range renamed.Stages[0].Jobs {
		renamed.Stages[0].Jobs[i].Values[1].Key = "effort"
	}
	withChecks := experiment(twoArms, row{"p", "f"})
	withChecks.Stages = append(withChecks.Stages, plan.Result{ID: "checks", Jobs: []plan.Job{
		{Key: "a", Attempts: []plan.Attempt{{Status: plan.Passed, Stages: []plan.Result{command(plan.Passed)}}}},
	}})
	single, empty := mixed(), mixed()
	single.Stages, empty.Stages = []plan.Result{command(plan.Passed), done, yes}, []plan.Result{command(plan.Passed)}
	many := experiment(twoArms, slices.Repeat([]row{{"p", "f"}}, 9)...)
	for _, c := range []struct {
		run            plan.Run
		by, want, note string
	}{
		{experiment(row{"vm"}, row{"p"}, row{"f"}), "", "trial:vm=1/2 ", ""},
		{experiment(row{"a", "b", "c"}, row{"p", "f", "p"}), "",
			"trial:a=1/1 trial:b=0/1 trial:c=1/1 b-a@0.983 c-a@0.983 c-b@0.983 ", "98.33% interval"},
		{renamed, "", "trial:trial=1/2 ", "--by names a key"},
		{renamed, "effort", "trial:vm=1/1 trial:oci=0/1 oci-vm@0.950 ", ""},
		{withChecks, "arm", "trial:vm=1/1 trial:oci=0/1 checks:checks=1/1 oci-vm@0.950 ", "checks has no episodes"},
		{single, "", "episode:episode=1/1 ", ""},
		{empty, "", "", "no episode and no job"},
		{many, "task", "trial:t0=1/2 trial:t1=1/2 trial:t2=1/2 trial:t3=1/2 trial:t4=1/2 trial:t5=1/2 trial:t6=1/2 " +
			"trial:t7=1/2 trial:t8=1/2 ", "8 or fewer"},
	} {
		report := mustReport(t, c.by, c.run)
		if got := names(report); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
		wantText(t, report.Table(), c.note)
	}
}

func TestNamesStayText(t *testing.T) {
	run := experiment(row{"\x1b[2J<b>vm", "\u202eico"}, row{"p", "f"})
	run.Name = "</title><script>alert(1)</script>"
	out := t.TempDir()
	report, err := write(t.Context(), shardsOf(run), out, Options{Margin: 0.05})
	if err != nil {
		t.Fatal(err)
	}
	page, _ := os.ReadFile(filepath.Join(out, PageFile))
	if strings.ContainsAny(report.Table()+string(page), "\x1b\u202e") || strings.Contains(string(page), "<b>vm") ||
		strings.Contains(string(page), "<script>alert") {
		t.Errorf("a name became markup or an escape sequence:\n%q", report.Table())
	}
}

func TestOnlyMockRunsAreCalledMock(t *testing.T) {
	for _, mock := range []bool{true, false} {
		run, out := mixed(), t.TempDir()
		run.Mode, run.Mock = plan.Real, mock
		report, err := write(t.Context(), shardsOf(run), out, Options{Margin: 0.05})
		page, _ := os.ReadFile(filepath.Join(out, PageFile))
		if err != nil || report.Mock != mock || strings.Contains(report.Table(), "MOCK") != mock ||
			strings.Contains(string(page), "MOCK") != mock {
			t.Errorf("mock %v: %v\n%s", mock, err, report.Table())
		}
	}
}

func TestReportIsPrivateAndLabelled(t *testing.T) {
	out := filepath.Join(t.TempDir(), "new", "report")
	if _, err := write(t.Context(), shardsOf(mixed()), out, Options{Margin: 0.05}); err != nil {
		t.Fatal(err)
	}
	err := filepath.Walk(out, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		if err == nil && info.IsDir() {
			_, err = os.Stat(filepath.Join(path, record.NoTrainingFile))
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestAThirdKeyNarrowsNoInterval(t *testing.T) {
	rows := []row{{"p", "f"}, {"p", "f"}, {"p", "p"}}
	want := mustReport(t, "", experiment(twoArms, rows...))
	for _, c := range []struct {
		taskKey, flag string
		tasks         int
	}{{"task", "", 3}, {"problem", "", 3}, {"problem", "problem", 3}, {"task", "seed", 10}} {
		run := experiment(twoArms, rows...)
		var jobs []plan.Job
		for seed := range 10 {
			for _, job := range run.Stages[0].Jobs {
				job.Key += fmt.Sprint(".", seed)
				job.Values = []plan.Label{{Key: "seed", Name: fmt.Sprint(seed)},
					{Key: c.taskKey, Name: job.Values[0].Name}, job.Values[1]}
				jobs = append(jobs, job)
			}
		}
		run.Stages[0].Jobs = jobs
		got, err := build(shardsOf(run), Options{Task: c.flag, Margin: 0.05})
		if err != nil || got.Comparisons[0].Tasks != c.tasks || got.Arms[0].Passed != 30 {
			t.Fatalf("%+v: %v, %+v", c, err, got.Comparisons)
		}
		if c.tasks == 3 {
			if !reflect.DeepEqual(got.Comparisons, want.Comparisons) ||
				!reflect.DeepEqual(got.Arms[1].Rate, want.Arms[1].Rate) {
				t.Errorf("%+v: got %+v, want %+v", c, got.Comparisons, want.Comparisons)
			}
			wantText(t, got.Table(), "3 tasks × 10 variants × 2 arms", `the key "`+c.taskKey+`" names the tasks`)
		}
	}
}

func TestAPreflightInsideAJobIsPaidFor(t *testing.T) {
	run := experiment(twoArms, row{"p", "p"})
	preflight := stage("preflight", "preflight", plan.Passed, "cost_usd", "1")
	preflight.SpentUSD = 1
	run.Stages[0].Jobs[0].Attempts[0].Stages = []plan.Result{preflight, done, yes}
	if vm := mustReport(t, "", run).Arms[0]; *vm.CostUSD != 1.25 || vm.ChargedUSD != 1.25 {
		t.Errorf("vm: %+v", vm)
	}
}

func TestAnEpisodeThatACrashCutOffIsCounted(t *testing.T) {
	run := experiment(twoArms, row{"p", "p"})
	run.Stages[0].Jobs[0].Attempts[0] = plan.Attempt{Status: plan.Interrupted, Stages: []plan.Result{
		{ID: "episode", Uses: episodeStage, Status: plan.Error, CutOff: true, Dir: "episode", SpentUSD: 2},
	}}
	shards, name := shardsOf(run), "episode/"+episode.RecordFile
	shards[0].run.Dir = t.TempDir()
	if err := record.WriteJSON(filepath.Join(shards[0].run.Dir, name),
		episode.Record{Header: run.Header, Steps: 3, APISeconds: 7}); err != nil {
		t.Fatal(err)
	}
	report, err := build(shards, Options{Margin: 0.05})
	if err != nil {
		t.Fatal(err)
	}
	if vm := report.Arms[0]; vm.Steps != 3 || vm.APISeconds != 7 || vm.CostUSD != nil ||
		vm.ChargedUSD != 2 || vm.Endings[episode.Interrupted] != 1 {
		t.Errorf("vm: %+v", vm)
	}
}

func TestOnlyNoneAndAllAreShownAsSuch(t *testing.T) {
	for share, want := range map[float64]string{0: "0.0%", 0.0001: "0.1%", 0.5: "50.0%", 0.9999: "99.9%", 1: "100.0%"} {
		if got := percent(share); got != want {
			t.Errorf("%v: got %s", share, got)
		}
	}
}

func TestARunThatIsGoingHasAProvisionalReport(t *testing.T) {
	run := mixed()
	run.Status = runlog.Running
	run.Stages[0].Jobs[0].Attempts[0] = plan.Attempt{Status: runlog.Running, Stages: []plan.Result{
		stage("episode", episodeStage, runlog.Running), stage("checker", checkerStage, runlog.Waiting),
	}}
	report, err := Provisional([]*runs.Folder{{Run: run}}, Options{Margin: 0.05})
	if err != nil || report.Jobs[0].Ending != running || report.Arms[0].Passed != 3 {
		t.Errorf("%v: %+v", err, report)
	}
}
