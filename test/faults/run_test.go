// Package faults runs the cuaplan command, with no mock flag, against a mock that misbehaves.
// The mock counts what it receives, so "exactly one attempt" is seen from the endpoint's side.
package faults

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
	"github.com/cuaplan/cuaplan/pkg/cli"
	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cuaplan": func() { os.Exit(cli.Main(stages.Builtin())) }})
}

const (
	// bearerToken is in the environment of every run, where the SDK would prefer it to the credentials.
	bearerToken = "made-up-bearer-token"

	sixStages = `
name: faults
params:
  slot: {type: string}
stages:
  - uses: caller-identity
    timeout: %[1]s
  - uses: freeze
    with: {environment: synthetic, max_steps: 6, sleep_after_execution: 0s, screen: {width: 480, height: 270}}
  - uses: preflight
    timeout: %[2]s
  - uses: episode
    timeout: %[3]s
    with:
      slot: ${{ params.slot }}
      instruction: Rename the folder "drafts" on the desktop to "final".
  - uses: checker-hook
    timeout: %[4]s
    with:
      guest: [ls, Desktop]
      passes_when: '"final" in lines'
    expect: outputs.passed
  - uses: bundle-validate
    always: true
`
)

// setup is what a test changes of a run that would otherwise pass.
type setup struct {
	scenario      string
	impatient     string // the stage that gets a short timeout
	slot          string
	noCredentials bool
}

// run is a run that has ended.
type run struct {
	*testing.T
	plan.Run
	server *mocktest.Server
	dir    string
	status int
	output string
}

func command(t *testing.T, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "cuaplan", args...)
	cmd.Env = append([]string{
		"HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(), "GORACE=atexit_sleep_ms=0",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_BEARER_TOKEN_BEDROCK=" + bearerToken,
	}, env...)
	return cmd
}

func cuaplan(t *testing.T, env []string, args ...string) (status int, output string) {
	t.Helper()
	cmd := command(t, env, args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), string(out)
}

func sixStagePlan(t *testing.T, impatient string) string {
	var timeouts []any
	for _, stage := range []string{"caller_identity", "preflight", "episode", "checker_hook"} {
		timeouts = append(timeouts, map[bool]string{true: "2s", false: "2m"}[stage == impatient])
	}
	return savePlan(t, fmt.Sprintf(sixStages, timeouts...))
}

func savePlan(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "plan.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// start runs the six stages, and checks what must hold of every run however it ends.
func start(t *testing.T, s setup) run {
	t.Parallel()
	r := run{T: t, server: mocktest.Start(t, s.scenario), dir: filepath.Join(t.TempDir(), "run")}
	env := r.server.Exports()
	if s.noCredentials {
		env = []string{"AWS_ENDPOINT_URL=" + r.server.URL}
	}
	r.status, r.output = cuaplan(t, env, "run", sixStagePlan(t, s.impatient), "--set", "slot="+cmp.Or(s.slot, r.server.URL), "--out", r.dir)
	t.Log(r.output)
	var err error
	if r.Run, err = plan.Verify(r.dir); err != nil {
		t.Fatal(err)
	}
	r.wantNoLeak()
	if want := map[bool]int{true: 0, false: 1}[r.Status == plan.Passed]; r.status != want {
		t.Errorf("the run %s with exit status %d", r.Status, r.status)
	}
	if len(r.server.Received(mock.AtPreflight)) > 0 && !r.Mock {
		t.Error("run.json does not say that the model was the mock")
	}
	if status, output := cuaplan(t, nil, "verify", r.dir); status != 0 {
		t.Errorf("the record does not verify: %s", output)
	}
	return r
}

var leak = regexp.MustCompile(`arn:aws|mock-evaluator|someone@example|` + bearerToken + `|CUAPLANMOCK|goroutine \d+`)

func (r run) wantNoLeak() {
	for _, request := range r.server.Received(mock.AtSTS, mock.AtPreflight, mock.AtEpisode) {
		if !strings.HasPrefix(request.Authorization, "AWS4-HMAC-SHA256 ") {
			r.Errorf("a request was authorized with %q", request.Authorization)
		}
	}
	if found := leak.FindString(r.output); found != "" {
		r.Errorf("the output holds %q", found)
	}
	err := filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if found := leak.Find(data); found != nil {
			r.Errorf("%s holds %q", path, found)
		}
		return err
	})
	if err != nil {
		r.Fatal(err)
	}
}

// wantStop requires that the plan stopped at a stage, and that the user was told once, in words that match says.
func (r run) wantStop(id string, status plan.Status, says string) {
	r.Helper()
	for _, stage := range r.Stages {
		if !stage.Status.Stops() {
			continue
		}
		words := regexp.MustCompile(says)
		if stage.ID != id || stage.Status != status || !words.MatchString(stage.Message) || len(words.FindAllString(r.output, -1)) != 1 {
			r.Errorf("want %s %s, and %q said once; got %s %s: %s", id, status, says, stage.ID, stage.Status, stage.Message)
		}
		return
	}
	r.Errorf("want %s %s, but no stage stopped the plan", id, status)
}

func (r run) wantRequests(at mock.Place, want int) {
	r.Helper()
	if got := len(r.server.Received(at)); got != want {
		r.Errorf("%d requests at %s, want %d", got, at, want)
	}
}

func (r run) wantEnding(want episode.Ending) episode.Record {
	r.Helper()
	record, err := episode.Read(filepath.Join(r.dir, "episode"))
	if err != nil || record.Ending != want {
		r.Errorf("the ending is %q (%v), want %s", record.Ending, err, want)
	}
	// Each guest fault here leaves an allowed action unfinished, or no screenshot at all. Any other ending has a sound bundle.
	if last := r.Stages[len(r.Stages)-1]; (last.Status == plan.Passed) == (want == episode.BackendError) {
		r.Errorf("%s is %s: %s", last.ID, last.Status, last.Message)
	}
	return record
}
