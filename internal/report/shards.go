package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// Shard is one sealed run folder. A run that was not split is shard 0 of 1.
type Shard struct {
	runlog.Shard
	Status runlog.Status `json:"status"`
	Seal   string        `json:"seal"`
	// NotProved lists what `verify` could not check in a folder that it found true.
	NotProved []string `json:"not_proved"`

	run *runs.Folder
	// ownsFolder says that nobody else reads run.
	ownsFolder   bool
	preflightUSD float64
	accounts     map[string]*regexp.Regexp
	contracts    *contractSet
}

const maxShards = 100_000

// arrange puts the shards in order, if they are parts of one run.
func arrange(shards []Shard) error {
	for i, shard := range shards {
		if shard.Index < 0 || shard.Index >= shard.Count || shard.Count > maxShards {
			return fmt.Errorf("%s says that it is shard %d of %d, which no run can be",
				shard.run.Dir, shard.Index, shard.Count)
		}
		for _, other := range shards[:i] {
			if conflict := other.conflict(shard); conflict != "" {
				return wrongCall("%s and %s %s; to compare two runs, give the earlier one as --baseline",
					other.run.Dir, shard.run.Dir, conflict)
			}
		}
	}
	slices.SortFunc(shards, func(a, b Shard) int { return cmp.Compare(a.Index, b.Index) })
	return nil
}

func shardOf(run *runs.Folder) Shard {
	return Shard{
		Shard: run.Shard, Status: run.Status, Seal: run.Seal, run: run, accounts: accountsIn(run), contracts: &contractSet{},
		preflightUSD: preflightUSD(run),
	}
}

// conflict says why two folders are not shards of one run, or is empty.
func (s Shard) conflict(other Shard) string {
	switch {
	case s.mode() != other.mode():
		return fmt.Sprintf("were run in different modes (%s and %s)", s.mode(), other.mode())
	case s.run.Fingerprint != other.run.Fingerprint:
		return "come from different plans: their stages, params or loaded files differ"
	case s.Count != other.Count:
		return fmt.Sprintf("may overlap: they are shards %d/%d and %d/%d, of different splits",
			s.Index, s.Count, other.Index, other.Count)
	case s.Index == other.Index:
		return fmt.Sprintf("overlap: both are shard %d/%d", s.Index, s.Count)
	}
	return ""
}

// mode tells a real run from one that was pointed at the mock without a flag.
func (s Shard) mode() string {
	if s.run.Mode == runlog.Real && s.run.Mock {
		return "mock endpoint"
	}
	return plain.Line(string(s.run.Mode))
}

func missingShards(shards []Shard) []int {
	var missing []int
	for index := range shards[0].Count {
		if len(shards) > 0 && shards[0].Index == index {
			shards = shards[1:]
		} else {
			missing = append(missing, index)
		}
	}
	return missing
}
