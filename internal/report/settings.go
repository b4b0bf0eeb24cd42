package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// settings are those of one job, by what they are in and by name.
type settings map[string]map[string]string

const inTask = "task"

// settingsOf takes them from the last repeat that has each.
func settingsOf(row *Row, cell Cell) (settings, error) {
	s := settings{}
	for _, job := range cell {
		s[inTask] = row.fields
		if len(job.ranUnder) == 0 {
			continue
		}
		s["contract"] = contractSettings(*job.ranUnder[len(job.ranUnder)-1])
		var checkers []string
		for _, stage := range job.last().Stages {
			if stage.IsChecker() && stage.Dir != "" {
				checkers = append(checkers, stage.ID)
			}
			if err := s.addChecker(job, stage); err != nil {
				return nil, err
			}
		}
		if job.Outcome == runs.Passed || job.Cause == causeSaidNo && job.last().Status == runlog.Passed {
			s["job"] = map[string]string{"checkers": strings.Join(checkers, ", ")} // no checker was passed over
		}
	}
	return s, nil
}

func contractSettings(c contract.Contract) map[string]string {
	var encoded map[string]jsontext.Value
	data, _ := json.Marshal(c) // it was read from JSON
	_ = json.Unmarshal(data, &encoded)
	values := map[string]string{}
	for name, value := range encoded {
		values[name] = strings.Trim(string(value), `"`)
	}
	values["protocol"] = c.Rules().Name
	return values
}

func (s settings) addChecker(job *Job, stage runs.Stage) error {
	if !stage.GaveVerdict() || !job.shard.run.Has(stage.Dir, episode.VerdictFile) {
		return nil
	}
	verdict, err := episode.ReadVerdict(job.shard.run.Path(stage.Dir))
	// The slot and the run's folder are where a checker ran, not what it is.
	var command []string
	for _, argument := range verdict.Command {
		if !strings.Contains(argument, cmp.Or(job.last().Dir, "\x00")) {
			command = append(command, strings.ReplaceAll(argument, cmp.Or(job.Slot, "\x00"), ""))
		}
	}
	s["checker "+stage.ID] = map[string]string{
		"where": verdict.Where, "command": fmt.Sprintf("%q", command), "passes_when": verdict.PassesWhen,
	}
	files := map[string]string{}
	for name, digest := range stage.Programs {
		files[name] = fmt.Sprintf("%.8s", digest)
	}
	s["files of checker "+stage.ID] = files
	return err
}
