package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/report"
)

func exportCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "export osworld RUN_DIR... --out DIR",
		Short: "Write the results of plans/osworld.yaml in the layout that OSWorld's show_result.py reads",
		Long: `Write the results of plans/osworld.yaml in the layout that OSWorld's show_result.py reads.
Several folders are the shards of one run. A job that was not measured gets no result, and is named.`,
		Example: "  cuaplan export osworld runs/night --out results",
		Args: cobra.MatchAll(cobra.MinimumNArgs(2), func(_ *cobra.Command, args []string) error {
			if args[0] != "osworld" {
				return fmt.Errorf("there is no layout %q; the only one is osworld", args[0])
			}
			return nil
		}),
	}
	out := command.Flags().String("out", "", "a new or empty `DIR` for the results")
	_ = command.MarkFlagRequired("out") // it fails only for a flag that does not exist
	command.RunE = func(command *cobra.Command, args []string) error {
		export, err := report.ExportOSWorld(command.Context(), args[1:], *out, app.stages.Signatures())
		if _, wrongCall := errors.AsType[report.CallError](err); wrongCall {
			return usageError{err}
		} else if err != nil {
			return err
		}
		for _, note := range export.Notes {
			fmt.Fprintln(app.stdout, note)
		}
		fmt.Fprintf(app.stdout, "Wrote a result for %d of %s, under the model's name %s. %s names the rest.\n",
			export.Results, plain.Count(export.Jobs, "job"), plain.Line(export.Model),
			plain.Line(filepath.Join(*out, report.OSWorldNotesFile)))
		return nil
	}
	return command
}
