package stages

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/host"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

const commandTimeout = 10 * time.Minute

// invocation is the inputs that command and checker-hook share: one command, on this host or on a guest.
type invocation struct {
	Run   plan.Program `plan:"run" doc:"A command for this host, as a list of arguments. It meets no shell, and starts in the plan's folder. An argument can read stage_dir, the stage's own folder in the run."`
	Guest []string     `plan:"guest,command" doc:"A command for the slot's guest, as a list of arguments, in place of run."`
	// Written is all that a message may show of the command, since an argument can hold a secret.
	Written plan.WrittenCommand
}

func (in invocation) check(review *plan.Review) {
	switch onHost, onGuest := review.Given("run"), review.Given("guest"); {
	case onHost && onGuest:
		review.Problem("guest", "give `run` or `guest`, not both; use a stage for each")
	case !onHost && !onGuest:
		review.Problem("run", "this stage needs a command under `with`: `run` for this host, or `guest` for the slot")
	case onGuest && review.Known("guest") && (len(in.Guest) == 0 || in.Guest[0] == ""):
		review.Problem("guest", "guest must start with a program, as in [ls, Desktop]")
	}
}

func (in invocation) onGuest() bool { return len(in.Guest) > 0 }

func (in invocation) argv() []string { return slices.Concat(in.Run, in.Guest) }

// unsafe leaves host commands out of a dry run. Guest commands go to the simulated desktop there.
func (in invocation) unsafe() string {
	if in.onGuest() {
		return ""
	}
	return "would run " + string(in.Written)
}

// execute lets no failure to write come before the command, so that a full disk cannot stop a reset.
func (in invocation) execute(
	ctx context.Context, call *plan.Call, slot plan.Address, stdin []byte,
) (result host.Result, err error) {
	call.Log.Info().Str("event", "command").Bool("guest", in.onGuest()).Msg(string(in.Written))
	if in.onGuest() {
		if result, err = in.executeOnGuest(ctx, call, slot); err != nil {
			return result, err
		}
	} else {
		_ = record.MakeDir(call.Dir) // saving the output meets the same error
		if result, err = host.Run(ctx, call.PlanDir, in.Run, stdin); err != nil {
			err = fmt.Errorf("%s: %w", plain.Short(string(in.Written), 80), err)
		}
	}
	return result, errors.Join(err, record.WriteFiles(call.Dir,
		map[string][]byte{builtin.StdoutFile: result.Stdout, builtin.StderrFile: result.Stderr}))
}

func (in invocation) executeOnGuest(ctx context.Context, call *plan.Call, slot plan.Address) (host.Result, error) {
	result, err := guestOf(call, slot).Run(ctx, in.Guest)
	switch {
	case errors.Is(err, guest.ErrNotSimulated):
		return host.Result{},
			plan.LeaveOut("would run " + string(in.Written) + " on the guest, which the simulated desktop cannot")
	case max(len(result.Stdout), len(result.Stderr)) > host.MaxOutputBytes:
		return host.Result{}, host.ErrTooMuchOutput
	}
	return host.Result{Stdout: []byte(result.Stdout), Stderr: []byte(result.Stderr), ExitCode: result.ExitCode}, err
}

// exited describes a non-zero exit, with the command's own last words.
func (in invocation) exited(result host.Result) string {
	said := guest.LastWords(string(result.Stderr))
	if said == "" {
		said = guest.LastWords(string(result.Stdout))
	}
	return fmt.Sprintf("%s exited with status %d%s", plain.Short(string(in.Written), 80), result.ExitCode, said)
}
