package verify

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

const format1NotProved = "format 1 records no params or loaded files, so the plan was not evaluated again: " +
	"the jobs and their labels, each stage's inputs, `if`, `expect` and a `passes_when` that reads the plan's values " +
	"are taken on trust"

// replayed is the plan of one opening, as its recording gives it.
type replayed struct {
	*lang.Plan
	// runDir is where the run's folder was then.
	runDir string
	// jobs is by group and key.
	jobs map[string]map[string]*lang.Job
	// source has the digests of the recording and the plan's text.
	source [2]string
	// opaque says that this program lacks one of the plan's stages.
	opaque bool
}

// takeUp evaluates the plan of an opening, counted from 1, and compares it with the journal's stages and jobs.
func (a *audit) takeUp(opening int) (err error) {
	first, before, opened := a.openings[0], a.openings[max(opening-2, 0)], a.openings[opening-1]
	name := runlog.RecordingFile(opening)
	source := [2]string{a.run.Sums.Of(name), opened.PlanDigest}
	sameRun := opened.Mode == first.Mode && opened.Shard == first.Shard && opened.Fingerprint == first.Fingerprint
	a.opening, a.format = opening, opened.SchemaVersion
	a.views.Clear()
	switch {
	case !sameRun || opened.SchemaVersion < before.SchemaVersion:
		return errors.New("the run was resumed in another mode or shard, with another plan or in an older format")
	case opened.Shard.Index < 0 || opened.Shard.Index >= opened.Shard.Count:
		return errors.New("the run's shard is none of its shards")
	case opened.Mock != (opened.Mode != runlog.Real):
		return fmt.Errorf("the run's mode is %q, which does not go with its label mock: %v", opened.Mode, opened.Mock)
	case a.format == 1 && a.run.Has(name):
		return fmt.Errorf("the run says that it is of format 1, which had no %s", name)
	case a.format == 1:
		a.believe(format1NotProved)
	case a.plan == nil || a.plan.source != source:
		a.plan = nil // a plan can be large, so only one is held
		if a.plan, err = a.replayPlan(name, opened); err == nil {
			a.plan.source = source
		}
	}
	return err
}

func (a *audit) replayPlan(name string, opened runlog.Opening) (*replayed, error) {
	planFile := a.run.Log.PlanFile(opened.PlanDigest)
	if !a.run.Has(name) {
		return nil, fmt.Errorf("%s is missing, so the plan cannot be evaluated again", name)
	}
	text, err := a.read(".", planFile)
	if err != nil {
		return nil, err
	}
	recording, err := lang.ReadRecording(a.run.Path(name), text)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	plan, err := lang.Replay(recording, a.stages)
	if problems, wrong := errors.AsType[lang.Problems](err); wrong {
		// The message could quote a param.
		return nil, fmt.Errorf("with the params in %s, %s has a mistake on line %d", name, planFile, problems[0].Line)
	}
	p := &replayed{Plan: plan, runDir: recording.RunDir, jobs: map[string]map[string]*lang.Job{}}
	a.findOpaque(p, p.Steps)
	// What an opaque stage reads and loads is part of the fingerprint.
	if record.AsStored(p.Name) != opened.Name || p.Fingerprint != opened.Fingerprint && !p.opaque {
		return nil, fmt.Errorf("%s and %s do not give the run's name and fingerprint", planFile, name)
	}
	return p, a.sameOutline(p, "", p.Steps)
}

func (a *audit) findOpaque(p *replayed, steps []*lang.Step) {
	for _, s := range steps {
		if s.Group != nil {
			a.findOpaque(p, s.Group.Steps)
		} else if s.IsOpaque() {
			p.opaque = true
			a.believe("this program lacks the stage %q, so its inputs, all that reads its outputs "+
				"and the run's fingerprint are taken on trust", s.Uses())
		}
	}
}

// sameOutline compares the steps of a group, or the plan's own, with those that the journal lists.
func (a *audit) sameOutline(p *replayed, group string, steps []*lang.Step) error {
	listed, _ := a.run.Log.Outline(group)
	same := func(s *lang.Step, result runlog.Result) bool {
		return reflect.DeepEqual(result, runlog.Result{ID: s.ID, Uses: s.Uses(), Always: s.Always})
	}
	if !slices.EqualFunc(steps, listed, same) {
		return fmt.Errorf("the stages in %s are not those of the plan", runlog.RunFile)
	}
	for _, s := range steps {
		if s.Group == nil {
			continue
		}
		if err := errors.Join(a.sameOutline(p, s.ID, s.Group.Steps), a.sameJobs(p, s)); err != nil {
			return err
		}
	}
	return nil
}

func (a *audit) sameJobs(p *replayed, group *lang.Step) error {
	planned := group.Group.Planned.Jobs
	_, listed := a.run.Log.Outline(group.ID)
	if p.opaque && (len(planned) == 0 || len(listed) == 0) {
		return nil // an opaque stage may give the matrix or decide the group's `if`
	} else if len(planned) != len(listed) {
		return fmt.Errorf("the plan gives the group %s %d jobs, but %s has %d",
			group.ID, len(planned), runlog.RunFile, len(listed))
	}
	p.jobs[group.ID] = make(map[string]*lang.Job, len(planned))
	sameLabel := func(own lang.Label, other runlog.Label) bool {
		return own.Key == other.Key && record.AsStored(own.Name) == other.Name
	}
	for i, job := range planned {
		other := listed[i]
		samePlace := job.Key == other.Key && job.Repeat == other.Repeat && job.Share%a.run.Shard.Count == other.Shard
		if !samePlace || !slices.EqualFunc(job.Values, other.Values, sameLabel) {
			return fmt.Errorf("job %d of the group %s is %s in the plan, but has another key, label, repeat or shard in %s",
				i+1, group.ID, job.Key, runlog.RunFile)
		}
		p.jobs[group.ID][job.Key] = job
	}
	return nil
}
