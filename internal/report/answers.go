package report

import (
	"strings"
	"unicode/utf8"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/host"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// answer is one checker's verdict on an episode, and how it came to it.
type answer struct {
	Checker string  `json:"checker"`
	Passed  bool    `json:"passed"`
	Score   float64 `json:"score"`
	Where   string  `json:"where"`
	// Command is as the plan wrote it, since a param's value may be a secret.
	Command    string `json:"command"`
	PassesWhen string `json:"passes_when"`
	ExitCode   int    `json:"exit_code"`
	Evidence   string `json:"evidence"`
}

func (s *Shard) readAnswers(attempt runs.Attempt, episodeID string) ([]answer, error) {
	var answers []answer
	for _, stage := range attempt.Stages {
		if !stage.GaveVerdict() || !s.run.Has(stage.Dir, episode.VerdictFile) {
			continue
		}
		verdict, err := episode.ReadVerdict(s.run.Path(stage.Dir))
		if err != nil {
			return nil, err
		}
		if verdict.EpisodeID == episodeID {
			answers = append(answers, answer{
				Checker: stage.ID, Command: stage.Command,
				Passed: verdict.Passed, Score: verdict.Score, Where: verdict.Where,
				PassesWhen: verdict.PassesWhen, ExitCode: verdict.ExitCode, Evidence: s.wholeEvidence(stage, verdict),
			})
		}
	}
	return answers, nil
}

// wholeEvidence takes from the checker's saved output what was too long for its record.
func (s *Shard) wholeEvidence(stage runs.Stage, verdict episode.Verdict) string {
	mayBeClipped := len(verdict.Evidence) >= builtin.MaxEvidenceBytes-utf8.UTFMax
	if !mayBeClipped || !s.run.Has(stage.Dir, builtin.StdoutFile) {
		return verdict.Evidence
	}
	printed, err := record.ReadLimited(s.run.Path(stage.Dir, builtin.StdoutFile), host.MaxOutputBytes)
	whole := episode.Verdict{Evidence: string(printed)}
	if err == nil && verdict.Where == "host" {
		whole, err = builtin.ParseVerdict(printed)
	}
	if err != nil {
		return verdict.Evidence
	}
	// The record may put a remark before the checker's own words.
	remark, _ := strings.CutSuffix(verdict.Evidence, builtin.ClipEvidence(whole.Evidence))
	return remark + whole.Evidence
}
