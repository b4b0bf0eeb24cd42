package stages

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
	Run   plan.Program `plan:"run" doc:"A command for this host, as a list of arguments. It meets no shell, and starts in the plan's folder."`
	Guest []string     `plan:"guest" doc:"A command for the slot's guest, as a list of arguments, in place of run."`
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
	return "would run " + in.String()
}

var plainWord = regexp.MustCompile(`^[\w./:=+@%,-]+$`)

// String shows the command so that the bounds of each argument are clear.
func (in invocation) String() string {
	words := in.argv()
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// execute writes nothing until the command has run, so that a full disk cannot stop a reset.
func (in invocation) execute(
	ctx context.Context, call *plan.Call, slot plan.Address, stdin []byte,
) (result host.Result, err error) {
	call.Log.Info().Str("event", "command").Bool("guest", in.onGuest()).Msg(in.String())
	if in.onGuest() {
		if result, err = in.executeOnGuest(ctx, call.World.Slot(string(slot))); err != nil {
			return result, err
		}
	} else {
		result, err = host.Run(ctx, call.PlanDir, in.Run, stdin)
	}
	return result, errors.Join(err, record.WriteFiles(call.Dir,
		map[string][]byte{builtin.StdoutFile: result.Stdout, builtin.StderrFile: result.Stderr}))
}

func (in invocation) executeOnGuest(ctx context.Context, url string) (host.Result, error) {
	result, err := guest.New(url).Run(ctx, in.Guest)
	switch {
	case errors.Is(err, guest.ErrNotSimulated):
		return host.Result{},
			plan.LeaveOut("would run " + in.String() + " on the guest, which the simulated desktop cannot")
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
	return fmt.Sprintf("%s exited with status %d%s", plain.Short(in.String(), 80), result.ExitCode, said)
}
