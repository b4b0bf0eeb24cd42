package forecast

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// measures are sums over the episodes of a run.
type measures struct {
	folder                                    *runs.Folder
	episodes, steps, outputTokens, wordsBytes int
	// requestGrowth is what grownSteps added to their requests.
	requestGrowth, grownSteps                 int
	callSeconds, desktopSeconds, otherSeconds float64
	bySteps                                   map[int]int
}

// Measure takes the assumptions from the episodes of an earlier run that came to an end of their own.
func Measure(dir string) (Assumptions, error) {
	if !runs.IsRun(dir) {
		return Assumptions{}, errors.New("it is not a run's folder; name one that `cuaplan run` wrote")
	}
	folder, err := runs.Open(dir)
	if err != nil {
		return Assumptions{}, err
	}
	jobs, err := folder.Jobs()
	ungrouped, ungroupedErr := folder.Ungrouped()
	if err := errors.Join(err, ungroupedErr); err != nil {
		return Assumptions{}, err
	} else if ungrouped != nil {
		jobs = append(jobs, *ungrouped)
	}
	m := measures{folder: folder, bySteps: map[int]int{}}
	for _, job := range jobs {
		for _, attempt := range job.Attempts {
			if err := m.attempt(attempt); err != nil {
				return Assumptions{}, err
			}
		}
	}
	if m.episodes == 0 {
		return Assumptions{}, errors.New("the run has no episode that came to its end with its usage known")
	}
	return m.assumptions(), nil
}

func (m *measures) attempt(attempt runs.Attempt) error {
	before, other := m.episodes, 0.0
	for _, stage := range attempt.Stages {
		ended := stage.Ending() != "" && stage.Ending().Counts() != episode.NotMeasured
		switch {
		case ended && stage.Bill.Usage.OutputTokens != nil && m.folder.Has(stage.Dir, episode.RecordFile):
			if err := m.episode(m.folder.Path(stage.Dir)); err != nil {
				return fmt.Errorf("%s: %w", stage.Dir, err)
			}
		case !stage.IsEpisode() && stage.Uses != builtin.PreflightStage && stage.Uses != "":
			other += stage.Seconds
		}
	}
	if m.episodes > before {
		m.otherSeconds += other
	}
	return nil
}

func (m *measures) episode(dir string) error {
	record, err := episode.Read(dir)
	if err != nil {
		return err
	}
	steps, err := episode.Steps(dir)
	if err != nil || len(steps) == 0 || record.Usage.OutputTokens == nil {
		return err
	}
	m.episodes, m.steps = m.episodes+1, m.steps+len(steps)
	m.outputTokens += *record.Usage.OutputTokens
	m.callSeconds, m.desktopSeconds = m.callSeconds+record.APISeconds, m.desktopSeconds+record.EnvironmentSeconds
	if m.folder.Mode != runlog.DryRun { // which does not sleep
		m.desktopSeconds -= record.Contract.SleepSeconds * float64(len(steps)-1)
	}
	for i, step := range steps {
		m.wordsBytes += len(step.Words) + len(step.Thinking)
		// Strict squeezes a screenshot by max_steps, so its sizes say nothing of when extended begins anew.
		if i > 0 && !step.NewConversation && record.Contract.Rules().StartsOver {
			m.requestGrowth, m.grownSteps = m.requestGrowth+step.RequestBytes-steps[i-1].RequestBytes, m.grownSteps+1
		}
	}
	if record.Ending == episode.MaxSteps {
		m.bySteps[everyStep]++
	} else {
		m.bySteps[len(steps)]++
	}
	return nil
}

func (m *measures) assumptions() Assumptions {
	a := Assumptions{
		OutputTokens: m.outputTokens / m.steps, WordsBytes: m.wordsBytes / m.steps,
		ScreenshotBytes: Defaults().ScreenshotBytes,
		CallSeconds:     m.callSeconds / float64(m.steps),
		DesktopSeconds:  max(m.desktopSeconds, 0) / float64(max(m.steps-m.episodes, 1)),
		OtherSeconds:    m.otherSeconds / float64(m.episodes),
		Like:            m.folder.Dir, LikeEpisodes: m.episodes, LikeIsMock: m.folder.Mock,
	}
	if m.grownSteps > 0 {
		a.ScreenshotBytes = max(m.requestGrowth/m.grownSteps-a.WordsBytes, 0)
	}
	for _, steps := range slices.Sorted(maps.Keys(m.bySteps)) {
		a.likeLengths = append(a.likeLengths, episodeLength{steps, float64(m.bySteps[steps]) / float64(m.episodes)})
	}
	return a
}
