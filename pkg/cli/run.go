package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

type runFlags struct {
	plan.Options
	dryRun, mockModel bool
	scenario          string
	only              []string
	set               settings
	format            *format
}

func runCommand(app *app) *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:   "run PLAN",
		Short: "Check a plan, then run it",
		Example: `  cuaplan run plans/rename-folder.yaml --dry-run
  cuaplan run plans/rename-folder.yaml --set slot=5001 --out runs/first
  cuaplan run plans/vm-vs-oci.yaml --resume --rerun-unmeasured --out runs/night`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completePlans,
		RunE: func(command *cobra.Command, args []string) error {
			return app.run(command.Context(), args[0], f)
		},
	}
	f.set, f.format = setFlag(command), formatFlag(command, formatJSON, formatGitHub, formatJUnit)
	flags := command.Flags()
	flags.StringVar(&f.Dir, "out", "", "the run's folder, a new or empty `DIR` (default runs/NAME-TIME)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "use the mock model and a simulated desktop, and run no host command")
	flags.BoolVar(&f.mockModel, "mock-model", false, "use the mock model with real slots and real commands")
	flags.StringVar(&f.scenario, "scenario", "", "a `FILE` with the mock's turns, screenshots and faults")
	flags.BoolVar(&f.Resume, "resume", false, "go on with the run in --out")
	flags.BoolVar(&f.RerunUnmeasured, "rerun-unmeasured", false,
		"resume, and give each job that was not measured a new attempt")
	flags.BoolVar(&f.AcceptChanges, "accept-changes", false, "resume although a checker's files have changed")
	flags.StringArrayVar(&f.only, "only", nil, "run only this `JOB`, in which * stands for any text; repeatable")
	flags.Var((*shard)(&f.Shard), "shard", "run one of N shares of the jobs; I counts from 0")
	return command
}

// options turns the flags into the runner's options.
func (f runFlags) options() (plan.Options, error) {
	o := f.Options
	o.Mode, o.Resume = plan.Real, o.Resume || o.RerunUnmeasured || o.AcceptChanges
	o.Only = strings.Join(f.only, ",")
	switch {
	case slices.Contains(f.only, ""):
		return o, errors.New("--only is empty; name a job, or leave the flag out to run them all")
	case f.dryRun && f.mockModel:
		return o, errors.New("choose one of --dry-run and --mock-model")
	case o.Resume && o.Dir == "":
		return o, errors.New("name the run to resume with --out DIR")
	case f.dryRun:
		o.Mode = plan.DryRun
	case f.mockModel:
		o.Mode = plan.MockModel
	case f.scenario != "":
		return o, errors.New("--scenario is for the mock; add --dry-run or --mock-model")
	}
	return o, nil
}

func (a *app) run(ctx context.Context, path string, f runFlags) error {
	options, err := f.options()
	if err != nil {
		return usageError{err}
	}
	resumed := ""
	if options.Resume {
		resumed = options.Dir
	}
	loaded, err := a.load(ctx, path, f.set, resumed)
	if err == nil && len(loaded.Lacks) > 0 && options.Mode != plan.DryRun {
		err = loaded.Lacks
	}
	if problems, wrong := errors.AsType[plan.Problems](err); wrong && f.format.name == formatGitHub {
		a.printChecked(checked{Problems: problems}, formatGitHub)
	}
	if err != nil {
		return usageError{err}
	}
	collectFor(loaded.Forecast)
	if options.Mode == plan.DryRun {
		record.SkipFlushes() // they would be most of a large dry run's time
	}
	if options.Mode == plan.Real {
		options.World = stages.RealWorld()
	} else {
		scenario, err := loadScenario(f.scenario)
		if err != nil {
			return usageError{err}
		}
		server, err := mock.Start(mock.AnyPort, scenario)
		if err != nil {
			return err
		}
		defer server.Close()
		options.World = mockWorld(server, options.Mode)
	}
	// A reader that goes away, as head does, must not kill a run between a paid call and its reset.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	display := newDisplay(a, loaded, options, f.format.name)
	options.Observer, options.Abandon = display, a.abandon
	defer context.AfterFunc(ctx, display.interrupted)()
	outcome, err := loaded.Run(ctx, options)
	if _, refused := errors.AsType[plan.Refusal](err); refused {
		return usageError{err}
	}
	if err != nil {
		err = fmt.Errorf("%w\nThe run stopped and is not sealed. Once %s can be written, "+
			"go on with --resume --out %[2]s", err, outcome.Dir)
	}
	if outcome.Status != "" {
		err = errors.Join(err, display.printEnd(outcome, path))
	}
	if err == nil && outcome.Status != plan.Passed {
		return errFailed
	}
	return err
}
