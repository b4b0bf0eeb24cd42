package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// mockFindings is what the stages of a mock run came to.
type mockFindings struct {
	// worked has the ids of the stages that passed each time that they ran.
	worked                     []string
	episodes, verdicts, saidNo int
	leftOut                    bool
}

func findingsOf(run plan.Run) (found mockFindings) {
	spoilt := map[string]bool{}
	for result := range run.Results() {
		stage, _ := runs.ReadStage(result) // this run wrote the outputs
		if stage.Ending() != "" {
			found.episodes++
		}
		if stage.GaveVerdict() {
			if found.verdicts++; !stage.Checker.Passed {
				found.saidNo++
			}
		}
		if result.Status == plan.Passed && result.Uses != "" {
			// A reset also runs before the first job, so each stage is listed where it last ran.
			isThisStage := func(id string) bool { return id == result.ID }
			found.worked = append(slices.DeleteFunc(found.worked, isThisStage), result.ID)
		}
		spoilt[result.ID] = spoilt[result.ID] || result.Status.Stops() || result.Status == plan.NotRun
		found.leftOut = found.leftOut || result.Status == plan.NotRun
	}
	found.worked = slices.DeleteFunc(found.worked, func(id string) bool { return spoilt[id] })
	return found
}

// mockLines says what a dry run proved and what it left out, and why a checker of the mock's work may say no.
func mockLines(run plan.Run) (lines [][2]string) {
	if run.Mode == plan.Real {
		return nil
	}
	add := func(label, text string) { lines = append(lines, [2]string{label, text}) }
	found := findingsOf(run)
	if run.Mode == plan.DryRun {
		add("proved", found.proved())
	}
	if unproved := found.unproved(); run.Mode == plan.DryRun && unproved != "" {
		add("left out", unproved)
	}
	if found.saidNo > 0 {
		add("note", fmt.Sprintf("%d of %s said no. The mock knows one task, renaming the folder drafts to final, "+
			"so a checker of any other says no unless a --scenario scripts it", found.saidNo,
			plain.Count(found.verdicts, "verdict")))
	}
	return lines
}

func (f mockFindings) proved() string {
	text := "the plan and its files have no mistake that can be found beforehand"
	if len(f.worked) > 0 {
		text += ", and these stages ran through: " + strings.Join(f.worked, ", ")
	}
	return text
}

func (f mockFindings) unproved() string {
	var parts []string
	if f.episodes > 0 && f.verdicts == 0 {
		parts = append(parts, "every verdict, since no checker judged an episode")
	}
	if f.leftOut {
		parts = append(parts, "the stages marked not_run")
	}
	if f.episodes > 0 {
		parts = append(parts, "your desktops")
	}
	if parts == nil {
		return ""
	}
	text := strings.Join(parts, "; ") + ". --mock-model runs real slots and commands, and pays for no call"
	if f.episodes > 0 {
		text += "; only a real run tries AWS and Claude"
	}
	return text
}
