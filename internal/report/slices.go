package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/plain"
)

const (
	defaultSplit = "domain"
	maxSlices    = 100
	// noValue is the slice of the tasks that lack the field.
	noValue = "(none)"
)

// Slice is a group's arms over the tasks that share a value of one field.
// It has no verdict: among many slices, one would differ by chance.
type Slice struct {
	Group string `json:"group"`
	Field string `json:"field"`
	Value string `json:"value"`
	Tasks int    `json:"tasks"`
	Arms  []Arm  `json:"arms"`
}

// describeRows gives each row its task's fields and an instruction.
func (g *Group) describeRows(fields lang.MatrixFields) {
	for _, row := range g.Rows {
		row.fields = fields[g.ID][lang.Label{Key: g.TaskKey, Name: row.jobs()[0].Matrix[g.TaskKey]}]
		row.Instruction = plain.Short(oneLine(cmp.Or(row.instructions()...)), 200)
	}
}

// split leaves whole a group in which no task has the field. So it does where the default gives too many slices.
func (g *Group) split(asked string) error {
	field := cmp.Or(asked, defaultSplit)
	valueOf := func(row *Row) string { return cmp.Or(oneLine(row.fields[field]), noValue) }
	byValue := map[string][][]*Row{}
	for _, task := range g.tasks {
		value := valueOf(task[0])
		byValue[value] = append(byValue[value], task)
	}
	switch tooMany := len(byValue) > maxSlices; {
	case tooMany && asked != "":
		return wrongCall("--split %s: the tasks have %d values of it, and the limit is %d",
			plain.Line(field), len(byValue), maxSlices)
	case tooMany || len(byValue[noValue]) == len(g.tasks):
		return nil
	}
	for _, value := range slices.Sorted(maps.Keys(byValue)) {
		tasks := byValue[value]
		g.Slices = append(g.Slices, Slice{g.ID, field, value, len(tasks), g.armsOver(tasks)})
	}
	for _, row := range g.Rows {
		row.Slice = valueOf(row)
	}
	return nil
}

// unknownField says why --split gave no slice.
func unknownField(field string, report Report) error {
	known := map[string]string{}
	for _, group := range report.Groups {
		for _, row := range group.Rows {
			maps.Copy(known, row.fields)
		}
	}
	switch field = plain.Line(field); {
	case len(known) > 0:
		return wrongCall("--split %s: no task has a value for that field; %s",
			field, plain.Line(plain.Suggest(field, slices.Sorted(maps.Keys(known)))))
	case report.Shards[0].run.SchemaVersion == 1:
		return wrongCall("--split %s: a run of format 1 kept only the fields of tasks that its plan wrote out", field)
	}
	return wrongCall("--split %s: the tasks of this run have no fields; leave --split out", field)
}
