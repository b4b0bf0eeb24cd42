package report

import (
	"fmt"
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
	for _, g := range r.Groups {
		own := slices.DeleteFunc(slices.Clone(pairings), func(p pairing) bool { return p.group != g })
		if len(own) == 0 {
			continue
		}
		differences, err := differencesOf(own)
		if err != nil {
			return err
		}
		g.Against = &Against{Differences: differences}
		for _, p := range own {
			c := Comparison{Group: g.ID, Arm: g.armNames[p.arm], Baseline: baselineName}
			c.measure(columnOf(g.tasks, p.cellBefore), columnOf(g.tasks, onArm(p.arm)), r.Margin, len(pairings), p.scored)
			g.Against.add(Against{Comparisons: []Comparison{c}, Changed: p.changes()})
		}
		r.Baseline.add(*g.Against)
	}
	r.Baseline.Regressed = slices.ContainsFunc(r.Baseline.Comparisons, Comparison.Worse)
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

// outline names the arms and a task, to show why two runs do not pair.
func (r *Report) outline() string {
	if len(r.Groups) == 0 {
		return "no jobs"
	}
	g := r.Groups[0]
	return plain.Line(fmt.Sprintf("%s with tasks such as %s", plain.List(g.armNames), g.Rows[0].Name))
}
