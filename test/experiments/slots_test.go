package experiments

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

func (r *rig) runArgs(more ...string) []string {
	return append([]string{"run", "plan.yaml", "--out", "run", "--set", "slots=" + r.slotList(), "--set", "tasks=2"}, more...)
}

// await waits for a file of the workspace.
func (w *workspace) await(name string) {
	w.Helper()
	for began := time.Now(); time.Since(began) < 2*time.Minute; time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(w.dir, name)); err == nil {
			return
		}
	}
	w.Fatalf("%s never came", name)
}

// oldPlan is the rig's plan with only the keys that the first release had.
func oldPlan(stages string) string {
	return strings.NewReplacer(`protocol: "${{ params.protocol }}", `, "", "    attempts: ${{ params.attempts }}\n", "",
		"480x270", "{width: 480, height: 270}", "[reset-desktop]", "[rm, -rf, Desktop/final]").Replace(rigHead + stages)
}

const doesNothing = "turns: [{text: Done.}]"

func TestAModelThatDoesNothingCannotPassOnWhatWasLeft(t *testing.T) {
	r := newRig(t, doesNothing)
	r.addSlots(1, nil)
	r.write("plan.yaml", oldPlan(rigStages))
	for _, args := range [][]string{{"--only", "1"}, {"--resume"}} {
		if _, err := guest.New(r.slots[0]).Run(t.Context(), []string{"mkdir", "Desktop/final"}); err != nil {
			t.Fatal(err)
		}
		if output := r.cuaplan(0, r.runArgs(args...)...); !strings.Contains(output, "not passed: checker_hook said no") {
			t.Errorf("the job's line does not give the verdict:\n%s", output)
		}
	}
	if arm := r.report("run").Arms[0]; arm.Passed != 0 || arm.NotPassed != 2 {
		t.Errorf("got %+v", arm)
	}
}

// A guest runs a command to its end, whether or not anyone still waits for it.
func TestACommandPastItsTimeoutCannotReachTheNextJob(t *testing.T) {
	r := newRig(t, doesNothing)
	var running atomic.Bool
	var once sync.Once
	r.addSlots(1, func(_ http.ResponseWriter, request *http.Request) bool {
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		if running.Load() {
			t.Errorf("%s %s came while the command was still running", request.URL, body)
		} else if bytes.Contains(body, []byte("slow")) {
			once.Do(func() {
				running.Store(true)
				time.Sleep(3 * time.Second)
				running.Store(false)
			})
		}
		return false
	})
	r.write("plan.yaml", oldPlan(
		`      - {uses: command, id: set_up, timeout: 2s, with: {slot: "${{ slot.url }}", guest: [touch, slow]}}`+rigStages))
	r.cuaplan(0, r.runArgs("--set", "max_errors=9")...)
}

func TestAnActionThatWasGivenUpEndsBeforeTheReset(t *testing.T) {
	r := newRig(t, renames)
	var running atomic.Bool
	interrupted := make(chan struct{})
	r.addSlots(1, func(_ http.ResponseWriter, request *http.Request) bool {
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		if running.Load() {
			t.Errorf("%s came while the action was still running", body)
		} else if bytes.Contains(body, []byte("click(")) {
			running.Store(true)
			r.write("acting", "")
			<-interrupted
			time.Sleep(time.Second)
			running.Store(false)
		}
		return false
	})
	command := r.command("cuaplan", r.runArgs()...)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Process.Kill() })
	r.await("acting")
	_ = command.Process.Signal(os.Interrupt)
	close(interrupted)
	_ = command.Wait()
	r.await("run/trial/1/1/reset/stdout.txt")
}

func TestANewRunWaitsForTheCommandThatAnotherLeft(t *testing.T) {
	r := newRig(t, `faults: [{kind: hang, at: command, times: 1}]`)
	r.slots = []string{r.server.URL + "/desktops/1"}
	r.server.NewDesktop()
	r.write("hangs.yaml", `stages: [{uses: command, timeout: 2s, with: {slot: "`+r.slots[0]+`", guest: [ls]}}]`)
	r.cuaplan(1, "run", "hangs.yaml", "--out", "first")
	if r.run(false, "tasks=1"); r.told("may still be running a command") == 0 {
		t.Errorf("the run did not wait, and said %q", r.notices)
	}
}

