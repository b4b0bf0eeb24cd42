package lang

import (
	"slices"

	"github.com/cuaplan/cuaplan/internal/lang/formula"
)

// Recording is all that went into a Plan.
type Recording struct {
	// Path is the plan's file as the user named it, and Text its content.
	Path string `json:"path"`
	Text []byte `json:"text,omitempty"`
	// Dir is the plan's folder and WorkDir the one that paths in Set start from. Both are absolute.
	Dir     string `json:"dir"`
	WorkDir string `json:"work_dir"`
	// RunDir is where the run's folder was, which a Recorder adds.
	RunDir string            `json:"run_dir"`
	Set    map[string]string `json:"set"`
	Files  formula.Recording `json:"files,omitzero"`
	// Opened has the digest of each file that the plan gives for a handle, in the order of their paths.
	Opened []string `json:"opened"`
}

// Replay is Load from a recording. It reads nothing from the disk and looks for no program.
// An input that is a path, or a handle given by its path, stays unknown, and a stage that is lacking is opaque.
// Its error is always Problems.
func Replay(recording Recording, stages Signatures) (*Plan, error) {
	p := newPlan(recording, formula.ReplayFolder(recording.Files))
	root, problems := p.compile(stages)
	if len(problems) > 0 {
		return nil, p.file.Problems(problems)
	}
	p.rehearse() // for the jobs and the fingerprint; a later release may find mistakes in a plan that has run
	p.Fingerprint = p.takeFingerprint(root.Get("stages"))
	return p, nil
}

// WrittenConditions gives, by stage id, what a plan's text has for an input that is a Condition. It serves where
// the params and loaded files are not known, so a condition that reads a value of the plan cannot be evaluated.
// Stages of different groups can share an id.
func WrittenConditions(text []byte, stages Signatures, input string) map[string][]Condition {
	p := newPlan(Recording{Text: text}, formula.ReplayFolder(formula.Recording{}))
	p.compile(stages) // a param without its value is a mistake, and leaves the steps whole
	unknown, found := NewScope(p).withTypesOnly(), map[string][]Condition{}
	steps := slices.Clone(p.Steps)
	for _, s := range p.Steps {
		if s.Group != nil {
			steps = append(steps, s.Group.Steps...)
		}
	}
	for _, s := range steps {
		found[s.ID] = append(found[s.ID], Condition{s.conditions[s.node.Get("with").Get(input)], unknown})
	}
	return found
}
