package report

import (
	"cmp"
	"maps"
	"slices"
)

// CheckerVersion is one version of a checker's file that changed during the run, and the jobs that it judged.
type CheckerVersion struct {
	Group  string   `json:"group"`
	Stage  string   `json:"stage"`
	File   string   `json:"file"`
	SHA256 string   `json:"sha256"`
	Jobs   []string `json:"jobs"`
}

// checkerVersions has a list for each file with more than one.
func (g *Group) checkerVersions() (changed [][]CheckerVersion) {
	byFile := map[[2]string][]CheckerVersion{}
	for _, job := range Cell(g.jobs).measured() {
		for _, stage := range job.last().Stages {
			if !stage.GaveVerdict() {
				continue
			}
			for name, digest := range stage.Programs {
				file := [2]string{stage.ID, name}
				at := slices.IndexFunc(byFile[file], func(v CheckerVersion) bool { return v.SHA256 == digest })
				if at < 0 {
					at = len(byFile[file])
					byFile[file] = append(byFile[file], CheckerVersion{g.ID, stage.ID, name, digest, nil})
				}
				byFile[file][at].Jobs = append(byFile[file][at].Jobs, job.Key)
			}
		}
	}
	changed = slices.DeleteFunc(slices.Collect(maps.Values(byFile)), func(v []CheckerVersion) bool { return len(v) < 2 })
	slices.SortFunc(changed, func(a, b []CheckerVersion) int {
		return cmp.Or(cmp.Compare(a[0].Stage, b[0].Stage), cmp.Compare(a[0].File, b[0].File))
	})
	return changed
}