const slowChecker = `
      - {uses: episode, with: {slot: "${{ slot.url }}", instruction: Rename drafts.}}
      - {uses: command, id: save, with: {run: [sh, -c, "touch waiting; until [ -e go ]; do sleep 0.05; done"]}}
      - {uses: checker-hook, with: {run: [echo, '{"passed": false}']}}
      - {uses: command, id: reset, always: true, with: {slot: "${{ slot.url }}", guest: [reset-desktop]}}
`

func TestTheFirstInterruptLetsAnEpisodeGetItsVerdictAndTheLockHolds(t *testing.T) {
	r := newRig(t, doesNothing)
	r.addSlots(1, nil)
	r.write("plan.yaml", oldPlan(slowChecker))
	command := r.command("cuaplan", r.runArgs()...)
	said, _ := command.StderrPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Process.Kill() })
	r.await("waiting")

	r.write("other.yaml", `stages: [{uses: command, with: {slot: "`+
		strings.Replace(r.slots[0], "127.0.0.1:", "localhost.:0", 1)+`", guest: [ls]}}]`)
	if output, _ := r.command("cuaplan", "run", "other.yaml").CombinedOutput(); !bytes.Contains(output, []byte("in use")) {
		t.Errorf("another spelling of the address passed the lock:\n%s", output)
	}

	_ = command.Process.Signal(os.Interrupt)
	for lines := bufio.NewScanner(said); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "Interrupted") {
			r.write("go", "")
		}
	}
	if _ = command.Wait(); command.ProcessState.ExitCode() != 130 {
		t.Errorf("%v, want exit status 130", command.ProcessState)
	}
	if arm := r.report("run").Arms[0]; arm.NotPassed != 1 || arm.NotMeasured != 1 {
		t.Errorf("want one verdict and one job that never started, got %+v", arm)
	}
}

func TestAReaderThatStopsReadingDoesNotStallTheRun(t *testing.T) {
	w := newWorkspace(t)
	w.write("plan.yaml", `stages: [{id: g, repeat: 3000, stages: [{uses: command, with: {run: [echo]}}]}]`)
	command := w.command("cuaplan", "run", "plan.yaml", "--dry-run", "--out", "run")
	pipe, _ := command.StdoutPipe()
	command.Stderr = command.Stdout
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Process.Kill() })
	w.await("run/SHA256SUMS")
	output, _ := io.ReadAll(pipe)
	if err := command.Wait(); err != nil || len(output) < 100_000 || !bytes.Contains(output, []byte("\nseal ")) {
		t.Errorf("%v; a reader that came back got %d bytes, or no summary", err, len(output))
	}
}

// machines are slots without an address: each job's set-up starts one, and its reset reads what the set-up gave.
const machines = `
      - {uses: command, id: set_up, with: {run: [sh, start.sh, "${{ slot.name }}", "${{ matrix.task }}"], outputs: {url: string}}}
      - {uses: episode, with: {slot: "${{ stages.set_up.url }}", instruction: Rename drafts.}}
      - {uses: checker-hook, with: {guest: [ls, Desktop], passes_when: '"drafts" in lines'}}
      - {uses: command, id: release, always: true, with: {run: [echo, "${{ slot.name }}", "${{ stages.set_up.url }}"]}}
`

// newMachines has the set-up fail where a shell condition on $1, the slot, and $2, the task, holds.
func newMachines(t *testing.T, count int, failsIf string) *rig {
	r := newRig(t, doesNothing)
	r.addSlots(count, nil)
	for i, url := range r.slots {
		r.write(fmt.Sprint("m", i), `{"url": "`+url+`"}`)
		r.slots[i] = fmt.Sprintf("{name: m%d}", i)
	}
	r.write("start.sh", `echo "$1" >> "tries-$1"; if `+failsIf+`; then echo no machine >&2; exit 1; fi; cat "$1"`)
	r.write("plan.yaml", rigHead+machines)
	return r
}

func TestATaskThatCannotBeSetUpCostsNoSlot(t *testing.T) {
	for _, slots := range []int{1, 3} {
		r := newMachines(t, slots, `[ "$2" = 1 ]`)
		group := r.run(false, "tasks=3", "repeat=4")
		if group.passed != 8 || group.attempts != 8+4*4 || group.Trouble != "" || r.told("set aside") > 0 {
			t.Errorf("%v\n%q", group, r.notices)
		}
		tried := group.Jobs[0].Attempts
		if slots > 1 && tried[0].Slot == tried[1].Slot {
			t.Errorf("the job was tried on %s twice running", tried[0].Slot)
		}
	}
}

