package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/world"
)

// Options says how to run a plan. The zero value is a real run of all of it.
type Options struct {
	// Dir is the run's folder: new or empty, unless Resume is set. The default is runs/NAME-TIME.
	Dir    string
	Mode   Mode
	Resume bool
	// RerunUnmeasured gives each job that was not Measured a new attempt.
	RerunUnmeasured bool
	// Only is the key of the one job to run.
	Only     string
	Shard    Shard
	Observer Observer
	// Measured says whether an attempt gave a result. By default, one that passed or failed did.
	Measured func(Attempt) bool
	// World is what the stages talk to. Without one they cannot reach AWS.
	World world.World
	// Abandon, once done, ends the `always` stages, which outlive the context of Run.
	Abandon context.Context
}

// Observer follows a run. Jobs call it side by side. Outside a group, job is empty.
type Observer interface {
	Progress(job, stage, text string)
	StageEnded(job string, result Result)
	GroupStarted(tally Tally)
	JobEnded(job string, attempt Attempt, tally Tally)
}

// Tally counts the jobs of a group that this run is to do, those done before a resumption included.
type Tally struct {
	Group                   string
	Total, Done, Unmeasured int
	Slots                   int
	SpentUSD                float64
}

type unobserved struct{}

func (unobserved) Progress(_, _, _ string)         {}
func (unobserved) StageEnded(string, Result)       {}
func (unobserved) GroupStarted(Tally)              {}
func (unobserved) JobEnded(string, Attempt, Tally) {}

func (o Options) withDefaults() Options {
	if o.Mode == "" {
		o.Mode = Real
	}
	if o.Shard.Count == 0 {
		o.Shard.Count = 1
	}
	if o.Observer == nil {
		o.Observer = unobserved{}
	}
	if o.Measured == nil {
		o.Measured = func(a Attempt) bool { return a.Status == Passed || a.Status == Failed }
	}
	o.World = o.World.WithDefaults()
	if o.Abandon == nil {
		o.Abandon = context.Background()
	}
	return o
}

// selects says whether this run is to do a job.
func (o Options) selects(j *job) bool {
	return j.share%o.Shard.Count == o.Shard.Index && (o.Only == "" || o.Only == j.Key)
}

// Refusal is the error of a run that did not start: nothing ran.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// checkOptions refuses options that do not fit the plan, and returns the addresses that the run is known to need.
func (p *Plan) checkOptions(o Options) ([]Address, error) {
	addresses, sharded := slices.Clone(p.addresses), o.Shard.Count > 1
	switch {
	case len(p.Lacks) > 0 && o.Mode != DryRun:
		return nil, p.Lacks
	case p.Forecast.Jobs == 0 && (sharded || o.Only != "" || o.RerunUnmeasured):
		return nil, fmt.Errorf("--shard, --only and --rerun-unmeasured pick among a group's jobs, and this plan has none")
	case sharded && len(addresses) > 0:
		return nil, fmt.Errorf("every shard would use %s, which a stage outside the groups names; move that stage into a group with slots", addresses[0])
	}
	selected := false
	for _, s := range p.steps {
		if s.group == nil {
			continue
		}
		l, shared := s.group.planned, s.group.sharedAddress
		slots, err := l.shareOfSlots(o.Shard)
		if err != nil {
			return nil, fmt.Errorf("in the group %s, %w", s.id, err)
		} else if sharded && shared != "" && !l.LocalSlots {
			return nil, fmt.Errorf("every shard of the group %s would use %s; give the group slots, or say local_slots: true if every machine has its own", s.id, shared)
		}
		addresses = append(append(addresses, shared), addressesOf(slots)...)
		selected = selected || slices.ContainsFunc(l.jobs, o.selects)
	}
	if o.Only != "" && !selected && slices.Contains(p.JobKeys(), o.Only) {
		return nil, fmt.Errorf("the job %s belongs to another shard", o.Only)
	} else if o.Only != "" && !selected {
		return nil, fmt.Errorf("the plan has no job %q; %s", o.Only, plain.Suggest(o.Only, p.JobKeys()))
	}
	return addresses, nil
}

func addressesOf(slots []*slot) []Address {
	addresses := make([]Address, len(slots))
	for i, s := range slots {
		addresses[i] = s.address
	}
	return addresses
}

// JobKeys lists the keys of the plan's jobs, in the order in which they start.
func (p *Plan) JobKeys() []string {
	var keys []string
	for _, s := range p.steps {
		if s.group != nil {
			for _, j := range s.group.planned.jobs {
				keys = append(keys, j.Key)
			}
		}
	}
	return keys
}
