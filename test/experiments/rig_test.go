package experiments

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

const rigHead = `
params:
  slots: {type: list}
  tasks: {type: int, default: 12}
  repeat: {type: int, default: 1}
  protocol: {type: string, default: strict}
  attempts: {type: int, default: 1}
  max_errors: {type: int, default: 0}
  budget: {type: float, default: 100000}
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, protocol: "${{ params.protocol }}", sleep_after_execution: 0s, screen: 480x270}
  - uses: preflight
  - id: trial
    matrix: {task: "${{ 1..params.tasks }}"}
    repeat: ${{ params.repeat }}
    slots: ${{ params.slots }}
    attempts: ${{ params.attempts }}
    max_errors: ${{ params.max_errors }}
    max_cost_usd: ${{ params.budget }}
    stages:
`

const rigStages = `
      - {uses: episode, with: {slot: "${{ slot.url }}", instruction: "Task ${{ matrix.task }}: rename drafts."}}
      - {uses: checker-hook, with: {guest: [ls, Desktop], passes_when: '"final" in lines'}}
      - {uses: command, id: reset, always: true, with: {slot: "${{ slot.url }}", guest: [reset-desktop]}}
`

// renames solves the task in three calls.
const renames = `
aimed_at: 1920x1080
turns:
  - actions: [{action: left_click, coordinate: [840, 330]}]
  - actions: [{action: key, text: F2}, {action: type, text: "final\n"}]
  - text: Done.
`

// rig runs a plan in this process against a mock, with a clock that can be sped up.
type rig struct {
	*workspace
	server *mocktest.Server
	slots  []string
	// speed divides every wait.
	speed time.Duration
	// waited adds up the waits, at the speed of life.
	waited atomic.Int64

	mu      sync.Mutex
	notices []string
}

func newRig(t *testing.T, scenario string) *rig {
	r := &rig{server: mocktest.Start(t, scenario), speed: 2000}
	r.workspace = newWorkspace(t, r.server.Exports()...)
	r.write("plan.yaml", rigHead+rigStages)
	return r
}

// addSlots adds desktops. A request for which intercept, if given, returns true does not reach them.
func (r *rig) addSlots(count int, intercept func(http.ResponseWriter, *http.Request) bool) {
	for range count {
		desktop, _ := r.server.NewDesktop()
		target, _ := url.Parse(desktop)
		proxy := httputil.NewSingleHostReverseProxy(target)
		proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // the client has left
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if intercept == nil || !intercept(w, request) {
				proxy.ServeHTTP(w, request)
			}
		}))
		r.Cleanup(front.Close)
		r.slots = append(r.slots, front.URL)
	}
}

func (r *rig) slotList() string { return "[" + strings.Join(r.slots, ", ") + "]" }

func (r *rig) Progress(job, _, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if job == "" {
		r.notices = append(r.notices, text)
	}
}

func (*rig) StageEnded(string, plan.Result)            {}
func (*rig) GroupStarted(plan.Tally)                   {}
func (*rig) JobEnded(string, plan.Attempt, plan.Tally) {}

// ended is a group that has ended.
type ended struct {
	plan.Result
	passed, attempts int
}

func (e ended) String() string {
	return fmt.Sprintf("%s for %q, %d passed in %d attempts: %s", e.Status, e.Trouble, e.passed, e.attempts, e.Message)
}

// run starts or resumes the run, with params given as NAME=VALUE, and requires that its record verifies.
func (r *rig) run(resume bool, params ...string) (group ended) {
	r.Helper()
	set := map[string]string{"slots": r.slotList()}
	for _, param := range params {
		name, value, _ := strings.Cut(param, "=")
		set[name] = value
	}
	loaded, err := plan.Load(filepath.Join(r.dir, "plan.yaml"), stages.Builtin(), set)
	if err != nil {
		r.Fatal(err)
	}
	world := stages.World{
		AWS: func(_ context.Context, region, account string) (aws.Config, error) {
			return r.server.AWS(region, account), nil
		},
		Sleep: func(ctx context.Context, wait time.Duration) error {
			r.waited.Add(int64(wait))
			return stages.RealWorld().Sleep(ctx, wait/r.speed)
		},
	}
	outcome, err := loaded.Run(r.Context(), plan.Options{
		Dir: filepath.Join(r.dir, "run"), Mode: plan.MockModel, Resume: resume, World: world, Observer: r,
	})
	if err != nil {
		r.Fatal(err)
	}
	r.cuaplan(0, "verify", "run")
	group.Result = outcome.Stages[len(outcome.Stages)-1]
	for _, job := range group.Jobs {
		for _, recorded := range job.Attempts {
			if attempt, err := runs.ReadAttempt(recorded); err == nil && attempt.Outcome == runs.Passed {
				group.passed++
			}
			group.attempts++
		}
	}
	return group
}

func (r *rig) told(words string) (times int) {
	return strings.Count(strings.Join(r.notices, "\n"), words)
}

func breakScreenshots(w http.ResponseWriter, request *http.Request) bool {
	if request.URL.Path != "/screenshot" {
		return false
	}
	w.WriteHeader(http.StatusInternalServerError)
	return true
}
