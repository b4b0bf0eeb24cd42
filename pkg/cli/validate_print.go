package cli

import (
	"fmt"
	"path/filepath"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/stages"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// maxShownFindings is how many findings of one bundle the text format prints.
const maxShownFindings = 20

func (a *app) printValidations(results []validation, format, out string) error {
	switch {
	case format == formatJSON && len(results) == 1:
		return printJSON(a.stdout, results[0].Record)
	case format == formatJSON:
		return printJSON(a.stdout, results)
	case format == formatJUnit:
		return printJUnit(a.stdout, "validate", bundleResults(results))
	case format == formatGitHub:
		printGitHub(a.stdout, bundleResults(results))
		return nil
	}
	for _, result := range results {
		a.printValidation(result)
	}
	if len(results) > 1 {
		blocked := countBlocked(results)
		fmt.Fprintf(a.stdout, "%d of %d bundles passed, %d blocked\n", len(results)-blocked, len(results), blocked)
	}
	if out != "" && len(results) == 1 {
		fmt.Fprintln(a.stdout, "record:", plain.Line(filepath.Join(out, trace.RecordFile)))
	} else if out != "" {
		fmt.Fprintln(a.stdout, "records:", plain.Line(out))
	}
	return nil
}

func (a *app) printValidation(v validation) {
	shown := 0
	for _, finding := range v.Findings {
		if !finding.Consequence && shown < maxShownFindings {
			finding.File = filepath.Join(v.Bundle, finding.File)
			fmt.Fprintln(a.stdout, plain.Line(finding.Place()+": "+finding.Text()))
			shown++
		}
	}
	fmt.Fprintf(a.stdout, "%s: %s\n", plain.Line(v.Bundle), v.summary(shown))
}

// summary says what the bundle came to, given how many of its findings the reader has before them.
func (v validation) summary(shown int) string {
	text := fmt.Sprintf("pass: %s, %s, %s (%d allowed, %d blocked, %d for review)", plain.Count(v.Episodes, "episode"),
		plain.Count(v.Observations, "observation"), plain.Count(v.Actions, "action"), v.Allowed, v.Blocked, v.Reviewed)
	if v.Status != trace.Pass {
		causes := v.FindingCount - v.ConsequenceCount
		text = "blocked: " + plain.Count(causes, "finding")
		if shown < causes {
			text += fmt.Sprintf(" (%d shown)", shown)
		}
		if v.ConsequenceCount > 0 {
			text += fmt.Sprintf(", and %d more in rows that depend on those", v.ConsequenceCount)
		}
		if !v.Joined {
			text += "; the tables cannot be compared until all can be read"
		}
	}
	if v.Mock {
		text += "; MOCK: no real model took part"
	}
	return text
}

func bundleResults(results []validation) []ciResult {
	forCI := make([]ciResult, len(results))
	for i, v := range results {
		notes := stages.Notes(v.Bundle, v.Findings)
		forCI[i] = ciResult{Name: v.Bundle, Status: plan.Passed, Message: v.summary(len(notes)),
			Seconds: v.seconds, Notes: notes}
		if v.Status != trace.Pass {
			forCI[i].Status = plan.Failed
		}
	}
	return forCI
}
