package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/internal/source"
	"github.com/cuaplan/cuaplan/internal/verify"
)

func openShards(ctx context.Context, dirs []string, stages lang.Signatures) (shards []Shard, err error) {
	for _, dir := range dirs {
		shard, err := openShard(ctx, dir, stages)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		shards = append(shards, shard)
	}
	return shards, nil
}

// openShard takes only a sealed folder that verifies, so that no rate comes from a run that is forged or may change.
func openShard(ctx context.Context, dir string, stages lang.Signatures) (Shard, error) {
	if !runs.IsRun(dir) { // hashing a folder that is no run, such as a home folder, would take long
		return Shard{}, wrongCall("%s is not a run folder; "+
			"name the folder that holds %s, or one such folder for each shard", dir, runlog.RunFile)
	}
	run, err := runs.Open(dir)
	switch _, brokenSeal := errors.AsType[runs.SealError](err); {
	case brokenSeal:
		first, _, _ := strings.Cut(err.Error(), "\n")
		return Shard{}, fmt.Errorf("%s does not match its seal: %s; `cuaplan verify` lists every difference",
			dir, plain.Line(first))
	case !run.Sealed():
		return Shard{}, fmt.Errorf("%s has no %s, so its run is still going or was cut off; "+
			"wait for it, or finish it with `cuaplan run --resume`", dir, record.SumsFile)
	case err != nil:
		return Shard{}, notVerified(dir, err.Error())
	}
	found, err := verify.Folder(ctx, run, stages)
	if err != nil {
		return Shard{}, err
	} else if !found.Verified {
		return Shard{}, notVerified(dir, found.Problems[0])
	}
	shard := shardOf(run)
	shard.NotProved, shard.ownsFolder = found.NotProved, true
	return shard, nil
}

func notVerified(dir, problem string) error {
	return fmt.Errorf("%s does not verify, so no rate can be taken from it: %s; `cuaplan verify` lists every problem",
		dir, plain.Short(problem, maxReason))
}

// taskFields evaluates the matrices of the shard's plan again.
func (s Shard) taskFields() (lang.MatrixFields, error) {
	if !s.run.Has(runlog.CopyFile) {
		return nil, nil
	}
	text, err := record.ReadLimited(s.run.Path(runlog.CopyFile), source.MaxBytes)
	if name := runlog.RecordingFile(1); err == nil && s.run.Has(name) {
		recording, err := lang.ReadRecording(s.run.Path(name), text)
		return lang.RecordedFields(recording), err
	}
	return lang.WrittenFields(text), err // format 1 has no recording
}
