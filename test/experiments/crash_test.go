package experiments

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/record"
)

const crashPlan = `
params:
  slots: {type: list}
  tasks: {type: int}
stages:
  - uses: caller-identity
  - {uses: freeze, with: {environment: synthetic, sleep_after_execution: 0s}}
  - uses: preflight
  - id: trial
    matrix: {task: "${{ 1..params.tasks }}"}
    slots: ${{ params.slots }}
    stages:
      - {uses: command, id: set_up, with: {slot: "${{ slot.url }}", guest: [mkdir, -p, Desktop/drafts, "job-${{ matrix.task }}"]}}
      - {uses: episode, with: {slot: "${{ slot.url }}", instruction: "Task ${{ matrix.task }}: rename drafts to final."}}
      - {uses: checker-hook, with: {guest: [ls, Desktop], passes_when: '"final" in lines && "drafts" not in lines'}}
      - {uses: command, id: reset, always: true, with: {slot: "${{ slot.url }}", guest: [rm, -rf, Desktop/drafts, Desktop/final]}}
      - {uses: bundle-validate, always: true}
`

// witness is a mock model and two desktops that note what reaches them.
type witness struct {
	*workspace
	slots []string

	mu sync.Mutex
	// calls counts each request to the model by its digest.
	calls map[string]int
	// commands lists what each slot was told to do.
	commands map[string][]string
	// fuse counts requests down; at zero, blow is called.
	fuse int
	blow func()
}

func newWitness(t *testing.T) *witness {
	byDigest := func(call mock.Received) string { return record.Digest(call.Body) }
	w, server := startWitness(t, mock.DefaultScenario(), crashPlan, byDigest)
	for range 2 {
		desktop, _ := server.NewDesktop()
		w.slots = append(w.slots, w.watchSlot(desktop))
	}
	return w
}

// startWitness gives a witness with no slots yet, which counts the calls to the model by their key.
func startWitness(t *testing.T, scenario mock.Scenario, plan string, key func(mock.Received) string) (*witness, *mock.Server) {
	w := &witness{calls: map[string]int{}, commands: map[string][]string{}}
	scenario.Watch = func(request mock.Received) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if request.At == mock.AtEpisode || request.At == mock.AtPreflight {
			w.calls[key(request)]++
		}
		if w.fuse--; w.fuse == 0 {
			go w.blow()
		}
	}
	server, err := mock.Start(mock.AnyPort, scenario)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	w.workspace = newWorkspace(t, server.Exports()...)
	w.write("plan.yaml", plan)
	return w, server
}

func (w *witness) watchSlot(desktop string) string {
	target, _ := url.Parse(desktop)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // the client was killed
	front := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		if body, err := io.ReadAll(request.Body); err == nil && len(body) > 0 {
			w.mu.Lock()
			w.commands[desktop] = append(w.commands[desktop], string(body))
			w.mu.Unlock()
			request.Body = io.NopCloser(bytes.NewReader(body))
		}
		proxy.ServeHTTP(response, request)
	}))
	w.Cleanup(front.Close)
	return front.URL
}

func (w *witness) runArgs(tasks int, more ...string) []string {
	return append([]string{"run", "plan.yaml", "--out", "disk/run", "--set", fmt.Sprintf("tasks=%d", tasks), "--set", "slots=[" + strings.Join(w.slots, ", ") + "]"}, more...)
}

var setUp = regexp.MustCompile(`job-\d+`)

// nothingHappenedTwice checks the model's and the slots' own logs.
func (w *witness) nothingHappenedTwice() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for digest, count := range w.calls {
		if count > 1 {
			w.Errorf("the request %s was sent %d times", digest, count)
		}
	}
	done := map[string]bool{}
	for _, commands := range w.commands {
		job := ""
		for _, command := range commands {
			switch next := setUp.FindString(command); {
			case strings.Contains(command, `"rm"`):
				job = ""
				continue
			case next != "" && job != "":
				w.Errorf("%s started on a slot that was not reset after %s", next, job)
			case next != "":
				job = next
			case job == "":
				w.Errorf("%s ran on a slot that was not set up", command)
			}
			if done[job+command] {
				w.Errorf("%s did this twice: %s", job, command)
			}
			done[job+command] = true
		}
	}
}

