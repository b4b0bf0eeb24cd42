package faults

import (
	"bufio"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

func fixture(t *testing.T, name string) setup {
	data, err := os.ReadFile("../../fixtures/scenarios/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return setup{scenario: string(data)}
}

func TestShowGivesTheBytesThatTheEndpointReceived(t *testing.T) {
	r := start(t, setup{})
	r.wantEnding(episode.DoneClaimed)
	r.wantRequests(mock.AtSTS, 1)
	r.wantRequests(mock.AtPreflight, 6)
	r.wantRequests(mock.AtEpisode, 5)
	for i, request := range r.server.Received(mock.AtEpisode) {
		shown, err := command(t, nil, "show", filepath.Join(r.dir, "episode"), "--request", strconv.Itoa(i+1)).Output()
		if err != nil || string(shown) != string(request.Body) {
			t.Errorf("request %d is shown as %d bytes (%v), and was received as %d", i+1, len(shown), err, len(request.Body))
		}
	}
}

func TestSeveralActionsOfATurnRunInOrder(t *testing.T) {
	r := start(t, fixture(t, "context-menu.yaml"))
	if record := r.wantEnding(episode.DoneClaimed); r.status != 0 || record.Steps != 4 || record.Actions != 4 {
		t.Errorf("exit status %d after %d steps and %d actions", r.status, record.Steps, record.Actions)
	}
}

func TestAWrongClickFailsTheChecker(t *testing.T) {
	r := start(t, fixture(t, "wrong-click.yaml"))
	r.wantEnding(episode.DoneClaimed)
	r.wantStop("checker_hook", plan.Failed, `the checker says no`)
}

func TestAModelThatNeverStopsMeetsMaxSteps(t *testing.T) {
	r := start(t, setup{scenario: "turns: [{actions: [{action: wait, duration: 1}], repeat: 99}]"})
	r.wantEnding(episode.MaxSteps)
	r.wantRequests(mock.AtEpisode, 6)
	r.wantRequests(mock.AtCommand, 1)
}

func TestAbsentUsageStaysNull(t *testing.T) {
	r := start(t, setup{scenario: "turns: [{actions: [{action: screenshot}]}, {text: Done., without: [usage]}]"})
	record := r.wantEnding(episode.DoneClaimed)
	if record.Usage.InputTokens != nil || record.Usage.OutputTokens != nil || record.CostUSD != nil || record.ChargedUSD == 0 {
		t.Errorf("the bill is %+v", record.Bill)
	}
}

// examplePlan is plans/rename-folder.yaml without its 12 seconds of pauses.
func examplePlan(t *testing.T) string {
	data, err := os.ReadFile("../../plans/rename-folder.yaml")
	if err != nil {
		t.Fatal(err)
	}
	const setting = "      environment: synthetic\n"
	return savePlan(t, strings.Replace(string(data), setting, setting+"      sleep_after_execution: 0s\n", 1))
}

// The run is given nothing but what `cuaplan mock` printed.
func TestTheExamplePlanAgainstTheMockCommand(t *testing.T) {
	t.Parallel()
	server := command(t, nil, "mock")
	stdout, _ := server.StdoutPipe()
	stderr, _ := server.StderrPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	url, _ := bufio.NewReader(stdout).ReadString('\n')
	var env []string
	for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.Contains(lines.Text(), "cuaplan run"); {
		if setting, ok := strings.CutPrefix(lines.Text(), "  export "); ok {
			env = append(env, setting)
		}
	}
	if !regexp.MustCompile(`^http://127\.0\.0\.1:\d+\n$`).MatchString(url) || len(env) != 3 {
		t.Fatalf("the mock printed %q and %q", url, env)
	}
	dir := filepath.Join(t.TempDir(), "run")
	for _, args := range [][]string{
		{"run", examplePlan(t), "--set", "slot=" + strings.TrimSpace(url), "--out", dir},
		{"verify", dir},
	} {
		if status, output := cuaplan(t, env, args...); status != 0 {
			t.Errorf("%s exits with status %d: %s", args[0], status, output)
		}
	}
	if run, err := plan.Verify(dir); err != nil || !run.Mock || run.Mode != plan.Real {
		t.Errorf("run.json does not say that a run with no mock flag met the mock: %+v, %v", run.Header, err)
	}
	if err := server.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := server.Wait(); err != nil {
		t.Errorf("after Ctrl-C the mock ends with %v", err)
	}
}