func TestASlotWhoseSetUpsFailIsSetAsideUntilItIsWell(t *testing.T) {
	r := newMachines(t, 1, `[ "$2" -gt 1 ] && [ "$(wc -l < tries-m0)" -le 8 ]`)
	group := r.run(false, "tasks=6")
	if group.Status != plan.Passed || group.passed != 6 || r.told("set aside") != 1 || r.told("well again") != 1 {
		t.Errorf("%v\n%q", group, r.notices)
	}

	r = newMachines(t, 2, `[ "$1" = m0 ]`)
	r.speed = 20
	group = r.run(false, "tasks=20")
	lostTwice := func(job plan.Job) bool { return len(job.Attempts) > 2 }
	if group.passed != 20 || slices.ContainsFunc(group.Jobs, lostTwice) {
		t.Error(group)
	}
}

func TestAGroupWithNoWorkingSlotStopsAndBlamesTheFirstCause(t *testing.T) {
	r := newRig(t, doesNothing)
	var broken atomic.Bool
	r.addSlots(1, func(w http.ResponseWriter, request *http.Request) bool {
		if request.URL.Path == "/screenshot" || broken.Load() {
			broken.Store(true)
			w.WriteHeader(http.StatusBadGateway)
		}
		return broken.Load()
	})
	group := r.run(false)
	if group.Trouble != plan.SlotTrouble || group.attempts != 1 || !strings.Contains(group.Message, "\nin trial/1/1, episode error") {
		t.Error(group)
	}
}

const ungrouped = `
params: {slot: {type: string}}
stages:
  - uses: caller-identity
  - {uses: freeze, with: {environment: synthetic, sleep_after_execution: 0s, screen: {width: 480, height: 270}}}
  - uses: preflight
  - {uses: command, id: set_up, with: {slot: "${{ params.slot }}", guest: [touch, Desktop/set-up]}}
  - {uses: episode, with: {slot: "${{ params.slot }}", instruction: Rename drafts.}}
  - uses: checker-hook
    with: {guest: [ls, Desktop], passes_when: '"final" in lines || "set-up" not in lines'}
  - {uses: command, id: keep, always: true, with: {run: [sh, -c, "echo $0 >> kept", "${{ stages.episode.ending }}"]}}
  - {uses: command, id: reset, always: true, with: {slot: "${{ params.slot }}", guest: [reset-desktop]}}
`

func TestAnEpisodeOutsideTheGroupsCannotPassOnWhatWasLeft(t *testing.T) {
	r := newRig(t, doesNothing)
	var broken atomic.Bool
	r.addSlots(1, func(w http.ResponseWriter, _ *http.Request) bool {
		if !broken.CompareAndSwap(true, false) {
			return false
		}
		w.WriteHeader(http.StatusBadGateway)
		return true
	})
	r.write("plan.yaml", ungrouped)
	run := func(status int, out string, more ...string) string {
		output := r.cuaplan(status, append([]string{"run", "plan.yaml", "--set", "slot=" + r.slots[0], "--out", out}, more...)...)
		r.cuaplan(0, "verify", out)
		return output
	}
	if _, err := guest.New(r.slots[0]).Run(t.Context(), []string{"mkdir", "Desktop/final"}); err != nil {
		t.Fatal(err)
	}
	run(0, "run")
	if arm := r.report("run").Arms[0]; arm.NotPassed != 1 {
		t.Errorf("the reset did not come first, or came after the set-up: %+v", arm)
	}
	if kept, _ := os.ReadFile(filepath.Join(r.dir, "kept")); string(kept) != "done_claimed\n" {
		t.Errorf("the command that reads the episode wrote %q", kept)
	}
	if output := run(0, "run", "--resume"); !strings.Contains(output, "Nothing is left to do") {
		t.Error(output)
	}

	broken.Store(true)
	calls := len(r.server.Received(mock.AtEpisode))
	output := run(1, "unclean")
	if !strings.Contains(output, "since reset did not pass first") || len(r.server.Received(mock.AtEpisode)) > calls {
		t.Errorf("an episode ran after a reset that failed:\n%s", output)
	}
}
