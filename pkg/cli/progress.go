package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/term"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

const (
	redrawEvery = 250 * time.Millisecond
	// logEvery leaves a busy machine room to write a line in every minute.
	logEvery = 55 * time.Second
	barCells = 24
)

// The cursor rests on the panel's first line, so erasing needs no count of lines, which a resize would change.
const (
	erasePanel      = "\r\x1b[J"
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

// follow shows a group's progress until stop is closed: on a terminal as a panel, and in a log as a line.
func (d *display) follow(now func() plan.GroupState, stop <-chan struct{}) {
	every := logEvery
	if d.onTerminal {
		every = redrawEvery
	}
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
		}
		state := now()
		d.mu.Lock()
		switch {
		case d.stopFollowing != stop:
		case !d.onTerminal:
			d.note("%11s%s: %s", "", state.Group, d.logLine(state))
		case d.out.backlog() == 0:
			columns, rows, _ := term.GetSize(int(os.Stderr.Fd()))
			d.setPanel(d.panelLines(state, cmp.Or(rows, 24)), cmp.Or(columns, 80))
		}
		d.mu.Unlock()
	}
}

func (d *display) endFollowing() {
	if d.stopFollowing != nil {
		close(d.stopFollowing)
		d.stopFollowing = nil
	}
	if d.panel != "" {
		d.panel = ""
		d.out.write(d.stderr, erasePanel)
	}
}

func (d *display) setPanel(lines []string, columns int) {
	for i, line := range lines {
		lines[i] = plain.Short(line, max(columns-2, 1))
	}
	panel := fmt.Sprintf("%s%s%s\r\x1b[%dA", wrapOff, strings.Join(lines, "\r\n"), wrapOn, len(lines)-1)
	if panel != d.panel {
		d.panel = panel
		d.out.write(d.stderr, erasePanel+panel)
	}
}

// panelLines gives at least two lines, and no more than a terminal with that many rows has room for.
func (d *display) panelLines(state plan.GroupState, rows int) []string {
	filled := barCells * state.Done / max(state.Total, 1)
	bar := strings.Repeat("█", filled) + strings.Repeat("░", barCells-filled)
	lines := []string{"", fmt.Sprintf("  %s %s", bar, d.progress(state.Tally))}
	if rates := passRates(state.Tally); rates != "" {
		lines = append(lines, "  "+rates)
	}
	slots := state.States
	if room := max(rows-len(lines)-2, 0); len(slots) > room+1 {
		slots = slots[:room]
	}
	nameWidth, jobWidth := 0, 0
	for _, slot := range slots {
		nameWidth, jobWidth = max(nameWidth, len(slotLabel(slot.Name))), max(jobWidth, len(slot.Job))
	}
	for _, slot := range slots {
		doing := strings.TrimSpace(slot.Stage + " " + slot.Step)
		lines = append(lines, fmt.Sprintf("  %-*.24s  %-*.40s  %s",
			min(nameWidth, 24), slotLabel(slot.Name), min(jobWidth, 40), slot.Job, doing))
	}
	if hidden := len(state.States) - len(slots); hidden > 0 {
		lines = append(lines, "  and "+plain.Count(hidden, "more slot"))
	}
	return lines
}

// slotLabel makes the name of a slot without a url, which is its fields as JSON, easier to read.
func slotLabel(name string) string {
	var fields struct {
		Name string `json:"name"`
	}
	_ = json.Unmarshal([]byte(name), &fields) // any other name stays as it is
	return cmp.Or(fields.Name, name)
}

func (d *display) logLine(state plan.GroupState) string {
	busy := 0
	for _, slot := range state.States {
		if slot.Job != "" {
			busy++
		}
	}
	line := fmt.Sprintf("%s; %d of %s busy", d.progress(state.Tally), busy, plain.Count(state.Slots, "slot"))
	if state.InOutage {
		line += "; waiting for the endpoint"
	}
	return strings.TrimSuffix(line+"; "+passRates(state.Tally), "; ")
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

// passRates gives each arm's passes among the jobs that were measured so far.
func passRates(tally plan.Tally) string {
	var rates []string
	for _, arm := range tally.Arms {
		if arm.Measured > 0 {
			rate := fmt.Sprintf("%s %d/%d (%.0f%%)",
				arm.Name, arm.Passed, arm.Measured, 100*float64(arm.Passed)/float64(arm.Measured))
			rates = append(rates, strings.TrimSpace(rate))
		}
	}
	if len(rates) == 0 {
		return ""
	}
	return "passed so far: " + strings.Join(rates, ", ")
}
