package report

import (
	"slices"
	"strings"
	"sync"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// contractSet holds each contract once, by its hash. Jobs add to it side by side.
type contractSet struct{ byHash sync.Map }

func (s *contractSet) keep(hash string, c contract.Contract) *contract.Contract {
	kept, _ := s.byHash.LoadOrStore(hash, &c)
	return kept.(*contract.Contract)
}

// contracts lists those that the jobs' episodes ran under.
func (c Cell) contracts() (all []*contract.Contract) {
	for _, job := range c {
		for _, used := range job.ranUnder {
			if !slices.Contains(all, used) {
				all = append(all, used)
			}
		}
	}
	return all
}

// frozenFiles lists the contracts that the run froze, which name its setting if it came to no episode.
func (s Shard) frozenFiles() (paths []string) {
	for result := range s.run.Results() {
		if result.Uses == builtin.FreezeStage && result.Status == runlog.Passed && s.run.Has(result.Dir, contract.FileName) {
			paths = append(paths, s.run.Path(result.Dir, contract.FileName))
		}
	}
	return paths
}

func readContracts(paths []string) (all []*contract.Contract, err error) {
	for _, path := range paths {
		file, err := contract.Read(path)
		if err != nil {
			return nil, err
		}
		all = append(all, &file.Contract)
	}
	return all, nil
}

// settingOf names the contracts' protocol and model. Several are joined with "and".
func settingOf(contracts []*contract.Contract) (protocol, model string) {
	var protocols, models []string
	for _, c := range contracts {
		protocols, models = append(protocols, c.Rules().Name), append(models, c.Model)
	}
	distinct := func(names []string) string {
		slices.Sort(names)
		return strings.Join(slices.Compact(names), " and ")
	}
	return distinct(protocols), distinct(models)
}
