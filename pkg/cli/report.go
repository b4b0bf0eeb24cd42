package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/report"
)

func reportCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "report RUN_DIR... --out DIR",
		Short: "Print a run's pass rates and paired differences, and write them as a page, JSON and CSV",
		Long: `Print a run's pass rates and paired differences, and write report.html, report.json and results.csv.
Several folders are the shards of one run, and each is verified first.
A job that was not measured is never counted as a result.`,
		Example: `  cuaplan report runs/overnight --out reports/overnight
  cuaplan report runs/shard-* --out reports/all --by effort --margin 0.1
  cuaplan report runs/tonight --baseline runs/last-week --out reports/tonight --format junit`,
		Args: cobra.MinimumNArgs(1),
	}
	out := command.Flags().String("out", "", "a new or empty `DIR` for the report")
	options := reportFlags(command)
	_ = command.MarkFlagRequired("out") // it fails only for a flag that does not exist
	command.Flags().StringArrayVar(&options.Baseline, "baseline", nil,
		"an earlier run's `RUN_DIR`, once for each shard; exit 1 if an arm is worse than there")
	format := formatFlag(command, formatJSON, formatJUnit, formatGitHub)
	command.RunE = func(command *cobra.Command, runDirs []string) error {
		if forCI := format.name == formatJUnit || format.name == formatGitHub; forCI && len(options.Baseline) == 0 {
			return usageError{fmt.Errorf("--format %s says whether the run is worse than another; give --baseline", format)}
		}
		options.Stages = app.stages.Signatures()
		collectForReading()
		result, err := report.Write(command.Context(), runDirs, *out, *options)
		if _, wrongCall := errors.AsType[report.CallError](err); wrongCall {
			return usageError{err}
		} else if err != nil {
			return err
		}
		if err = printReport(app, result, format, *out); err == nil && result.Baseline != nil && result.Baseline.Regressed {
			return errFailed
		}
		return err
	}
	return command
}

func printReport(app *app, result report.Report, format *format, outDir string) error {
	switch format.name {
	case formatJSON:
		return printJSON(app.stdout, result)
	case formatJUnit:
		return printJUnit(app.stdout, result.Name, baselineResults(result))
	case formatGitHub:
		printGitHub(app.stdout, baselineResults(result))
	default:
		fmt.Fprint(app.stdout, result.Table())
		fmt.Fprintf(app.stderr, "Open %s to step through the episodes.\n", plain.Line(filepath.Join(outDir, report.PageFile)))
	}
	return nil
}

// reportFlags adds the flags that say what to compare.
func reportFlags(command *cobra.Command) *report.Options {
	options, flags := &report.Options{}, command.Flags()
	flags.StringVar(&options.By, "by", "", "the matrix `KEY` whose values are compared (default arm)")
	flags.StringVar(&options.Task, "task", "",
		"the matrix `KEY` whose values are the tasks, each of which counts once (default task)")
	flags.Float64Var(&options.Margin, "margin", 0.05, "arms whose pass rates differ by less than `P` are equivalent")
	flags.StringVar(&options.Split, "split", "", "give rates for each value of this `FIELD` of the tasks (default domain)")
	return options
}
