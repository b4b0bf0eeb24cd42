package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// Shard is one sealed run folder. A run that was not split is shard 0 of 1.
type Shard struct {
	plan.Shard
	Status plan.Status `json:"status"`
	Seal   string      `json:"seal"`

	dir  string
	run  plan.Run
	sums record.Sums
}

// openShards gives the folders in the order of their shards, if they are parts of one run.
func openShards(ctx context.Context, dirs []string) ([]Shard, error) {
	var shards []Shard
	for _, dir := range dirs {
		shard, err := openShard(dir)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		for _, other := range shards {
			if conflict := other.conflict(shard); conflict != "" {
				return nil, wrongCall("%s and %s %s; report on each by itself", other.dir, dir, conflict)
			}
		}
		shards = append(shards, shard)
	}
	slices.SortFunc(shards, func(a, b Shard) int { return cmp.Compare(a.Index, b.Index) })
	return shards, nil
}

func openShard(dir string) (Shard, error) {
	// Hashing a folder that is no run, such as a home folder, would take long.
	if _, err := os.Stat(filepath.Join(dir, record.NoTrainingFile)); err != nil {
		return Shard{}, notARun(dir)
	}
	seal, sums, err := record.CheckSeal(dir)
	if errors.Is(err, record.ErrUnsealed) {
		return Shard{}, unsealed(dir)
	} else if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return Shard{}, fmt.Errorf("%s does not match its seal: %s; `cuaplan verify` lists every difference", dir, plain.Line(first))
	}
	run, err := plan.ReadRun(dir)
	if err != nil {
		return Shard{}, err
	}
	if share := run.Shard; share.Index < 0 || share.Index >= share.Count || share.Count > maxShards {
		return Shard{}, fmt.Errorf("%s says that it is shard %d of %d, which no run can be", dir, share.Index, share.Count)
	}
	return Shard{Shard: run.Shard, Status: run.Status, Seal: seal, dir: dir, run: run, sums: sums}, nil
}

const maxShards = 100_000

func notARun(dir string) error {
	return wrongCall("%s is not a run folder; name the folder that holds %s, or one such folder for each shard", dir, plan.RunFile)
}

func unsealed(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "plan.yaml")); errors.Is(err, fs.ErrNotExist) {
		return notARun(dir)
	}
	return fmt.Errorf("%s has no %s, so its run is still going or was cut off; wait for it, or finish it with `cuaplan run --resume`", dir, record.SumsFile)
}

// conflict says why two folders are not shards of one run, or is empty.
func (s Shard) conflict(other Shard) string {
	switch {
	case s.mode() != other.mode():
		return fmt.Sprintf("were run in different modes (%s and %s)", s.mode(), other.mode())
	case s.run.Fingerprint != other.run.Fingerprint:
		return "come from different plans: their stages, params or loaded files differ"
	case s.Count != other.Count:
		return fmt.Sprintf("may overlap: they are shards %d/%d and %d/%d, of different splits", s.Index, s.Count, other.Index, other.Count)
	case s.Index == other.Index:
		return fmt.Sprintf("overlap: both are shard %d/%d", s.Index, s.Count)
	}
	return ""
}

// mode tells a real run from one that was pointed at the mock without a flag.
func (s Shard) mode() string {
	if s.run.Mode == plan.Real && s.run.Mock {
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
