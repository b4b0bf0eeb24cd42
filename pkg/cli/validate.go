package cli

import (
	"context"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// bundlesAtOnce is more than most machines have cores, since a bundle may have to be read from the disk.
const bundlesAtOnce = 16

// validation is one bundle's result.
type validation struct {
	Bundle string `json:"bundle"`
	trace.Record
	seconds float64
}

func validateCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "validate BUNDLE...",
		Short: "Check that trace bundles are consistent, without a plan",
		Long: `Runs every standard check on each bundle, as the stage bundle-validate does. The exit status is 1 if any is blocked.
A pass means that the recorded trail is consistent, not that a live agent stayed in bounds.`,
		Example: `  cuaplan validate fixtures/bundles/library
  cuaplan validate traces/* --out records --format github`,
		Args: cobra.MinimumNArgs(1),
	}
	out := command.Flags().String("out", "",
		"a new or empty `DIR` for validation.json; several bundles get a folder each")
	format := formatFlag(command, formatJSON, formatGitHub, formatJUnit)
	command.RunE = func(command *cobra.Command, bundles []string) error {
		folders, err := recordFolders(bundles, *out)
		if err != nil {
			return usageError{err}
		}
		collectSeldom()
		record.SkipFlushes() // validating again costs less than waiting for the disk
		results, err := validateAll(command.Context(), bundles, folders)
		if err != nil {
			return err
		}
		if err := app.printValidations(results, format.name, *out); err != nil {
			return err
		}
		if countBlocked(results) > 0 {
			return errFailed
		}
		return nil
	}
	return command
}

func validateAll(ctx context.Context, bundles, folders []string) ([]validation, error) {
	results := make([]validation, len(bundles))
	var batch trace.Batch
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(bundlesAtOnce)
	for i, dir := range bundles {
		group.Go(func() error {
			start := time.Now()
			result, err := batch.Validate(ctx, dir)
			results[i] = validation{dir, result, time.Since(start).Seconds()}
			if err != nil || folders == nil {
				return err
			}
			return record.WriteJSON(filepath.Join(folders[i], trace.RecordFile), result)
		})
	}
	return results, group.Wait()
}

func countBlocked(results []validation) (blocked int) {
	for _, result := range results {
		if result.Status != trace.Pass {
			blocked++
		}
	}
	return blocked
}
