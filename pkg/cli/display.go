package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// display shows a run as it happens: a line for each stage, step and job, and on a terminal a
// group's progress in a panel that is redrawn (progress.go).
type display struct {
	*app
	plan    *plan.Plan
	options plan.Options
	format  string
	// results takes the stages' lines: stdout, unless that is for another format.
	results io.Writer
	// onTerminal is about stderr.
	onTerminal bool
	out        spool
	idWidth    int

	mu        sync.Mutex
	announced bool
	// dropped counts the lines of progress that a stalled reader has missed.
	dropped int
	// panel is what is being redrawn, with its control codes.
	panel         string
	stopFollowing chan struct{}
	began         time.Time
	atStart       plan.Tally
}

func newDisplay(a *app, p *plan.Plan, options plan.Options, format string) *display {
	d := &display{app: a, plan: p, options: options, format: format, results: a.stderr}
	if format == formatText {
		d.results = a.stdout
	}
	for id := range p.Lines() {
		d.idWidth = max(d.idWidth, len(id))
	}
	d.onTerminal = term.IsTerminal(int(os.Stderr.Fd()))
	return d
}

var banners = map[plan.Mode]string{
	plan.DryRun:    "MOCK RUN (--dry-run): a scripted model and a simulated desktop. Nothing here measures Claude.",
	plan.MockModel: "MOCK RUN (--mock-model): a scripted model on real slots. Nothing here measures Claude.",
}

// print writes a line above the panel.
func (d *display) print(w io.Writer, format string, args ...any) {
	if !d.announced {
		d.announced = true
		if banner := banners[d.options.Mode]; banner != "" {
			d.out.write(d.results, banner+"\n")
		}
		d.out.write(d.results, fmt.Sprintf("%s: %s\n%s\n",
			plain.Line(d.plan.Name), describeForecast(d.plan.Forecast), likelyAtStart(d.plan, d.options)))
	}
	if d.panel != "" {
		d.out.write(d.stderr, erasePanel)
		defer d.out.write(d.stderr, d.panel)
	}
	d.out.write(w, strings.TrimRight(plain.Line(fmt.Sprintf(format, args...)), " ")+"\n")
}

// note prints a line of progress, unless the reader is far behind.
func (d *display) note(format string, args ...any) {
	if d.out.backlog() >= maxBacklog {
		d.dropped++
		return
	}
	d.noteDropped()
	d.print(d.stderr, format, args...)
}

func (d *display) noteDropped() {
	if d.dropped > 0 {
		d.print(d.stderr, "%11s(%s of progress were not read in time; events.jsonl has it all)",
			"", plain.Count(d.dropped, "line"))
		d.dropped = 0
	}
}

// detailed says whether to show the stages and steps of a job, which is so only if it runs alone.
func (d *display) detailed(job string) bool { return job == "" || d.atStart.Total == 1 }

func (d *display) Progress(job, stage, text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.detailed(job) {
		d.note("%11s· %s %s", "", stage, text)
	}
}

func (d *display) StageEnded(job string, result plan.Result) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.detailed(job) {
		return
	}
	if job == "" {
		d.endFollowing()
	}
	took := ""
	if result.Reused {
		took = "reused"
	} else if result.Dir != "" || result.Seconds > 0 {
		took = plain.Duration(result.Seconds)
	}
	lines := strings.Split(strings.TrimSpace(result.Message), "\n")
	d.print(d.results, "  %-8s %-*s %7s  %s", result.Status, d.idWidth, result.ID, took, lines[0])
	for _, line := range lines[1:] {
		d.print(d.results, "%11s%s", "", line)
	}
}

func (d *display) GroupStarted(tally plan.Tally) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.began, d.atStart = time.Now(), tally
	d.print(d.stderr, "%11s%s: %s to run on %s",
		"", tally.Group, plain.Count(tally.Total-tally.Done, "job"), plain.Count(tally.Slots, "slot"))
	d.stopFollowing = make(chan struct{})
	go d.follow(tally.Now, d.stopFollowing)
}

func (d *display) JobEnded(job string, attempt plan.Attempt, tally plan.Tally) {
	d.mu.Lock()
	defer d.mu.Unlock()
	ending, isResult := jobEnding(attempt)
	if line := fmt.Sprintf("%11s· %s %s", "", job, ending); !d.onTerminal {
		d.note("%s [%s]", line, d.progress(tally))
	} else if !isResult {
		d.note("%s", line)
	}
}

// jobEnding says how an attempt ended. It is a plain result if the panel's pass rate tells all of it.
func jobEnding(attempt plan.Attempt) (words string, isResult bool) {
	judged, _ := runs.ReadAttempt(attempt) // one that cannot be read goes by its status
	switch {
	case attempt.Requeued != "":
		return "goes back to the queue after an error" + reason(attempt), false
	case attempt.Status != plan.Passed:
		return string(attempt.Status) + reason(attempt), false
	case judged.Outcome == runs.NotPassed:
		return "not passed: " + judged.Reason, true
	case judged.Outcome == runs.NotMeasured:
		return "not measured: " + judged.Reason, true
	}
	return string(plan.Passed), true
}

// reason is what the first stage that stopped an attempt said.
func reason(attempt plan.Attempt) string {
	i := slices.IndexFunc(attempt.Stages, func(result plan.Result) bool { return result.Status.Stops() })
	if i < 0 || attempt.Status == plan.Passed {
		return ""
	}
	return fmt.Sprintf(" at %s: %s", attempt.Stages[i].ID, attempt.Stages[i].Message)
}

func (d *display) interrupted() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.print(d.stderr, "Interrupted. The `always` stages still run, and the checkers of episodes that have ended; "+
		"a second Ctrl-C abandons them.")
}
