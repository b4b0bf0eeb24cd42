package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cuaplan/cuaplan/internal/loopback"
	"github.com/cuaplan/cuaplan/internal/report"
)

func viewCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "view RUN_DIR...",
		Short: "Serve the report's page for a run that is going or has ended",
		Long: `Serve the report's page for a run that is going or has ended, until Ctrl-C. It copies and writes nothing.
Stdout gets the URL, which holds a secret and works only on this machine. Several folders are the shards of one run.`,
		Example: `  cuaplan view runs/overnight
  cuaplan view runs/shard-* --port 8800`,
		Args: cobra.MinimumNArgs(1),
	}
	port := command.Flags().Uint16("port", 0, "the `PORT` of 127.0.0.1 to listen on (default: a free one)")
	options := reportFlags(command)
	command.RunE = func(command *cobra.Command, runDirs []string) error {
		live, err := report.Follow(runDirs, *options)
		if _, wrongCall := errors.AsType[report.CallError](err); wrongCall {
			return usageError{err}
		} else if err != nil {
			return err
		}
		server, err := loopback.Listen(*port)
		if err != nil {
			return fmt.Errorf("%w; give another --port, or leave it out", err)
		}
		fmt.Fprintln(app.stdout, server.URL)
		fmt.Fprintln(app.stderr, "Open that URL in a browser, and keep it to yourself. Ctrl-C stops the view, not the run.")
		return server.Serve(command.Context(), live.Handler(app.complain))
	}
	return command
}
