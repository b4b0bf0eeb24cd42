package builtin

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/plain"
)

// CheckerOutputs are those of checker-hook.
type CheckerOutputs struct {
	Passed  bool    `plan:"passed" doc:"The verdict. It is false for an episode that ended action_rejected or model_stopped, whatever the desktop shows."`
	Score   float64 `plan:"score" doc:"From 0 to 1: the host command's own, or else 1 for yes and 0 for no."`
	Control bool    `plan:"control" doc:"Whether this was a control, which a report does not count."`
}

// CheckerOutputsOf gives the outputs that follow from a checker's record.
func CheckerOutputsOf(v episode.Verdict) CheckerOutputs {
	return CheckerOutputs{Passed: v.Passed, Score: v.Score, Control: v.Control}
}

// MaxEvidenceBytes keeps checker.json small; the saved stdout has the rest.
const MaxEvidenceBytes = 16 << 10

// ClipEvidence gives the part of the evidence that a verdict keeps.
func ClipEvidence(evidence string) string {
	return strings.ToValidUTF8(evidence[:min(len(evidence), MaxEvidenceBytes)], "\ufffd")
}

// ScoreOf is the score of a verdict that gives none.
func ScoreOf(passed bool) float64 {
	if passed {
		return 1
	}
	return 0
}

// GuestVars are the names that a guest checker's passes_when can read.
func GuestVars(stdout string, exitCode int) map[string]any {
	lines := []string{}
	for line := range strings.Lines(stdout) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return map[string]any{"stdout": stdout, "lines": lines, "exit_code": exitCode}
}

// ParseVerdict takes all of stdout or nothing: among other lines, it could find a verdict that the model had written.
func ParseVerdict(stdout []byte) (episode.Verdict, error) {
	var printed struct {
		Passed   *bool    `json:"passed"`
		Score    *float64 `json:"score"`
		Evidence string   `json:"evidence"`
	}
	stdout = bytes.TrimSpace(bytes.TrimPrefix(stdout, []byte("\ufeff")))
	if json.Unmarshal(stdout, &printed, jsontext.AllowInvalidUTF8(true)) != nil || printed.Passed == nil {
		return episode.Verdict{}, fmt.Errorf(`the checker gave no verdict %s; it must print one object such as {"passed": true, "score": 1, "evidence": "text"}, and its logs to stderr`,
			plain.Private("it printed "+cmp.Or(plain.Short(string(stdout), 120), "nothing")))
	}
	score := *cmp.Or(printed.Score, new(ScoreOf(*printed.Passed)))
	if score < 0 || score > 1 {
		return episode.Verdict{}, fmt.Errorf("the checker's score is %g; it must be from 0 to 1", score)
	}
	return episode.Verdict{Where: "host", Passed: *printed.Passed, Score: score, Evidence: printed.Evidence}, nil
}
