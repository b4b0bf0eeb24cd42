package experiments

import (
	"flag"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

var nightSpeed = flag.Int64("night-speed", 20, "how many times faster than life TestABadNight runs")

func TestABadNightMeasuresEveryJob(t *testing.T) {
	outage := 10 * time.Second / time.Duration(*nightSpeed)
	r := newRig(t, renames+fmt.Sprintf(`
faults:
  - {kind: throttling, when: {instruction: "Task 40:"}, lasts: %s}
  - {kind: service_unavailable, when: {instruction: "Task 90:"}, call: 2, lasts: %[1]s}
`, outage))
	r.speed = time.Duration(*nightSpeed)
	var requests, dropped, dropsEnd atomic.Int64
	r.addSlots(7, func(http.ResponseWriter, *http.Request) bool {
		if requests.Add(1) == 1200 {
			dropsEnd.Store(time.Now().Add(outage).UnixNano())
			dropped.Add(1)
			panic(http.ErrAbortHandler)
		} else if time.Now().UnixNano() < dropsEnd.Load() {
			dropped.Add(1)
			panic(http.ErrAbortHandler)
		}
		return false
	})
	r.addSlots(1, breakScreenshots)
	group := r.run(false, "tasks=200", "protocol=extended", "attempts=3")
	t.Log(group, "; guest requests dropped:", dropped.Load(), "; model calls:", len(r.server.Received(mock.AtEpisode)))
	if group.passed != 200 || group.attempts == 200 || dropped.Load() == 0 || r.told("endpoint refused") == 0 {
		t.Errorf("the group was told %q", r.notices)
	}
}

func TestAnOutageCostsNoJob(t *testing.T) {
	for _, kind := range []string{"throttling", "service_unavailable", "expired_token"} {
		t.Run(kind, func(t *testing.T) {
			r := newRig(t, renames+"faults: [{kind: "+kind+", call: 1, times: 4}]")
			r.addSlots(1, nil)
			if group := r.run(false, "tasks=3"); group.Status != plan.Passed || group.passed != 3 || group.attempts != 7 {
				t.Error(group)
			}
		})
	}
}

func TestTroubleThatLastsStopsTheRunReadyToResume(t *testing.T) {
	for kind, want := range map[string]struct {
		trouble plan.Trouble
		probes  int
	}{
		"throttling":    {plan.EndpointTrouble, 20}, // a second, doubled up to a minute, for 15 minutes
		"expired_token": {plan.CredentialsTrouble, 4},
		"access_denied": {plan.AccessTrouble, 0},
		"not_found":     {plan.AccessTrouble, 0},
		"daily_quota":   {plan.AccessTrouble, 0},
	} {
		t.Run(kind, func(t *testing.T) {
			r := newRig(t, renames+"faults: [{kind: "+kind+"}]")
			r.addSlots(3, nil)
			group := r.run(false, "max_errors=1000")
			if group.Trouble != want.trouble || group.attempts > want.probes+3 || !strings.Contains(group.Message, "12 left") {
				t.Error(group)
			}
			r.server = newRig(t, renames).server
			if group := r.run(true); group.Status != plan.Passed || group.passed != 12 {
				t.Error("after the resumption:", group)
			}
		})
	}
}

func TestAGroupOfPatientEpisodesGivesUpAfter15Minutes(t *testing.T) {
	for _, patience := range []string{"15m", "10m"} {
		r := newRig(t, renames+"faults: [{kind: service_unavailable}]")
		r.write("plan.yaml", rigHead+strings.Replace(rigStages, "instruction:", "patience: "+patience+", instruction:", 1))
		r.addSlots(1, nil)
		group := r.run(false, "protocol=extended")
		// The time of the sends counts too, so a slow machine waits less.
		waited := time.Duration(r.waited.Load())
		if group.Trouble != plan.EndpointTrouble || waited < 13*time.Minute || waited > 16*time.Minute+time.Second {
			t.Errorf("with a patience of %s, after %s: %v", patience, waited, group)
		}
		if !strings.Contains(group.Message, "12 left") || !strings.Contains(group.Message, "the group gave up") {
			t.Error(group)
		}
	}
}

func TestAThrottledPreflightInAGroupCostsNoJob(t *testing.T) {
	r := newRig(t, renames+"faults: [{kind: throttling, at: preflight, call: 3, times: 2}]")
	r.write("plan.yaml", strings.Replace(rigHead, "  - uses: preflight\n", "", 1)+"      - uses: preflight"+rigStages)
	r.addSlots(3, nil)
	if group := r.run(false, "tasks=6"); group.passed != 6 || group.attempts != 8 {
		t.Error(group)
	}
}

func TestNoJobStartsWhileAnEpisodeWaitsForTheEndpoint(t *testing.T) {
	r := newRig(t, renames+`faults: [{kind: throttling, call: 1, sends: 6, when: {instruction: "Task 1:"}}]`)
	r.speed = 50
	var early atomic.Int64
	sends := func() int { return len(r.server.Received(mock.AtEpisode)) }
	r.addSlots(1, nil)
	// This slot comes out of its first reset only once the other's episode has been refused.
	r.addSlots(1, func(_ http.ResponseWriter, request *http.Request) bool {
		for sends() < 2 {
			time.Sleep(time.Millisecond)
		}
		if request.URL.Path == "/screenshot" && sends() < 7 {
			early.Add(1)
		}
		return false
	})
	if group := r.run(false, "tasks=2", "protocol=extended"); group.passed != 2 || early.Load() > 0 {
		t.Errorf("%v; %d screenshots during the outage", group, early.Load())
	}
}

func TestOnlyAJobsLastAttemptCountsAsAnError(t *testing.T) {
	for faults, want := range map[int]string{2: "3 of 3 jobs passed", 3: "2 of 3 jobs passed, 1 not measured"} {
		r := newRig(t, renames+fmt.Sprintf(
			`faults: [{kind: model_error, call: 2, times: %d, when: {instruction: "Task 1:"}}]`, faults))
		r.addSlots(1, nil)
		if group := r.run(false, "tasks=3", "attempts=3"); !strings.HasPrefix(group.Message, want) || group.attempts != 5 {
			t.Error(group)
		}
	}
	r := newRig(t, renames+`faults: [{kind: model_error, call: 2}]`)
	r.addSlots(1, nil)
	if group := r.run(false); group.attempts != 1 || group.Trouble != "max_errors" {
		t.Error("by default:", group)
	}
}

func TestALimitOfOneTaskStopsNoOther(t *testing.T) {
	r := newRig(t, renames+`cases: [{when: {instruction: "Task 1:"}, turns: [{actions: [{action: type, text: café}]}]}]`)
	r.addSlots(1, nil)
	if group := r.run(false, "tasks=3", "attempts=3"); group.passed != 2 || group.attempts != 3 {
		t.Error(group)
	}
}

func TestAnyNumberOfSlotsMeasuresNearlyWhatOneDoes(t *testing.T) {
	for name, scenario := range map[string]string{
		"even": "turns: [{output_tokens: 3000, repeat: 4, actions: [{action: screenshot}]}]",
		"cheap jobs end first": "turns: [{output_tokens: 3000, repeat: 6, actions: [{action: screenshot}]}]\n" +
			"cases: [{when: {share: 0.4}, turns: [{text: Done.}]}]",
	} {
		measured := map[int]int{}
		for _, slots := range []int{1, 32} {
			r := newRig(t, scenario)
			r.write("plan.yaml", rigHead+strings.Replace(rigStages, "final", "drafts", 1))
			r.addSlots(slots, nil)
			group := r.run(false, "tasks=64", "budget=8")
			if measured[slots] = group.passed; group.Trouble != plan.BudgetSpent {
				t.Error(group)
			}
		}
		if t.Log(name, measured); measured[1] < 10 || measured[32]*10 < measured[1]*8 {
			t.Errorf("%s: jobs measured by number of slots: %v", name, measured)
		}
	}
}
