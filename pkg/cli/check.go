package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cuaplan/cuaplan/internal/forecast"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// checked is what `check` says of one plan.
type checked struct {
	Plan     string             `json:"plan"`
	Problems plan.Problems      `json:"problems"`
	Forecast *plan.Forecast     `json:"forecast"`
	Likely   *forecast.Forecast `json:"likely"`
	JobKeys  []string           `json:"job_keys"`
}

func checkCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "check PLAN...",
		Short: "Find every mistake in a plan, and forecast its cost and hours; runs nothing",
		Example: `  cuaplan check plans/*.yaml
  cuaplan check plans/rename-folder.yaml --set slot=5001
  cuaplan check plans/effort.yaml --like runs/pilot`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completePlans,
	}
	set, format := setFlag(command), formatFlag(command, formatJSON, formatGitHub)
	like := command.Flags().String("like", "", "take the forecast's assumptions from the run in this `DIR`")
	command.RunE = func(command *cobra.Command, paths []string) error {
		assumed := forecast.Defaults()
		if command.Flags().Changed("like") {
			var err error
			if assumed, err = forecast.Measure(*like); err != nil {
				return usageError{fmt.Errorf("--like %s: %w", *like, err)}
			}
		}
		var all []checked
		var wrong error
		for _, path := range paths {
			result := checked{Plan: path}
			loaded, err := app.load(command.Context(), path, set, "")
			if err == nil {
				result.Problems = loaded.Lacks
			} else if !errors.As(err, &result.Problems) {
				return err
			}
			if len(result.Problems) > 0 {
				wrong = usageError{errFailed}
			} else {
				result.Forecast, result.JobKeys = &loaded.Forecast, loaded.JobKeys()
				result.Likely = forecast.Of(loaded.Batches(), assumed)
			}
			all = append(all, result)
		}
		if format.name == formatJSON {
			return errors.Join(printJSON(app.stdout, all), wrong)
		}
		for _, result := range all {
			app.printChecked(result, format.name)
		}
		return wrong
	}
	return command
}

// load is plan.Load, which Ctrl-C does not have to wait for. resumed is the folder of the run to go on with, if any.
func (a *app) load(ctx context.Context, path string, set settings, resumed string) (*plan.Plan, error) {
	var loaded *plan.Plan
	done := make(chan error, 1)
	go func() {
		var err error
		if resumed == "" {
			loaded, err = plan.Load(path, a.stages, set)
		} else {
			loaded, err = plan.LoadToResume(resumed, path, a.stages, set)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return loaded, err
	case <-ctx.Done():
		return nil, errors.New("interrupted while the plan was being checked; nothing ran")
	}
}

func (a *app) printChecked(result checked, format string) {
	switch {
	case result.Forecast != nil:
		fmt.Fprintf(a.stdout, "%s: ok; %s\n", plain.Line(result.Plan), describeForecast(*result.Forecast))
		if result.Likely != nil {
			printLikely(a.stdout, result.Likely)
		}
	case format == formatGitHub:
		for _, problem := range result.Problems {
			printAnnotation(a.stdout, "error", plan.Note{File: problem.File, Line: problem.Line,
				Title: "mistake in the plan", Message: problem.Message})
		}
	default:
		fmt.Fprintln(a.stdout, result.Problems)
	}
}

func describeForecast(f plan.Forecast) string {
	text := plain.Count(f.Stages, "stage")
	if f.Jobs > 0 {
		text += ", " + plain.Count(f.Jobs, "job")
	}
	if f.Calls == 0 {
		return text + ", no model calls"
	}
	return fmt.Sprintf("%s, at most %s and an estimated $%.2f", text, plain.Count(f.Calls, "model call"), f.USD)
}
