package lang

import (
	"maps"
	"math"
	"slices"

	"github.com/cuaplan/cuaplan/internal/source"
)

// rehearsal walks a plan as a run would, for every job, but calls each stage's Check in place of its Run.
type rehearsal struct {
	mistakes
	cost            Cost
	jobs, jobStages int
	// oversize says that the groups have passed a limit, so that no more jobs are to be laid out.
	oversize bool
	// resets counts the resets that may run.
	resets    int
	addresses []visit
	// batches is what the plan spends on, and loads the same for a job.
	batches      []Batch
	loads        []StageLoad
	firstCallUSD float64
}

func (p *Plan) rehearse() []source.Mistake {
	var r rehearsal
	in := NewScope(p)
	in.shared = map[string]bool{}
	r.steps(p.Steps, in)
	p.Forecast, p.Batches = Forecast{Jobs: r.jobs, Cost: r.cost}, r.batches
	for _, s := range p.Steps {
		if p.Forecast.Stages++; s.Group != nil {
			p.Forecast.Stages += len(s.Group.Steps) - 1
		}
	}
	for _, used := range r.addresses {
		p.Addresses = append(p.Addresses, used.Address)
	}
	return append(r.problems, checkVisits(r.addresses, nil)...)
}

func (r *rehearsal) steps(steps []*Step, in *Scope) {
	for _, s := range steps {
		ev := evaluator{scope: in}
		runs, certain := ev.mayRun(s)
		r.problems = append(r.problems, ev.problems...)
		view := in
		if runs && s.ResetsSlot() {
			r.resets++
		}
		if !runs || r.oversize {
			view = in.withTypesOnly()
		}
		r.checkParams(s, view)
		made := &Outputs{moreToCome: true, mistaken: true}
		if s.Group != nil {
			r.group(s, view)
		} else if s.Stage != nil {
			made = r.stage(s, view, certain)
		}
		if !runs {
			made = &Outputs{}
		}
		in.outputs[s.ID] = made
	}
}

// stage checks one stage, and returns what is already known of its outputs.
func (r *rehearsal) stage(s *Step, in *Scope, certain bool) *Outputs {
	inputs := bindInputs(s, in)
	review := &Review{inputs: inputs}
	preview := s.Stage.Check(review, inputs.Value)
	after := evaluator{scope: in, own: &Outputs{moreToCome: true}}
	for _, expect := range s.expects {
		after.test(expect, nil)
	}
	before := len(r.problems)
	r.problems = slices.Concat(r.problems, inputs.problems, after.problems)
	if inputs.absent != nil && s.Always {
		return &Outputs{}
	} else if inputs.absent != nil && certain {
		r.problems = append(r.problems, *inputs.absent)
	}
	if !in.typesOnly {
		r.cost = r.cost.plus(review.cost)
		r.noteStage(review)
		r.firstCallUSD = max(r.firstCallUSD, review.firstCallUSD)
		for _, address := range inputs.addresses {
			r.addresses = append(r.addresses, visit{address, s, review.cost.Calls > 0, review.judges})
		}
	}
	if len(r.problems) > before {
		return &Outputs{moreToCome: true, mistaken: true}
	}
	return &Outputs{moreToCome: true, values: valuesOf(s.Stage, preview, false)}
}

func (r *rehearsal) group(s *Step, in *Scope) {
	g := s.Group
	l, b := layOut(s, in)
	g.Planned = l
	r.problems = append(r.problems, b.problems...)
	if b.absent != nil {
		r.problems = append(r.problems, *b.absent)
	}
	unsure := slices.ContainsFunc(g.Steps, func(s *Step) bool { return s.Stage == nil })
	needsReset := g.slots != nil && l.NeedsReset && len(g.Steps) > 0
	if needsReset && !unsure && !slices.ContainsFunc(g.Steps, (*Step).ResetsSlot) {
		r.report(s.node.Pos, "a group with slots needs a `command` with always: true "+
			"that resets the slot after each job, or needs_reset: false")
	}
	r.jobs, r.jobStages = r.jobs+len(l.Jobs), r.jobStages+len(l.Jobs)*len(g.Steps)
	if !r.oversize && (r.jobs > maxJobs || r.jobStages > maxJobStages) {
		r.oversize = true
		r.report(s.node.Pos, "with this group the plan passes a limit: %d jobs, or %d stages over all jobs; "+
			"split it into several plans", maxJobs, maxJobStages)
	}
	if len(l.Jobs) == 0 || r.oversize {
		r.steps(g.Steps, in.withTypesOnly())
		return
	}
	if l.MaxCostUSD != nil {
		// The budget may end the group before it does the work that a later group would share.
		in = in.Child()
		in.shared = maps.Clone(in.shared)
	}
	jobs := jobRehearsal{group: g, outer: in, first: map[source.Pos]*jobMistake{}, users: map[string]*Slot{}}
	cost := jobs.all(l)
	r.noteGroup(s.ID, l, jobs.loads)
	if l.MaxCostUSD != nil {
		cost.USD = math.Min(cost.USD, *l.MaxCostUSD)
	}
	if l.MaxCostUSD != nil && *l.MaxCostUSD < g.FirstCallUSD {
		r.report(s.node.Get("max_cost_usd").Pos, "max_cost_usd is $%g, but a job's first call could cost $%.2f, "+
			"so no call fits; raise it, or lower max_tokens", *l.MaxCostUSD, g.FirstCallUSD)
	}
	r.cost = r.cost.plus(cost)
	r.problems = append(r.problems, jobs.mistakes()...)
}
