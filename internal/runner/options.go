package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/world"
)

// Options says how to run a plan. The zero value runs all of it.
type Options struct {
	// Dir is the run's folder: new or empty, unless Resume is set. The default is runs/NAME-TIME.
	Dir    string
	Mode   runlog.Mode
	Resume bool
	// RerunUnmeasured gives each job that was not measured a new attempt.
	RerunUnmeasured bool
	// AcceptChanges lets a resumption go on with a checker whose files have changed since it gave a verdict.
	AcceptChanges bool
	// Only names the jobs to run: keys with commas between them, in which * stands for any text.
	Only     string
	Shard    runlog.Shard
	Observer Observer
	// World is what the stages talk to. Without one they cannot reach AWS.
	World world.World
	// Abandon, once done, ends the `always` stages, which outlive the context of Run.
	Abandon context.Context
}

func (o Options) withDefaults() Options {
	if o.Mode == "" {
		o.Mode = runlog.Real
	}
	if o.Shard.Count == 0 {
		o.Shard.Count = 1
	}
	if o.Observer == nil {
		o.Observer = unobserved{}
	}
	o.World = o.World.WithDefaults()
	if o.Abandon == nil {
		o.Abandon = context.Background()
	}
	return o
}

// selects says whether this run is to do a job.
func (o Options) selects(j *lang.Job) bool {
	return j.Share%o.Shard.Count == o.Shard.Index && o.asksFor(j.Key)
}

// Refusal is the error of a run that did not start: nothing ran.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// check refuses options that do not fit the plan, and returns the addresses that the run is known to need.
func (o Options) check(p *lang.Plan) ([]lang.Address, error) {
	addresses, sharded := slices.Clone(p.Addresses), o.Shard.Count > 1
	switch {
	case len(p.Lacks) > 0 && o.Mode != runlog.DryRun:
		return nil, p.Lacks
	case p.Forecast.Jobs == 0 && (sharded || o.Only != "" || o.RerunUnmeasured):
		return nil, errors.New("--shard, --only and --rerun-unmeasured pick among a group's jobs, " +
			"and this plan has none")
	case sharded && len(addresses) > 0:
		return nil, fmt.Errorf("every shard would use %s, which a stage outside the groups names; "+
			"move that stage into a group with slots", addresses[0])
	}
	selected := false
	for _, s := range p.Steps {
		if s.Group == nil {
			continue
		}
		l, shared := s.Group.Planned, s.Group.SharedAddress
		slots, err := shareOfSlots(l, o.Shard)
		if err != nil {
			return nil, fmt.Errorf("in the group %s, %w", s.ID, err)
		} else if sharded && shared != "" && !l.LocalSlots {
			return nil, fmt.Errorf("every shard of the group %s would use %s; "+
				"give the group slots, or say local_slots: true if every machine has its own", s.ID, shared)
		}
		if most := l.MaxCostUSD; sharded && most != nil && *most/float64(o.Shard.Count) < s.Group.FirstCallUSD {
			return nil, fmt.Errorf("a shard's share of the max_cost_usd of %s has no room for a call, which could "+
				"cost $%.2f; raise it, or use fewer shards", s.ID, s.Group.FirstCallUSD)
		}
		addresses = append(append(addresses, shared), addressesOf(slots)...)
		selected = selected || slices.ContainsFunc(l.Jobs, o.selects)
	}
	return addresses, o.checkOnly(p.JobKeys(), selected)
}
