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
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// display shows a run as it happens: a line for each stage, step and job, and on a terminal a
// group's progress in one line that is redrawn.
type display struct {
	*app
	plan    *plan.Plan
	options plan.Options
	format  string
	// results takes the stages' lines: stdout, unless that is for another format.
	results io.Writer
	// columns is the terminal's width, or 0 if stderr is not one.
	columns int
	idWidth int

	mu        sync.Mutex
	announced bool
	// status is the line that is being redrawn.
	status  string
	began   time.Time
	atStart plan.Tally
}

func newDisplay(a *app, p *plan.Plan, options plan.Options, format string) *display {
	d := &display{app: a, plan: p, options: options, format: format, results: a.stderr}
	if format == formatText {
		d.results = a.stdout
	}
	for id := range p.Lines() {
		d.idWidth = max(d.idWidth, len(id))
	}
	d.columns, _, _ = term.GetSize(int(os.Stderr.Fd())) // it fails on what is no terminal
	return d
}

var banners = map[plan.Mode]string{
	plan.DryRun:    "MOCK RUN (--dry-run): a scripted model and a simulated desktop. Nothing here measures Claude.",
	plan.MockModel: "MOCK RUN (--mock-model): a scripted model on real slots. Nothing here measures Claude.",
}

const eraseLine = "\r\x1b[K"

// print writes a line above the status line.
func (d *display) print(w io.Writer, format string, args ...any) {
	if !d.announced {
		d.announced = true
		if banner := banners[d.options.Mode]; banner != "" {
			fmt.Fprintln(d.results, banner)
		}
		fmt.Fprintf(d.results, "%s: %s\n\n", plain.Line(d.plan.Name), describeForecast(d.plan.Forecast))
	}
	if d.status != "" {
		fmt.Fprint(d.stderr, eraseLine)
	}
	fmt.Fprintln(w, strings.TrimRight(plain.Line(fmt.Sprintf(format, args...)), " "))
	fmt.Fprint(d.stderr, d.status)
}

func (d *display) setStatus(text string) {
	if d.columns > 1 && (d.status != "" || text != "") {
		d.status = plain.Short(text, d.columns-2)
		fmt.Fprint(d.stderr, eraseLine+d.status)
	}
}

// detailed says whether to show the stages and steps of a job, which is so only if it runs alone.
func (d *display) detailed(job string) bool { return job == "" || d.atStart.Total == 1 }

func (d *display) Progress(job, stage, text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.detailed(job) {
		d.print(d.stderr, "%11s· %s %s", "", stage, text)
	}
}

func (d *display) StageEnded(job string, result plan.Result) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.detailed(job) {
		return
	}
	if job == "" {
		d.setStatus("")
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
	d.setStatus(fmt.Sprintf("%11s%s", "", d.progress(tally)))
}

func (d *display) JobEnded(job string, attempt plan.Attempt, tally plan.Tally) {
	d.mu.Lock()
	defer d.mu.Unlock()
	line := fmt.Sprintf("%11s· %s %s%s", "", job, attempt.Status, reason(attempt))
	if d.columns == 0 {
		d.print(d.stderr, "%s [%s]", line, d.progress(tally))
	} else if attempt.Status != plan.Passed {
		d.print(d.stderr, "%s", line)
	}
	d.setStatus(fmt.Sprintf("%11s%s", "", d.progress(tally)))
}

// reason is what the first stage that stopped an attempt said.
func reason(attempt plan.Attempt) string {
	i := slices.IndexFunc(attempt.Stages, func(result plan.Result) bool { return result.Status.Stops() })
	if i < 0 || attempt.Status == plan.Passed {
		return ""
	}
	return fmt.Sprintf(" at %s: %s", attempt.Stages[i].ID, attempt.Stages[i].Message)
}

func (d *display) progress(tally plan.Tally) string {
	text := fmt.Sprintf("%d/%d done, %d not measured", tally.Done, tally.Total, tally.Unmeasured)
	if d.plan.Forecast.Calls > 0 {
		text += fmt.Sprintf(", $%.2f", tally.SpentUSD)
	}
	if ran := tally.Done - d.atStart.Done; ran > 0 && tally.Done < tally.Total {
		// Until every slot has finished a job, the first to finish stands for them all.
		perJob := time.Since(d.began).Seconds() / float64(max(ran, tally.Slots))
		text += ", about " + plain.Duration(perJob*float64(tally.Total-tally.Done)) + " left"
	}
	return text
}

func (d *display) interrupted() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.print(d.stderr, "Interrupted. The `always` stages still run; a second Ctrl-C abandons them.")
}
