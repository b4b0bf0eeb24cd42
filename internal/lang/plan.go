package lang

import (
	"slices"
	"sync"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
	"github.com/cuaplan/cuaplan/internal/source"
)

// Plan is a plan that has been checked and found sound.
type Plan struct {
	Name     string
	Steps    []*Step
	Forecast Forecast
	// Batches is what the Forecast's cost is spent on.
	Batches []Batch
	// Dir is the plan's folder, absolute.
	Dir string
	// Fingerprint is the same for two plans that do the same work; see fingerprint.go.
	Fingerprint string
	// Addresses are those that stages outside groups are known to use.
	Addresses []Address
	// Lacks lists the programs that this machine does not have. While there is one, only a dry run starts.
	Lacks Problems

	recording Recording
	file      *source.File
	folder    *formula.Folder
	params    map[string]*param
	// format is that of the run which the plan is checked for.
	format int
	// recipes has each recipe by the item that uses it.
	recipes map[*source.Node]*recipe
	// signatures has the stage of each item that uses one.
	signatures map[*source.Node]*Signature
	// files serves the expressions that count towards the fingerprint, and looseFiles the others.
	files, looseFiles *formula.Files
	// opened has the paths that the plan gives for handles.
	opened sync.Map
	// programs remembers those that were found, which every job would look for again.
	programs sync.Map
	// uninstalled maps the place of each program that is not on the PATH to its message.
	uninstalled sync.Map
}

// Text is the content of the plan's file.
func (p *Plan) Text() []byte { return p.file.Data }

// Forecast is the most that a plan can take.
type Forecast struct {
	Stages int `json:"stages"`
	Jobs   int `json:"jobs"`
	Cost
}

// Lines gives the line of each stage outside the groups, and of each group, by id.
// That of a recipe's stage is the plan's line that uses the recipe.
func (p *Plan) Lines() map[string]int {
	lines := map[string]int{}
	for _, s := range p.Steps {
		lines[s.ID] = s.seenFrom(nil).node.Line
	}
	return lines
}

// Step returns the plan's own step with that id, or nil.
func (p *Plan) Step(id string) *Step { return findStep(p.Steps, id) }

// StepIn returns a step of a group, or of the plan itself if group is empty.
func (p *Plan) StepIn(group, id string) *Step {
	if group == "" {
		return p.Step(id)
	}
	return findStep(p.Step(group).Group.Steps, id)
}

func findStep(steps []*Step, id string) *Step {
	if i := slices.IndexFunc(steps, func(s *Step) bool { return s.ID == id }); i >= 0 {
		return steps[i]
	}
	return nil
}

// JobKeys lists the keys of the plan's jobs, in the order in which they start.
func (p *Plan) JobKeys() []string {
	var keys []string
	for _, s := range p.Steps {
		if s.Group != nil {
			for _, j := range s.Group.Planned.Jobs {
				keys = append(keys, j.Key)
			}
		}
	}
	return keys
}
