package experiments

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/record"
)

const extendedPlan = `
params:
  slots: {type: list}
  tasks: {type: int}
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, protocol: extended, sleep_after_execution: 0s, screen: 480x270, max_images: 6}
  - uses: preflight
  - id: trial
    matrix: {task: "${{ 1..params.tasks }}"}
    slots: ${{ params.slots }}
    needs_reset: false
    stages:
      - {uses: episode, with: {slot: "${{ slot.url }}", instruction: "Task ${{ matrix.task }}"}}
      - {uses: checker-hook, with: {guest: [ls, Desktop], passes_when: '"drafts" in lines'}}
`

// Each episode waits once to send a call again, has a call rejected, and begins a second conversation.
const eventfulScenario = `
faults: [{at: episode, call: 2, kind: internal_error, sends: 1}]
turns:
  - {actions: [{action: left_click, coordinate: [9000, 5]}]}
  - {actions: [{action: mouse_move, coordinate: [5, 5]}], repeat: 7}
`

// newExtendedWitness counts each send by its episode, step and number, since a resend has the same bytes.
func newExtendedWitness(t *testing.T) *witness {
	path := filepath.Join(t.TempDir(), "scenario.yaml")
	if err := os.WriteFile(path, []byte(eventfulScenario), 0o600); err != nil {
		t.Fatal(err)
	}
	scenario, err := mock.LoadScenario(path)
	if err != nil {
		t.Fatal(err)
	}
	bySend := func(call mock.Received) string { return record.Digest(call.Body) + " " + fmt.Sprint(call.Labels) }
	w, server := startWitness(t, scenario, extendedPlan, bySend)
	for range 4 {
		desktop, _ := server.NewDesktop()
		w.slots = append(w.slots, desktop)
	}
	return w
}

// everySendIsOnRecord requires that the journals hold each request that arrived, and at least as many sends.
func (w *witness) everySendIsOnRecord() {
	var journals []byte
	for _, pattern := range []string{"disk/run/preflight*", "disk/run/trial/*/*/episode"} {
		paths, _ := filepath.Glob(filepath.Join(w.dir, pattern, "journal.jsonl"))
		for _, path := range paths {
			data, _ := os.ReadFile(path)
			journals = append(journals, data...)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for send := range w.calls {
		if digest, _, _ := strings.Cut(send, " "); !bytes.Contains(journals, []byte(digest)) {
			w.Errorf("no journal holds %s", send)
		}
	}
	resends := bytes.Count(journals, []byte(`{"resend":`))
	if recorded := bytes.Count(journals, []byte(`{"call":`)) + resends; recorded < len(w.calls) {
		w.Errorf("%d sends arrived, and %d are on record", len(w.calls), recorded)
	}
	if resends == 0 || !bytes.Contains(journals, []byte(`"new_conversation":true`)) {
		w.Error("no call was sent again, or no conversation was begun")
	}
}

// finish resumes until every job is measured, and checks the whole record.
func (w *witness) finish(tasks int, files map[string][]byte) {
	_ = w.command("cuaplan", w.runArgs(tasks, "--resume")...).Run() // it passes only if no job was cut off
	w.cuaplan(0, "verify", "disk/run")
	w.cuaplan(0, w.runArgs(tasks, "--resume", "--rerun-unmeasured")...)
	w.nothingWasLost(files)
	w.nothingHappenedTwice()
	w.everySendIsOnRecord()
	w.cuaplan(0, "verify", "disk/run")
	if arm := w.report("disk/run").Arms[0]; arm.Passed != tasks {
		w.Errorf("after --rerun-unmeasured: %+v", arm)
	}
}

func TestExtendedKilledAtTwentyPointsAndResumed(t *testing.T) {
	const runs, kills, tasks = 2, 10, 64
	for seed := range uint64(runs) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w, random, files := newExtendedWitness(t), rand.New(rand.NewPCG(seed, 2)), map[string][]byte{}
			if err := os.MkdirAll(filepath.Join(w.dir, "disk/run"), 0o700); err != nil {
				t.Fatal(err)
			}
			args := w.runArgs(tasks)
			for kill := range kills {
				// Four jobs make about 100 requests. Every other kill comes late enough to fall into a wait.
				moment := time.Duration(random.IntN(3000+kill%2*300_000)) * time.Microsecond
				w.killAt(1+random.IntN(min(6+kill*20, 85)), moment, args)
				w.nothingWasLost(files)
				args = w.runArgs(tasks, "--resume")
			}
			w.finish(tasks, files)
		})
	}
}

func TestAFullDiskUnderExtendedLosesNothing(t *testing.T) {
	if output, err := exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", t.TempDir()).CombinedOutput(); err != nil {
		t.Skipf("cannot mount a small disk: %v %s", err, output)
	}
	for _, kibibytes := range []int{50, 90, 200, 300, 450, 600, 800} {
		t.Run(fmt.Sprint(kibibytes, "k"), func(t *testing.T) {
			t.Parallel()
			w, files := newExtendedWitness(t), map[string][]byte{}
			args := append([]string{"-c", onSmallDisk, "sh", fmt.Sprint(kibibytes, "k"), "cuaplan"}, w.runArgs(8)...)
			output, err := w.command("sh", args...).CombinedOutput()
			if text := string(output); err != nil || !strings.Contains(text, "exit status 1\n") || !strings.Contains(text, "no space left on device") {
				t.Fatalf("%v\n%s", err, output)
			}
			w.nothingWasLost(files)
			w.finish(8, files)
		})
	}
}
