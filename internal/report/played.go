package report

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// played is an episode as the page shows it. It leaves out the account, the endpoint and the slot.
type played struct {
	Dir         string          `json:"dir"`
	Instruction string          `json:"instruction"`
	Ending      episode.Ending  `json:"ending"`
	FinalText   string          `json:"final_text"`
	Screen      contract.Screen `json:"screen"`
	episode.Bill
	Seconds float64        `json:"seconds"`
	Steps   []episode.Step `json:"steps"`
	Answers []answer       `json:"answers"`
}

type answer struct {
	Checker  string  `json:"checker"`
	Passed   bool    `json:"passed"`
	Score    float64 `json:"score"`
	Evidence string  `json:"evidence"`
}

func (s *Shard) readEpisode(stage runs.Stage, attempt runs.Attempt, outDir string) (*played, error) {
	dir := s.run.Path(stage.Dir)
	saved, err := episode.Read(dir)
	if err != nil {
		return nil, err
	}
	steps, err := episode.Steps(dir)
	if err != nil {
		return nil, err
	}
	for i := range steps {
		for _, name := range []*string{&steps[i].Seen, &steps[i].After} {
			if *name, err = s.copyScreenshot(path.Join(stage.Dir, *name), outDir); err != nil {
				return nil, fmt.Errorf("copying a screenshot into the report: %w", err)
			}
		}
	}
	answers, err := s.readAnswers(attempt, saved.ID)
	return &played{
		Dir: stage.Dir, Instruction: saved.Instruction, Ending: saved.Ending, FinalText: saved.FinalText,
		Screen: saved.Contract.Screen, Bill: saved.Bill, Seconds: stage.Seconds, Steps: steps, Answers: answers,
	}, err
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
			answers = append(answers, answer{stage.ID, verdict.Passed, verdict.Score, verdict.Evidence})
		}
	}
	return answers, nil
}

// copyScreenshot gives the copy's path from the page. It is named by its digest, so equal pictures are stored once.
func (s *Shard) copyScreenshot(name, outDir string) (string, error) {
	digest := s.run.Sums[name]
	if digest == "" {
		return "", nil
	}
	copied := path.Join(screenshotsDir, digest+".png")
	to, err := os.OpenFile(filepath.Join(outDir, copied), os.O_WRONLY|os.O_CREATE|os.O_EXCL, ownerOnly)
	if errors.Is(err, fs.ErrExist) {
		return copied, nil
	} else if err != nil {
		return "", err
	}
	from, err := os.Open(s.run.Path(name))
	if err == nil {
		defer from.Close()
		_, err = io.Copy(to, from)
	}
	return copied, errors.Join(err, to.Close())
}
