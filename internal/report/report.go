// Package report turns sealed run folders into pass rates, paired comparisons and a page.
//
// Write, below, reads the shards (shards.go), lays each group's jobs out as tasks by arms
// (layout.go) and sums them up (arms.go). What counts as a result is decided in package runs.
package report

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// The files of a report.
const (
	JSONFile = "report.json"
	PageFile = "report.html"
)

// Options says what to compare.
type Options struct {
	// By is the matrix key whose values are the arms. If it is empty, that is `arm` where a matrix has it.
	By string
	// Task is the matrix key whose values are the tasks. If it is empty, that is `task` where a matrix has it.
	Task string
	// Margin is the largest difference in pass rate that does not matter.
	Margin float64
}

func (o Options) check() error {
	if !(o.Margin > 0 && o.Margin < 1) {
		return wrongCall("--margin is %v, and must lie between 0 and 1: 0.05 means five points of pass rate", o.Margin)
	}
	return nil
}

// CallError says that the arguments are wrong, not the records.
type CallError struct{ error }

func wrongCall(format string, args ...any) error { return CallError{fmt.Errorf(format, args...)} }

// Report is a report.json.
type Report struct {
	record.Header
	Name          string      `json:"name"`
	Mode          runlog.Mode `json:"mode"`
	Fingerprint   string      `json:"fingerprint"`
	Shards        []Shard     `json:"shards"`
	MissingShards []int       `json:"missing_shards"`
	// ChargedUSD covers the whole run, preflights too.
	ChargedUSD float64 `json:"charged_usd"`
	Margin     float64 `json:"margin"`
	// Notes holds what a reader must know before quoting a number.
	Notes       []string     `json:"notes"`
	Arms        []Arm        `json:"arms"`
	Comparisons []Comparison `json:"comparisons"`
	Jobs        []*Job       `json:"jobs"`

	Groups []*Group `json:"-"`
	// Provisional says that the folders were not verified, and may yet change.
	Provisional bool `json:"-"`
}

// Write reports on the shards of one run, and saves the report in outDir.
func Write(ctx context.Context, runDirs []string, outDir string, options Options) (Report, error) {
	if err := options.check(); err != nil {
		return Report{}, err
	}
	if outDir == "" {
		return Report{}, wrongCall("--out is empty; name a new or empty folder")
	}
	if err := cmp.Or(record.RequireEmpty(outDir), record.RequireOutside(outDir, runDirs)); err != nil {
		return Report{}, CallError{err}
	}
	var shards []Shard
	for _, dir := range runDirs {
		shard, err := openShard(dir)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return Report{}, err
		}
		shards = append(shards, shard)
	}
	return write(ctx, shards, outDir, options)
}

func write(ctx context.Context, shards []Shard, outDir string, options Options) (Report, error) {
	report, err := build(shards, options)
	if err != nil {
		return Report{}, err
	}
	if err := writePage(ctx, report, outDir); err != nil {
		return Report{}, err
	}
	return report, record.WriteJSON(filepath.Join(outDir, JSONFile), report)
}

func build(shards []Shard, options Options) (Report, error) {
	if err := arrange(shards); err != nil {
		return Report{}, err
	}
	groups, err := gather(shards)
	if err != nil {
		return Report{}, err
	}
	if err := checkKeys(groups, options); err != nil {
		return Report{}, err
	}
	run := shards[0].run
	report := Report{
		Header: record.NewHeader(run.Mock), Name: run.Name, Mode: run.Mode, Fingerprint: run.Fingerprint,
		Shards: shards, MissingShards: missingShards(shards), Margin: options.Margin, Groups: groups,
	}
	for _, shard := range shards {
		report.ChargedUSD += shard.run.SpentUSD
	}
	rows := 0
	for _, group := range report.Groups {
		group.assignKeys(options)
		group.layOut()
		for _, row := range group.Rows {
			rows++
			row.Number = rows
		}
		if err := group.sumUp(options.Margin); err != nil {
			return Report{}, err
		}
		report.Arms = append(report.Arms, group.Arms...)
		report.Comparisons = append(report.Comparisons, group.Comparisons...)
		report.Jobs = append(report.Jobs, group.jobs...)
	}
	report.Notes = notes(report)
	return report, nil
}
