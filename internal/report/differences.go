package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// Difference is a setting that is not the baseline's, on some tasks of an arm.
type Difference struct {
	Group string `json:"group"`
	Arm   string `json:"arm"`
	// In is contract, task, job, a checker or a checker's files.
	In   string `json:"in"`
	Name string `json:"name"`
	// Baseline and Now are its values. They are left out if they vary by task, or could hold a secret.
	Baseline string `json:"baseline,omitempty"`
	Now      string `json:"now,omitempty"`
	Tasks    int    `json:"tasks"`
}

// settings are those of one job, by what they are in and by name.
type settings map[string]map[string]string

const inTask = "task"

// isPrivate says that a setting may hold an instruction or a param's value, which report.json does not.
func (d Difference) isPrivate() bool {
	return d.In == inTask || d.Name == "command" || d.Name == "system_prompt"
}

// differences compares what both runs have on record: a checker that did not run in one has no command there.
func (p pairing) differences() ([]Difference, error) {
	found := map[[2]string]Difference{}
	for _, rows := range p.group.tasks {
		counted := map[[2]string]bool{}
		for _, row := range rows {
			before, errBefore := settingsOf(p.before[row], p.cellBefore(row))
			now, err := settingsOf(row, row.Cells[p.arm])
			if err = cmp.Or(errBefore, err); err != nil {
				return nil, err
			}
			for _, d := range now.against(before) {
				key := [2]string{d.In, d.Name}
				earlier, seen := found[key]
				if d.isPrivate() || seen && (earlier.Baseline != d.Baseline || earlier.Now != d.Now) {
					d.Baseline, d.Now = "", ""
				}
				if d.Group, d.Arm, d.Tasks = p.group.ID, p.group.armNames[p.arm], earlier.Tasks; !counted[key] {
					d.Tasks++
				}
				found[key], counted[key] = d, true
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b Difference) int {
		return cmp.Or(cmp.Compare(a.In, b.In), cmp.Compare(a.Name, b.Name))
	}), nil
}

func (s settings) against(before settings) (found []Difference) {
	for in, values := range s {
		if len(values) == 0 || len(before[in]) == 0 {
			continue
		}
		names := maps.Clone(values)
		maps.Copy(names, before[in])
		for name := range names {
			if was, is := before[in][name], values[name]; was != is {
				found = append(found, Difference{In: in, Name: name, Baseline: cmp.Or(was, "none"), Now: cmp.Or(is, "none")})
			}
		}
	}
	return found
}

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
