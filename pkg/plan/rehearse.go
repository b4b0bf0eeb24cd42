package plan

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/cuaplan/cuaplan/internal/plain"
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
	addresses []placedAddress
}

func (p *Plan) rehearse() []source.Mistake {
	var r rehearsal
	r.steps(p.steps, newScope(p))
	p.Forecast = Forecast{Jobs: r.jobs, Cost: r.cost}
	for _, s := range p.steps {
		if p.Forecast.Stages++; s.group != nil {
			p.Forecast.Stages += len(s.group.steps) - 1
		}
	}
	for _, used := range r.addresses {
		p.addresses = append(p.addresses, used.Address)
	}
	return r.problems
}

func (r *rehearsal) steps(steps []*step, in *scope) {
	for _, s := range steps {
		runs, certain := true, true
		if s.condition != nil {
			test := reading{scope: in}
			runs, certain = test.judge(s.condition, nil)
			runs = runs || !certain
			r.problems = append(r.problems, test.problems...)
		}
		view := in
		if runs && s.resetsSlot() {
			r.resets++
		}
		if !runs || r.oversize {
			view = in.child()
			view.blind = true
		}
		made := &outcome{open: true, wrong: true}
		if s.group != nil {
			r.group(s, view)
		} else if s.stage != nil {
			made = r.stage(s, view, certain)
		}
		if !runs {
			made = &outcome{}
		}
		in.outcomes[s.id] = made
	}
}

// stage checks one stage, and returns what is already known of its outputs.
func (r *rehearsal) stage(s *step, in *scope, certain bool) *outcome {
	inputs := bindInputs(s, in)
	review := &Review{inputs: inputs}
	preview := s.stage.check(review, inputs.value)
	after := reading{scope: in, own: &outcome{open: true}}
	for _, expect := range s.expects {
		after.judge(expect, nil)
	}
	before := len(r.problems)
	r.problems = slices.Concat(r.problems, inputs.problems, after.problems)
	if inputs.absent != nil && s.always {
		return &outcome{}
	} else if inputs.absent != nil && certain {
		r.problems = append(r.problems, *inputs.absent)
	}
	if !in.blind {
		r.cost = r.cost.plus(review.cost)
		r.addresses = append(r.addresses, inputs.addresses...)
	}
	if len(r.problems) > before {
		return &outcome{open: true, wrong: true}
	}
	return &outcome{open: true, values: valuesOf(s.stage, preview, false)}
}

func (r *rehearsal) group(s *step, in *scope) {
	g := s.group
	l, b := layOut(s, in)
	g.planned = l
	r.problems = append(r.problems, b.problems...)
	if b.absent != nil {
		r.problems = append(r.problems, *b.absent)
	}
	unsure := slices.ContainsFunc(g.steps, func(s *step) bool { return s.stage == nil })
	if g.slots != nil && l.NeedsReset && len(g.steps) > 0 && !unsure && !slices.ContainsFunc(g.steps, (*step).resetsSlot) {
		r.report(s.node.Pos, "a group with slots needs a `command` with always: true that resets the slot after each job, or needs_reset: false")
	}
	r.jobs, r.jobStages = r.jobs+len(l.jobs), r.jobStages+len(l.jobs)*len(g.steps)
	if !r.oversize && (r.jobs > maxJobs || r.jobStages > maxJobStages) {
		r.oversize = true
		r.report(s.node.Pos, "with this group the plan passes a limit: %d jobs, or %d stages over all jobs; split it into several plans", maxJobs, maxJobStages)
	}
	if len(l.jobs) == 0 || r.oversize {
		view := in.child()
		view.blind = true
		r.steps(g.steps, view)
		return
	}
	jobs := jobRehearsal{group: g, outer: in, first: map[source.Pos]*jobMistake{}, users: map[string]*slot{}}
	cost := jobs.all(l)
	if l.MaxCostUSD != nil {
		cost.USD = math.Min(cost.USD, *l.MaxCostUSD)
	}
	r.cost = r.cost.plus(cost)
	r.problems = append(r.problems, jobs.mistakes()...)
}

// jobRehearsal rehearses a group's jobs, and reports a mistake once however many of them have it.
type jobRehearsal struct {
	group *group
	outer *scope
	runs  int
	first map[source.Pos]*jobMistake
	// users maps each server to the slot whose jobs use it.
	users map[string]*slot
}

type jobMistake struct {
	messages []string
	job      string
	count    int
}

func (j *jobRehearsal) all(l layout) (total Cost) {
	kinds, turns, sample := l.byKind(), map[string]int{}, map[string]*job{}
	began := time.Now()
	for _, each := range l.jobs {
		if len(j.first) > 0 && time.Since(began) > 2*time.Second {
			return total // the plan is refused anyway, and each job may take seconds to be refused
		}
		slots := kinds[each.kind]
		if l.slots == nil {
			slots = kinds[""]
		}
		cost := j.one(each, slots[turns[each.kind]%len(slots)])
		total = total.plus(cost)
		turns[each.kind]++
		sample[each.kind] = each
	}
	// With more slots than jobs, some have not had a turn.
	for _, s := range l.slots {
		if sample[s.kind] != nil && slices.Index(kinds[s.kind], s) >= turns[s.kind] {
			j.one(sample[s.kind], s)
		}
	}
	return total
}

func (j *jobRehearsal) one(each *job, on *slot) Cost {
	var r rehearsal
	r.steps(j.group.steps, each.enter(j.outer, on))
	if i := slices.IndexFunc(j.group.steps, (*step).resetsSlot); i >= 0 && r.resets == 0 && j.group.slots != nil && j.group.planned.NeedsReset {
		r.report(j.group.steps[i].node.Pos, "every reset's `if` is false, so the slot would be left dirty; give each job a reset, or say needs_reset: false")
	}
	for _, used := range r.addresses {
		if j.group.slots == nil {
			j.group.sharedAddress = used.Address
		} else if other := j.users[used.Server()]; other != nil && other != on {
			r.report(used.Pos, "jobs on different slots would use %s at once; take the address from the slot, as in ${{ slot.url }}", used.Address)
		} else {
			j.users[used.Server()] = on
		}
	}
	j.runs++
	counted := map[source.Pos]bool{}
	for _, problem := range r.problems {
		if j.first[problem.Pos] == nil {
			j.first[problem.Pos] = &jobMistake{job: each.Key}
		}
		found := j.first[problem.Pos]
		if found.job == each.Key {
			found.messages = append(found.messages, problem.Message)
		}
		if !counted[problem.Pos] {
			found.count++
		}
		counted[problem.Pos] = true
	}
	return r.cost
}

func (j *jobRehearsal) mistakes() (found []source.Mistake) {
	for at, mistake := range j.first {
		prefix := ""
		if mistake.count == 1 && j.runs > 1 {
			prefix = fmt.Sprintf("in the job %s: ", mistake.job)
		} else if mistake.count < j.runs {
			prefix = fmt.Sprintf("in the job %s and %s: ", mistake.job, plain.Count(mistake.count-1, "other"))
		}
		for _, message := range mistake.messages {
			found = append(found, source.Mistake{Pos: at, Message: prefix + message})
		}
	}
	return found
}
