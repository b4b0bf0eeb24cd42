package stages

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/host"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

const maxPublicLine = 500

type commandIn struct {
	invocation
	Slot     plan.Address  `plan:"slot" doc:"The guest server that runs guest."`
	Stdin    plan.Value    `plan:"stdin" doc:"Any value, which run reads as JSON. Given a check's rows, the command is a check: a non-zero exit is failed, not error."`
	Findings bool          `plan:"findings" doc:"The check says no by printing findings about the rows on its stdin. A non-zero exit without any is an error."`
	Public   bool          `plan:"public" doc:"Your word that the command prints no secret. The stage's message then quotes it: the first line of stdout, or after a non-zero exit its last words."`
	Outputs  plan.Declared `plan:"outputs" doc:"More outputs, by name and type, read from the JSON object that the command prints."`
}

type commandOut struct {
	Stdout   string `plan:"stdout,private" file:"stdout.txt" doc:"All that the command printed."`
	Declared plan.Extra
	headline string
}

func commandStage() *plan.Stage {
	return plan.NewStage(plan.Spec[commandIn, commandOut]{
		Name:    builtin.CommandStage,
		Summary: "Runs a command on this host or on a slot's guest: a set-up, a reset or a team's own check.",
		Run:     runCommand, Check: checkCommand, Unsafe: commandIn.unsafe, Resets: true, Timeout: commandTimeout,
		Describe: func(out commandOut) string { return out.headline },
	})
}

func checkCommand(review *plan.Review, in commandIn) commandOut {
	in.check(review)
	switch onHost, onGuest := review.Given("run"), review.Given("guest"); {
	case onHost == onGuest:
	case onGuest && !review.Given("slot"):
		review.Problem("guest", "a guest command needs `slot`, the address of the guest server")
	case onGuest && review.Given("stdin"):
		review.Problem("stdin", "a guest server passes no stdin to a command; give the value as an argument")
	case onHost && review.Given("slot"):
		review.Problem("slot", "`slot` goes with `guest`; give a host command the address as an argument")
	}
	if in.Findings && !review.Given("stdin") {
		review.Problem("findings", "findings are about rows; give `run` a check's rows as `stdin`")
	}
	return commandOut{}
}

func runCommand(ctx context.Context, call *plan.Call, in commandIn) (out commandOut, err error) {
	var stdin []byte
	if in.Stdin.Given() {
		if stdin, err = in.Stdin.JSON(); err != nil {
			return out, err
		}
		stdin = append(stdin, '\n')
	}
	result, err := in.execute(ctx, call, in.Slot, stdin)
	out.Stdout = string(result.Stdout)
	switch {
	case err != nil:
		return out, err
	case in.Findings:
		err = in.judgeByFindings(call, result)
	case result.ExitCode != 0 && len(in.Stdin.Handles()) > 0:
		err = in.judgeByStatus(result)
	case result.ExitCode != 0:
		err = errors.New(in.exited(result))
	}
	if err == nil {
		out.Declared, err = in.Outputs.Read(result.Stdout)
	}
	if in.Public {
		firstLine, _, _ := strings.Cut(strings.TrimSpace(out.Stdout), "\n")
		out.headline = plain.Short(strings.TrimSpace(firstLine), maxPublicLine)
	}
	return out, err
}

// exited keeps the command's last words private, unless the plan vouches for them.
func (in commandIn) exited(result host.Result) string {
	said := cmp.Or(guest.LastLine(string(result.Stderr)), guest.LastLine(string(result.Stdout)))
	if !in.Public || said == "" {
		return in.invocation.exited(result)
	}
	return in.invocation.exited(host.Result{ExitCode: result.ExitCode}) + ": " + plain.Short(said, maxPublicLine)
}
