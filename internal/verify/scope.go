package verify

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// This file rebuilds what the plan's expressions could read when a step was reached.

// groupAt is a group when the plan's own steps had so many results.
type groupAt struct {
	group string
	own   int
}

// groupView is what all attempts of a group then saw.
type groupView struct {
	scope *lang.Scope
	// slots is nil if the group has none, or they are not on record.
	slots []*lang.Slot
	// jobs has, by key, the values that the run saw. Those of the rehearsal hold only previews of handles.
	jobs map[string]*lang.Job
}

// scopeAt gives the scope in which a track stood at a mark, with the outputs of the results before it.
func (a *audit) scopeAt(t *runlog.Track, mark runlog.Mark, before []runlog.Result) (*lang.Scope, error) {
	p := a.plan
	scope := lang.NewScope(p.Plan)
	if t.Group != "" {
		view, err := a.viewOf(t.Group, mark)
		if err != nil {
			return nil, err
		}
		job := cmp.Or(view.jobs[t.Job], p.jobs[t.Group][t.Job])
		if scope, err = view.enter(job, t.Slot, p.Step(t.Group).Group); err != nil {
			return nil, err
		}
	}
	for _, result := range before {
		if _, err := a.setOutputs(scope, p.StepIn(t.Group, result.ID), result); err != nil {
			return nil, err
		}
	}
	return scope, nil
}

func (a *audit) viewOf(group string, mark runlog.Mark) (groupView, error) {
	view, _ := a.views.LoadOrStore(groupAt{group, mark.Own}, sync.OnceValues(func() (groupView, error) {
		own, step := a.run.Log.Own(), a.plan.Step(group)
		scope, err := a.scopeAt(own, mark, own.Results[:mark.Own])
		if err != nil {
			return groupView{}, err
		}
		view := groupView{scope, step.Group.Planned.Slots, map[string]*lang.Job{}}
		var layout lang.Layout
		if step.MayReadOutputs() {
			layout, _ = step.LayOut(scope)
		}
		for _, job := range layout.Jobs {
			view.jobs[job.Key] = job
		}
		if view.slots == nil && step.Group.HasSlots() { // an earlier stage gave them
			if view.slots = layout.Slots; view.slots == nil && a.run.Mode != runlog.DryRun {
				a.believe("the slots of the group %s do not follow from what is on record, and are taken on trust", group)
			}
		}
		return view, nil
	}))
	return view.(func() (groupView, error))()
}

// enter gives the scope of a job on a slot. The job is nil if an opaque stage gave the matrix.
func (v groupView) enter(job *lang.Job, slotName string, group *lang.Group) (*lang.Scope, error) {
	slot := lang.FindSlot(v.slots, slotName)
	switch {
	case job == nil:
		return v.scope.Child(), nil
	case v.slots == nil && (group.HasSlots() || slotName == ""):
		slot = &lang.Slot{}
	case slot == nil || !slot.Serves(job):
		return nil, errors.New("its slot is not one that the plan gives its job")
	}
	return job.Enter(v.scope, slot), nil
}

// setOutputs lets later steps read a result.
func (a *audit) setOutputs(scope *lang.Scope, s *lang.Step, result runlog.Result) (*lang.Outputs, error) {
	// A stage that broke may have made outputs which never reached the journal.
	unknown := result.Status == runlog.NotRun || result.Status == runlog.Error && result.Dir != "" && len(result.Outputs) == 0
	made := lang.OutputsLeftOut()
	if !unknown {
		var err error
		if made, err = s.OnRecord(lang.Recorded{Outputs: result.Outputs, Dir: result.Dir}, a.run.Dir); err != nil {
			return nil, fmt.Errorf("an output of %s has a value of the wrong kind", result.ID)
		}
	}
	scope.Set(s, made)
	return made, nil
}
