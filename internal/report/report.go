// Package report turns sealed run folders into pass rates, paired comparisons and a page.
//
// Write, below, opens and verifies the shards (open.go). build.go gathers their jobs, lays each group out as tasks
// by arms (layout.go), and sums them up (arms.go, compare.go, slices.go, baseline.go).
// What counts as a result is decided in package runs.
package report

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// The files of a report.
const (
	JSONFile = "report.json"
	PageFile = "report.html"
	CSVFile  = "results.csv"
)

// Options says what to compare.
type Options struct {
	// By is the matrix key whose values are the arms. If it is empty, that is `arm` where a matrix has it.
	By string
	// Task is the matrix key whose values are the tasks. If it is empty, that is `task` where a matrix has it.
	Task string
	// Margin is the largest difference in pass rate that does not matter.
	Margin float64
	// Split is the field of a task whose values are the slices. If it is empty, that is `domain` where tasks have it.
	Split string

	// Baseline has the folders of an earlier run, and Stages those that a folder is verified with. Only Write reads them.
	Baseline []string
	Stages   lang.Signatures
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
	Name string      `json:"name"`
	Mode runlog.Mode `json:"mode"`
	// Protocol and Model are empty in a run without a contract. Several are joined with "and".
	Protocol      string  `json:"protocol"`
	Model         string  `json:"model"`
	Fingerprint   string  `json:"fingerprint"`
	Shards        []Shard `json:"shards"`
	MissingShards []int   `json:"missing_shards"`
	// ChargedUSD covers the whole run, and PreflightUSD is the part of it that went on preflights.
	ChargedUSD   float64 `json:"charged_usd"`
	PreflightUSD float64 `json:"preflight_usd"`
	Margin       float64 `json:"margin"`
	// Notes holds what a reader must know before quoting a number.
	Notes           []string         `json:"notes"`
	Arms            []Arm            `json:"arms"`
	Comparisons     []Comparison     `json:"comparisons"`
	Slices          []Slice          `json:"slices"`
	Causes          []Cause          `json:"causes"`
	CheckerVersions []CheckerVersion `json:"checker_versions"`
	Baseline        *Baseline        `json:"baseline,omitzero"`
	Jobs            []*Job           `json:"jobs"`

	Groups []*Group `json:"-"`
}

// Write reports on the shards of one run, and saves the report in outDir.
func Write(ctx context.Context, runDirs []string, outDir string, options Options) (Report, error) {
	if err := options.check(); err != nil {
		return Report{}, err
	}
	if outDir == "" {
		return Report{}, wrongCall("--out is empty; name a new or empty folder")
	}
	read := slices.Concat(runDirs, options.Baseline)
	if err := cmp.Or(record.RequireEmpty(outDir), record.RequireOutside(outDir, read)); err != nil {
		return Report{}, CallError{err}
	}
	report, err := readRun(ctx, runDirs, options)
	if err != nil {
		return Report{}, err
	}
	if len(options.Baseline) > 0 {
		options.Split = "" // the baseline's tasks need not have the field
		earlier, err := readRun(ctx, options.Baseline, options)
		if err != nil {
			return Report{}, fmt.Errorf("--baseline: %w", err)
		}
		if err := report.compareWith(earlier); err != nil {
			return Report{}, err
		}
	}
	return report, report.save(ctx, outDir)
}

func readRun(ctx context.Context, dirs []string, options Options) (Report, error) {
	shards, err := openShards(ctx, dirs, options.Stages)
	if err != nil {
		return Report{}, err
	}
	return build(shards, options)
}

func (r Report) save(ctx context.Context, outDir string) error {
	if err := writePage(ctx, r, outDir); err != nil {
		return err
	}
	if err := record.WriteFile(filepath.Join(outDir, CSVFile), r.csv()); err != nil {
		return err
	}
	return record.WriteJSON(filepath.Join(outDir, JSONFile), r)
}
