// Package cli is cuaplan's commands, one to a file. Start with Main.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// The exit statuses other than 0.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// version is set by the release script.
var version string

// app is what the commands share.
type app struct {
	stages         plan.Registry
	stdout, stderr io.Writer
	// abandon is done after a second Ctrl-C.
	abandon context.Context
}

// usageError is a wrong plan or call: nothing ran.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// errFailed ends a command that has already said why it did not pass.
var errFailed = errors.New("did not pass")

// Main runs the command in os.Args with the given stages, and returns the exit status.
func Main(stages plan.Registry) int {
	boundHeap()
	ctx, abandon := interruptions()
	app := &app{stages: stages, stdout: os.Stdout, stderr: os.Stderr, abandon: abandon}
	root, started := rootCommand(app), false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
		started = err == nil
		return err
	}
	command, err := root.ExecuteContextC(ctx)
	_, wrongCall := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case !started:
		app.complain(fmt.Errorf("%w\nusage: %s; see %s --help", err, command.UseLine(), command.CommandPath()))
		return exitUsage
	case !errors.Is(err, errFailed):
		app.complain(err)
	}
	if ctx.Err() != nil {
		return exitInterrupted
	} else if wrongCall {
		return exitUsage
	}
	return exitFailed
}

func rootCommand(app *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "cuaplan",
		Short: "Evaluate Claude's computer use on Amazon Bedrock, and check that the record of a run is true",
		Example: `  cuaplan init
  cuaplan run plans/rename-folder.yaml --dry-run
  cuaplan run plans/validate.yaml`,
		Version:       versionText(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		runCommand(app), checkCommand(app), validateCommand(app), verifyCommand(app), showCommand(app),
		viewCommand(app), reportCommand(app), exportCommand(app),
		mockCommand(app), initCommand(app), stagesCommand(app), schemaCommand(app),
	)
	return root
}

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func (a *app) complain(err error) {
	prefix := "cuaplan: "
	if _, placed := errors.AsType[plan.Problems](err); placed {
		prefix = ""
	}
	for line := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
		fmt.Fprintln(a.stderr, prefix+plain.Line(strings.ReplaceAll(line, "\t", "  ")))
		prefix = ""
	}
}

// interruptions returns contexts that end at the first and at the second request to stop.
func interruptions() (first, second context.Context) {
	first, stop := context.WithCancel(context.Background())
	second, abandon := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // under nohup, a closed terminal must not end the run
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		<-signals
		stop()
		<-signals
		abandon()
		signal.Stop(signals)
	}()
	return first, second
}
