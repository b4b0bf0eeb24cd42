package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cuaplan/cuaplan/internal/plain"
)

// baselineName stands for the earlier run in a comparison.
const baselineName = "baseline"

// Baseline is an earlier run, and how this one differs from it.
type Baseline struct {
	Name      string  `json:"name"`
	Protocol  string  `json:"protocol"`
	Model     string  `json:"model"`
	Shards    []Shard `json:"shards"`
	Regressed bool    `json:"regressed"`
	Against
}

// Against is a run, or one of its groups, beside a baseline.
type Against struct {
	// Comparisons has, for each arm of both runs, its pass rate less the baseline's.
	Comparisons []Comparison `json:"comparisons"`
	Differences []Difference `json:"differences"`
	Changed     []Change     `json:"changed_tasks"`
}

// Change is a task whose result on an arm is not the baseline's.
type Change struct {
	Group         string  `json:"group"`
	Arm           string  `json:"arm"`
	Task          string  `json:"task"`
	BaselineRate  float64 `json:"baseline_pass_rate"`
	Rate          float64 `json:"pass_rate"`
	BaselineScore float64 `json:"baseline_mean_score"`
	Score         float64 `json:"mean_score"`
	Worse         bool    `json:"worse"`
	// Address opens side by side the two jobs that show it best.
	Address string `json:"address"`
}

// pairing is one arm of a group in both runs.
type pairing struct {
	group  *Group
	arm    int
	scored bool
	// before has the baseline's row for each row that it has too, and its arm is at beforeArm.
	before    map[*Row]*Row
	beforeArm int
}

func (p pairing) cellBefore(row *Row) Cell {
	if before := p.before[row]; before != nil {
		return before.Cells[p.beforeArm]
	}
	return nil
}

// compareWith sets the report beside that of an earlier run.
func (r *Report) compareWith(earlier Report) error {
	if r.Mock != earlier.Mock {
		return wrongCall("one of the run and its --baseline is a mock run, which says nothing of the other")
	}
	pairings := r.pairWith(earlier)
	if len(pairings) == 0 {
		return wrongCall("the run and its --baseline have no task on the same arm, so nothing can be paired; "+
			"the run has %s, and the baseline %s", r.outline(), earlier.outline())
	}
	r.Baseline = &Baseline{Name: earlier.Name, Protocol: earlier.Protocol, Model: earlier.Model, Shards: earlier.Shards}
	for _, p := range pairings {
		g := p.group
		c := Comparison{Group: g.ID, Arm: g.armNames[p.arm], Baseline: baselineName}
		c.measure(columnOf(g.tasks, p.cellBefore), columnOf(g.tasks, onArm(p.arm)), r.Margin, len(pairings), p.scored)
		differences, err := p.differences()
		if err != nil {
			return err
		}
		found := Against{[]Comparison{c}, differences, p.changes()}
		g.Against = cmp.Or(g.Against, &Against{})
		g.Against.add(found)
		r.Baseline.add(found)
		r.Baseline.Regressed = r.Baseline.Regressed || c.Worse()
	}
	r.Notes = append(r.Notes, baselineNotes(*r, earlier, pairings)...)
	return nil
}

func (a *Against) add(more Against) {
	a.Comparisons = append(a.Comparisons, more.Comparisons...)
	a.Differences = append(a.Differences, more.Differences...)
	a.Changed = append(a.Changed, more.Changed...)
}

// pairWith matches groups and arms by name. A group that each run has only one of needs no name, nor does its sole arm.
func (r *Report) pairWith(earlier Report) (pairings []pairing) {
	for _, g := range r.Groups {
		at := slices.IndexFunc(earlier.Groups, func(other *Group) bool { return other.ID == g.ID })
		if len(r.Groups) == 1 && len(earlier.Groups) == 1 {
			at = 0
		} else if at < 0 {
			continue
		}
		old := earlier.Groups[at]
		before := g.rowsIn(old)
		for arm, name := range g.armNames {
			p := pairing{g, arm, g.Scored || old.Scored, before, slices.Index(old.armNames, name)}
			if g.By == "" && old.By == "" {
				p.beforeArm = 0
			}
			inBoth := func(row *Row) bool { return len(row.Cells[arm]) > 0 && len(p.cellBefore(row)) > 0 }
			if p.beforeArm >= 0 && slices.ContainsFunc(g.Rows, inBoth) {
				pairings = append(pairings, p)
			}
		}
	}
	return pairings
}

// rowsIn finds the group's rows in another run's, by task and variant.
func (g *Group) rowsIn(other *Group) map[*Row]*Row {
	keys := slices.Concat(g.VariantKeys, other.VariantKeys)
	identity := func(in *Group, row *Row) string {
		matrix := row.jobs()[0].Matrix
		names := []string{matrix[in.TaskKey]}
		for _, key := range keys {
			names = append(names, matrix[key])
		}
		return fmt.Sprintf("%q", names)
	}
	theirs, found := map[string]*Row{}, map[*Row]*Row{}
	for _, row := range other.Rows {
		theirs[identity(other, row)] = row
	}
	for _, row := range g.Rows {
		found[row] = theirs[identity(g, row)]
	}
	return found
}

// changes lists the tasks that got worse, and then those that got better.
func (p pairing) changes() []Change {
	var worse, better []Change
	for _, row := range p.group.Rows {
		before, now := p.cellBefore(row).measured(), row.Cells[p.arm].measured()
		if len(before) == 0 || len(now) == 0 {
			continue
		}
		c := Change{
			Group: p.group.ID, Arm: p.group.armNames[p.arm], Task: row.Name, BaselineRate: *before.mean(passes),
			Rate: *now.mean(passes), BaselineScore: *before.mean(scores), Score: *now.mean(scores),
		}
		if c.Rate == c.BaselineRate && math.Abs(c.Score-c.BaselineScore) < 1e-9 {
			continue
		}
		row.addBaseline(p.cellBefore(row)...)
		for _, job := range now {
			job.changed = true
		}
		if c.Worse = cmp.Or(c.Rate-c.BaselineRate, c.Score-c.BaselineScore) < 0; c.Worse {
			c.Address = slices.MaxFunc(before, byResult).Beside(slices.MinFunc(now, byResult))
			worse = append(worse, c)
		} else {
			c.Address = slices.MinFunc(before, byResult).Beside(slices.MaxFunc(now, byResult))
			better = append(better, c)
		}
	}
	return append(worse, better...)
}

func byResult(a, b *Job) int {
	return cmp.Or(cmp.Compare(passes(a), passes(b)), cmp.Compare(scores(a), scores(b)))
}

// outline names the arms and a task, to show why two runs do not pair.
func (r *Report) outline() string {
	if len(r.Groups) == 0 {
		return "no jobs"
	}
	g := r.Groups[0]
	return plain.Line(fmt.Sprintf("%s with tasks such as %s", plain.List(g.armNames), g.Rows[0].Name))
}
