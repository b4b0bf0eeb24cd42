package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// The matrix keys that name the arms and the tasks, unless Options names others.
const (
	armKey  = "arm"
	taskKey = "task"
)

// sizes counts the values of each matrix key.
func (g *Group) sizes() map[string]int {
	sizes, seen := map[string]int{}, map[runlog.Label]bool{}
	for _, job := range g.jobs {
		for _, value := range job.values {
			if !seen[value] {
				seen[value] = true
				sizes[value.Key]++
			}
		}
	}
	return sizes
}

// checkKeys refuses a key that no group's matrix has, and one key for both arms and tasks.
func checkKeys(groups []*Group, options Options) error {
	known := map[string]int{}
	for _, group := range groups {
		maps.Copy(known, group.sizes())
	}
	for _, given := range [][2]string{{"--by", options.By}, {"--task", options.Task}} {
		switch flag, key := given[0], given[1]; {
		case key == "" || known[key] > 0:
		case len(known) == 0:
			return wrongCall("%s %s: this run has no matrix; leave %[1]s out", flag, plain.Line(key))
		default:
			return wrongCall("%s %s: no matrix of this run has that key; %s",
				flag, plain.Line(key), plain.Line(plain.Suggest(key, slices.Sorted(maps.Keys(known)))))
		}
	}
	if options.Task == cmp.Or(options.By, armKey) {
		return wrongCall("--task %s: that key names the arms; give --by another", plain.Line(options.Task))
	}
	return nil
}

// assignKeys says which key names the arms and which the tasks. Where nothing says what a task is,
// the key with the fewest values is taken, since a wrong guess then widens an interval and never narrows it.
func (g *Group) assignKeys(options Options) {
	sizes := g.sizes()
	if by := cmp.Or(options.By, armKey); sizes[by] > 0 {
		g.By = by
		delete(sizes, by)
	}
	varying := slices.DeleteFunc(slices.Sorted(maps.Keys(sizes)), func(key string) bool { return sizes[key] == 1 })
	switch {
	case sizes[options.Task] > 0:
		g.TaskKey = options.Task
	case sizes[taskKey] > 0:
		g.TaskKey = taskKey
	case len(varying) > 0:
		g.TaskKey = slices.MinFunc(varying, func(a, b string) int { return sizes[a] - sizes[b] })
	}
	g.VariantKeys = slices.DeleteFunc(varying, func(key string) bool { return key == g.TaskKey })
}

// layOut sorts the jobs into arms and rows, and the rows into tasks, all in the matrix's order.
func (g *Group) layOut() {
	columns, rows, tasks := numbering{}, numbering{}, numbering{}
	for _, job := range g.jobs {
		job.Arm = g.ID
		if g.By != "" {
			job.Arm = job.Matrix[g.By]
		}
		if _, isNew := columns.of(job.Arm); isNew {
			g.armNames = append(g.armNames, job.Arm)
		}
		g.Repeats, g.Scored = max(g.Repeats, job.Repeat), g.Scored || job.hasPartialScore()
	}
	for _, job := range g.jobs {
		var names []string
		for _, value := range job.values {
			if value.Key != g.By {
				names = append(names, value.Name)
			}
		}
		job.Task = cmp.Or(strings.Join(names, " / "), g.ID)
		row, isNew := rows.of(fmt.Sprintf("%q", names)) // a name may hold the separator
		if isNew {
			g.Rows = append(g.Rows, &Row{Name: job.Task, Cells: make([]Cell, len(g.armNames))})
			task, isNew := tasks.of(job.Matrix[g.TaskKey])
			if isNew {
				g.tasks = append(g.tasks, nil)
			}
			g.tasks[task] = append(g.tasks[task], g.Rows[row])
		}
		column, _ := columns.of(job.Arm)
		g.Rows[row].Cells[column] = append(g.Rows[row].Cells[column], job)
	}
}

// numbering numbers names from 0, in the order in which they are first seen.
type numbering map[string]int

func (n numbering) of(name string) (number int, isNew bool) {
	number, seen := n[name]
	if !seen {
		number = len(n)
		n[name] = number
	}
	return number, !seen
}
