package report

import (
	"path"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// linker gives the address, from the page, of a screenshot in a shard's folder. It is empty if there is no such file.
type linker func(shard *Shard, name string) (string, error)

// played is an episode as the page shows it. It leaves out the account, the endpoint and the slot.
type played struct {
	Dir         string          `json:"dir"`
	Instruction string          `json:"instruction"`
	Ending      episode.Ending  `json:"ending"`
	FinalText   string          `json:"final_text"`
	Screen      contract.Screen `json:"screen"`
	ModelScreen contract.Screen `json:"model_screen"`
	episode.Bill
	Running bool         `json:"running"`
	Seconds float64      `json:"seconds"`
	Steps   []playedStep `json:"steps"`
	// Last is the newest screenshot.
	Last    string   `json:"last"`
	Answers []answer `json:"answers"`
}

type playedStep struct {
	Seen            string           `json:"seen"`
	SentAsJPEG      bool             `json:"sent_as_jpeg,omitzero"`
	NewConversation bool             `json:"new_conversation,omitzero"`
	Sends           []episode.Send   `json:"sends"`
	StopReason      string           `json:"stop_reason"`
	Refusal         *bedrock.Refusal `json:"refusal,omitzero"`
	Thinking        string           `json:"thinking,omitempty"`
	Words           string           `json:"words,omitempty"`
	Acts            []playedAct      `json:"acts"`
	episode.Bill
	APISeconds         float64 `json:"api_seconds"`
	EnvironmentSeconds float64 `json:"environment_seconds"`
}

type playedAct struct {
	episode.Act
	Summary string `json:"summary"`
	// Met is the screenshot of the desktop as the action found it.
	Met  string `json:"met"`
	Mark *mark  `json:"mark,omitzero"`
}

func (s *Shard) readEpisode(stage runs.Stage, attempt runs.Attempt, link linker) (*played, error) {
	saved, steps, err := s.readSteps(stage)
	if err != nil {
		return nil, err
	}
	p := &played{
		Dir: stage.Dir, Instruction: saved.Instruction, Ending: saved.Ending, FinalText: saved.FinalText,
		Screen: saved.Contract.Screen, ModelScreen: saved.Contract.Seen(), Bill: saved.Bill,
		Seconds: saved.EndedAt.Sub(saved.StartedAt).Seconds(), Steps: playedSteps(steps), Last: saved.LastScreenshot(),
		Running: stage.Status == runlog.Running && saved.Ending == "",
	}
	for _, name := range p.screenshots() {
		if *name == "" {
			continue
		}
		if *name, err = link(s, path.Join(stage.Dir, *name)); err != nil {
			return nil, err
		}
	}
	p.Answers, err = s.readAnswers(attempt, saved.ID)
	return p, err
}

// readSteps takes an episode that is running, or was cut off, from its journal.
func (s *Shard) readSteps(stage runs.Stage) (episode.Record, []episode.Step, error) {
	dir := s.run.Path(stage.Dir)
	if !s.run.Has(stage.Dir, episode.RecordFile) || !s.run.Has(stage.Dir, episode.TrajectoryFile) {
		history, err := episode.Skim(dir)
		if err != nil {
			return episode.Record{}, nil, err
		}
		return history.Record(), history.Steps, nil
	}
	saved, err := episode.Read(dir)
	if err != nil {
		return saved, nil, err
	}
	steps, err := episode.Steps(dir)
	return saved, steps, err
}

func playedSteps(steps []episode.Step) []playedStep {
	var mouse mouse
	all := make([]playedStep, len(steps))
	for i, step := range steps {
		all[i] = playedStep{
			Seen: step.Seen, SentAsJPEG: path.Ext(step.SentAs) == ".jpg", NewConversation: step.NewConversation,
			Sends: step.Sends, StopReason: step.StopReason, Refusal: step.Refusal, Thinking: step.Thinking,
			Words: step.Words, Bill: step.Bill, APISeconds: step.APISeconds, EnvironmentSeconds: step.EnvironmentSeconds,
		}
		met := step.Seen
		for _, act := range step.Acts {
			all[i].Acts = append(all[i].Acts, playedAct{act, summaryOf(act), met, mouse.follow(act)})
			if act.After != "" {
				met = act.After
			}
		}
	}
	return all
}

// screenshots points at every name of a screenshot in the episode.
func (p *played) screenshots() []*string {
	names := []*string{&p.Last}
	for i := range p.Steps {
		step := &p.Steps[i]
		names = append(names, &step.Seen)
		for k := range step.Acts {
			names = append(names, &step.Acts[k].Met, &step.Acts[k].After)
		}
	}
	return names
}
