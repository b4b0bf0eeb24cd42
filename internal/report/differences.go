package report

import (
	"cmp"
	"maps"
	"slices"
)

// Difference is a setting that is not the baseline's, in some tasks.
type Difference struct {
	Group string `json:"group"`
	// Arms is nil if it differs on every arm that is compared.
	Arms []string `json:"arms,omitempty"`
	// In is contract, task, job, a checker or a checker's files.
	In   string `json:"in"`
	Name string `json:"name"`
	// Baseline and Now are its values. They are left out if they vary by task, or could hold a secret.
	Baseline string `json:"baseline,omitempty"`
	Now      string `json:"now,omitempty"`
	Tasks    int    `json:"tasks"`
}

// isPrivate says that a setting may hold an instruction or a param's value, which report.json does not.
func (d Difference) isPrivate() bool {
	return d.In == inTask || d.Name == "command" || d.Name == "system_prompt"
}

// differencesOf compares what both runs have on record, for the arms of one group.
// A checker that did not run in one has no command there.
func differencesOf(pairings []pairing) ([]Difference, error) {
	found := map[[2]string]*Difference{}
	for _, rows := range pairings[0].group.tasks {
		counted := map[*Difference]bool{}
		for _, p := range pairings {
			ofTask, err := p.differencesIn(rows)
			if err != nil {
				return nil, err
			}
			for _, d := range ofTask {
				key := [2]string{d.In, d.Name}
				found[key] = cmp.Or(found[key], &d)
				found[key].merge(d, p.group.armNames[p.arm])
				counted[found[key]] = true
			}
		}
		for d := range counted {
			d.Tasks++
		}
	}
	var all []Difference
	for _, d := range found {
		if d.Group = pairings[0].group.ID; len(d.Arms) == len(pairings) {
			d.Arms = nil
		}
		all = append(all, *d)
	}
	slices.SortFunc(all, func(a, b Difference) int { return cmp.Or(cmp.Compare(a.In, b.In), cmp.Compare(a.Name, b.Name)) })
	return all, nil
}

func (d *Difference) merge(other Difference, arm string) {
	if d.isPrivate() || d.Baseline != other.Baseline || d.Now != other.Now {
		d.Baseline, d.Now = "", ""
	}
	if !slices.Contains(d.Arms, arm) {
		d.Arms = append(d.Arms, arm)
	}
}

func (p pairing) differencesIn(rows []*Row) (found []Difference, err error) {
	for _, row := range rows {
		before, errBefore := settingsOf(p.before[row], p.cellBefore(row))
		now, err := settingsOf(row, row.Cells[p.arm])
		if err = cmp.Or(errBefore, err); err != nil {
			return nil, err
		}
		found = append(found, now.against(before)...)
	}
	return found, nil
}

func (s settings) against(before settings) (found []Difference) {
	for in, values := range s {
		if len(values) == 0 || len(before[in]) == 0 {
			continue
		}
		names := maps.Clone(values)
		maps.Copy(names, before[in])
		for name := range names {
			if was, is := before[in][name], values[name]; was != is {
				found = append(found, Difference{In: in, Name: name, Baseline: cmp.Or(was, "none"), Now: cmp.Or(is, "none")})
			}
		}
	}
	return found
}
