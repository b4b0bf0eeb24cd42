package lang

// Scope has the values that a plan's stages, or one job's, can read so far. The rehearsal and the run both fill one.
type Scope struct {
	plan   *Plan
	parent *Scope
	// typesOnly hides every value, to check the types of a stage that will not run.
	typesOnly bool
	outputs   map[string]*Outputs
	// job has matrix, repeat and slot.
	job map[string]any
	// stageDir is the folder of the stage whose inputs are evaluated. It is empty outside a run.
	stageDir string
	// shared has the keys that Review.First has been given. Only the rehearsal has it.
	shared map[string]bool
}

// NewScope returns the scope of a plan's own stages, before any has run.
func NewScope(p *Plan) *Scope { return &Scope{plan: p, outputs: map[string]*Outputs{}} }

// Child returns a scope that sees s, and whose own outputs s does not see.
func (s *Scope) Child() *Scope {
	inner := NewScope(s.plan)
	inner.parent, inner.typesOnly, inner.shared = s, s.typesOnly, s.shared
	return inner
}

func (s *Scope) withTypesOnly() *Scope {
	inner := s.Child()
	inner.typesOnly = true
	return inner
}

// Set lets later steps read the outputs of a step.
func (s *Scope) Set(step *Step, made *Outputs) { s.outputs[step.ID] = made }

// Has says whether the step's outputs were set in this very scope.
func (s *Scope) Has(step *Step) bool { return s.outputs[step.ID] != nil }

func (s *Scope) outputsOf(id string) *Outputs {
	for ; s != nil; s = s.parent {
		if found := s.outputs[id]; found != nil {
			return found
		}
	}
	return &Outputs{}
}
