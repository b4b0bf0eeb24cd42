package lang

import (
	"fmt"
	"slices"
	"time"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/source"
)

// jobRehearsal rehearses a group's jobs, and reports a mistake once however many of them have it.
type jobRehearsal struct {
	group *Group
	outer *Scope
	runs  int
	first map[source.Pos]*jobMistake
	// users maps each server to the slot whose jobs use it.
	users map[string]*Slot
	loads []JobLoad
}

type jobMistake struct {
	messages []string
	job      *Job
	count    int
}

func (j *jobRehearsal) all(l Layout) (total Cost) {
	kinds, turns, sample := l.SlotsByKind(), map[string]int{}, map[string]*Job{}
	began := time.Now()
	for _, each := range l.Jobs {
		if len(j.first) > 0 && time.Since(began) > 2*time.Second {
			return total // the plan is refused anyway, and each job may take seconds to be refused
		}
		slots := kinds[each.Kind]
		if l.Slots == nil {
			slots = kinds[""]
		}
		cost, loads := j.one(each, slots[turns[each.Kind]%len(slots)])
		total, j.loads = total.plus(cost), append(j.loads, JobLoad{each.Kind, loads})
		turns[each.Kind]++
		sample[each.Kind] = each
	}
	// With more slots than jobs, some have not had a turn.
	for _, s := range l.Slots {
		if sample[s.Kind] != nil && slices.Index(kinds[s.Kind], s) >= turns[s.Kind] {
			j.one(sample[s.Kind], s)
		}
	}
	return total
}

func (j *jobRehearsal) one(each *Job, on *Slot) (Cost, []StageLoad) {
	var r rehearsal
	r.steps(j.group.Steps, each.Enter(j.outer, on))
	leftDirty := j.group.HasSlots() && j.group.Planned.NeedsReset && r.resets == 0
	if i := slices.IndexFunc(j.group.Steps, (*Step).ResetsSlot); i >= 0 && leftDirty {
		r.report(j.group.Steps[i].node.Pos, "every reset's `if` is false, so the slot would be left dirty; "+
			"give each job a reset, or say needs_reset: false")
	}
	for _, used := range r.addresses {
		if j.group.slots == nil {
			j.group.SharedAddress = used.Address
		} else if other := j.users[used.Server()]; other != nil && other != on {
			r.report(used.Pos, "jobs on different slots would use %s at once; "+
				"take the address from the slot, as in ${{ slot.url }}", used.Address)
		} else {
			j.users[used.Server()] = on
		}
	}
	if len(r.problems) == 0 {
		r.problems = checkVisits(r.addresses, on)
	}
	j.group.MostForJobUSD = max(j.group.MostForJobUSD, r.cost.USD)
	j.group.FirstCallUSD = max(j.group.FirstCallUSD, r.firstCallUSD)
	j.runs++
	counted := map[source.Pos]bool{}
	for _, problem := range r.problems {
		if j.first[problem.Pos] == nil {
			j.first[problem.Pos] = &jobMistake{job: each}
		}
		found := j.first[problem.Pos]
		if found.job == each {
			found.messages = append(found.messages, problem.Message)
		}
		if !counted[problem.Pos] {
			found.count++
		}
		counted[problem.Pos] = true
	}
	return r.cost, r.loads
}

func (j *jobRehearsal) mistakes() (found []source.Mistake) {
	for at, mistake := range j.first {
		for _, message := range mistake.messages {
			prefix, job := "", mistake.job.Key+mistake.job.origins(message)
			if mistake.count == 1 && j.runs > 1 {
				prefix = fmt.Sprintf("in the job %s: ", job)
			} else if mistake.count < j.runs {
				prefix = fmt.Sprintf("in the job %s and %s: ", job, plain.Count(mistake.count-1, "other"))
			}
			found = append(found, source.Mistake{Pos: at, Message: prefix + message})
		}
	}
	return found
}
