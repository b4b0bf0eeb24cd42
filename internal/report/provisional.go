package report

import (
	"github.com/cuaplan/cuaplan/internal/runs"
)

// Provisional reports on folders as they stand, sealed or not. It verifies nothing and writes nothing.
func Provisional(folders []*runs.Folder, options Options) (Report, error) {
	if err := options.check(); err != nil {
		return Report{}, err
	}
	var shards []Shard
	for _, run := range folders {
		shards = append(shards, shardOf(run))
	}
	return build(shards, options)
}
