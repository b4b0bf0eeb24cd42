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
		Short: "Print a run's pass rates and paired differences, and write report.json and report.html",
		Long: `Print a run's pass rates and paired differences, and write report.json and report.html.
Several folders are the shards of one run. A job that was not measured is never counted as a result.`,
		Example: `  cuaplan report runs/overnight --out reports/overnight
  cuaplan report runs/shard-* --out reports/all --by effort --margin 0.1`,
		Args: cobra.MinimumNArgs(1),
	}
	out := command.Flags().String("out", "", "a new or empty `DIR` for the report")
	options := reportFlags(command)
	_ = command.MarkFlagRequired("out") // it fails only for a flag that does not exist
	format := formatFlag(command, formatJSON)
	command.RunE = func(command *cobra.Command, runDirs []string) error {
		result, err := report.Write(command.Context(), runDirs, *out, *options)
		if _, wrongCall := errors.AsType[report.CallError](err); wrongCall {
			return usageError{err}
		} else if err != nil {
			return err
		}
		if format.name == formatJSON {
			return printJSON(app.stdout, result)
		}
		fmt.Fprint(app.stdout, result.Table())
		fmt.Fprintf(app.stderr, "Open %s to step through the episodes.\n",
			plain.Line(filepath.Join(*out, report.PageFile)))
		return nil
	}
	return command
}

// reportFlags adds the flags that say what to compare.
func reportFlags(command *cobra.Command) *report.Options {
	options, flags := &report.Options{}, command.Flags()
	flags.StringVar(&options.By, "by", "", "the matrix `KEY` whose values are compared (default arm)")
	flags.StringVar(&options.Task, "task", "",
		"the matrix `KEY` whose values are the tasks, each of which counts once (default task)")
	flags.Float64Var(&options.Margin, "margin", 0.05, "arms whose pass rates differ by less than `P` are equivalent")
	return options
}