// nothingWasLost checks that each file seen before still starts with what it held, and adds the files of now.
func (w *witness) nothingWasLost(before map[string][]byte) {
	for path, held := range before {
		now, err := os.ReadFile(path)
		if err != nil || !bytes.HasPrefix(now, held) || len(now) != len(held) && filepath.Ext(path) != ".jsonl" {
			w.Errorf("%s was lost or replaced (%v)", path, err)
		}
	}
	_ = filepath.WalkDir(filepath.Join(w.dir, "disk"), func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.IsDir() {
			return nil
		}
		data, err := os.ReadFile(path)
		switch extension := filepath.Ext(path); {
		case err != nil:
			w.Error(err)
		case extension == ".partial":
		case extension == ".json" && !jsontext.Value(data).IsValid():
			w.Errorf("%s is half written", path)
		case extension == ".jsonl":
			before[path] = data[:bytes.LastIndexByte(data, '\n')+1]
		case entry.Name() != "run.json" && entry.Name() != record.SumsFile:
			before[path] = data
		}
		return nil
	})
}

// killAt starts a run and kills it a moment after its nth request, or after it starts if n is 0.
func (w *witness) killAt(n int, moment time.Duration, args []string) {
	command := w.command("cuaplan", args...)
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	w.mu.Lock()
	err := command.Start()
	w.fuse, w.blow = n, func() {
		time.Sleep(moment)
		_ = command.Process.Kill() // Wait tells whether it was still running
	}
	if n == 0 {
		go w.blow()
	}
	w.mu.Unlock()
	if err != nil {
		w.Fatal(err)
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != -1 {
		w.Fatalf("the run ended before it was killed: %v\n%s", err, &output)
	}
	time.Sleep(20 * time.Millisecond) // what it had sent is still arriving
}

func TestKilledAtFiftyPointsAndResumed(t *testing.T) {
	const runs, kills, tasks = 5, 10, 36
	for seed := range uint64(runs) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w, random, files := newWitness(t), rand.New(rand.NewPCG(seed, 1)), map[string][]byte{}
			if err := os.MkdirAll(filepath.Join(w.dir, "disk/run"), 0o700); err != nil {
				t.Fatal(err)
			}
			args := w.runArgs(tasks)
			for kill := range kills {
				// The first kills fall at the start and in the preflight; a job makes 17 requests.
				w.killAt(random.IntN(min(4+kill*12, 44)), time.Duration(random.IntN(6000))*time.Microsecond, args)
				w.nothingWasLost(files)
				args = w.runArgs(tasks, "--resume")
			}
			w.cuaplan(1, args...)
			w.nothingWasLost(files)
			w.nothingHappenedTwice()
			w.cuaplan(0, "verify", "disk/run")
			if arm := w.report("disk/run").Arms[0]; arm.NotPassed != 0 || arm.NotMeasured == 0 || arm.Passed+arm.NotMeasured != tasks {
				t.Errorf("a job that was cut off must be not measured, and every other must pass: %+v", arm)
			}

			w.cuaplan(0, append(args, "--rerun-unmeasured")...)
			w.nothingWasLost(files)
			w.cuaplan(0, "verify", "disk/run")
			if arm := w.report("disk/run").Arms[0]; arm.Passed != tasks {
				t.Errorf("after --rerun-unmeasured: %+v", arm)
			}
		})
	}
}

func TestInterruptedAndResumed(t *testing.T) {
	w := newWitness(t)
	command := w.command("cuaplan", w.runArgs(8)...)
	w.fuse, w.blow = 30, func() { _ = command.Process.Signal(os.Interrupt) }
	w.mu.Lock()
	err := command.Start()
	w.mu.Unlock()
	if err != nil || command.Wait() == nil || command.ProcessState.ExitCode() != 130 {
		t.Fatalf("%v, %v; want exit status 130", err, command.ProcessState)
	}
	w.cuaplan(0, "verify", "disk/run")
	w.everySlotWasReset()
	w.cuaplan(1, w.runArgs(8, "--resume")...)
	w.nothingHappenedTwice()
	w.cuaplan(0, "verify", "disk/run")
}

func (w *witness) everySlotWasReset() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, commands := range w.commands {
		if last := commands[len(commands)-1]; !strings.Contains(last, `"rm"`) {
			w.Errorf("a slot was left without a reset, after %s", last)
		}
	}
}
