package stages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/forecast"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

const maxInstructionBytes = 1 << 20

// Episode is an episode that has ended, in whatever way.
type Episode struct {
	episode.Record
	dir string
}

// HandleName implements plan.Handle.
func (*Episode) HandleName() string { return "episode" }

// Path is the episode's folder.
func (e *Episode) Path() string { return e.dir }

// Open reads the episode in a folder.
func (e *Episode) Open(dir string) (err error) {
	e.dir = dir
	e.Record, err = episode.Read(dir)
	return err
}

type episodeIn struct {
	Identity    *Identity    `plan:"identity" doc:"Who calls."`
	Contract    *Contract    `plan:"contract,path" doc:"The settings to run under."`
	Preflight   *Preflight   `plan:"preflight,path" doc:"One that passed for this contract and, in a real run, for this account and endpoint."`
	Slot        plan.Address `plan:"slot,required" doc:"The desktop's guest server."`
	Instruction string       `plan:"instruction,required" doc:"The task, as the model is given it."`
	ReadyIf     []string     `plan:"ready_if" doc:"A guest command that must exit 0 before the first call, or the episode is an error."`
	MaxCostUSD  *float64     `plan:"max_cost_usd" min:"0" doc:"No call is made that could take the episode's estimated cost past this."`
	CallingIn
}

type episodeOut struct {
	Episode *Episode `plan:"episode" doc:"The episode, for a checker."`
	Bundle  *Bundle  `plan:"bundle" doc:"Its trace, which holds only metadata. There is none if the desktop never answered."`
	builtin.EpisodeOutputs
}

func episodeStage() *plan.Stage {
	return plan.NewStage(plan.Spec[episodeIn, episodeOut]{
		Name:    builtin.EpisodeStage,
		Summary: "Lets the model work on a task on one desktop, and records every call and action.",
		Run:     runEpisode, Check: checkEpisode, Safe: true, Timeout: 24 * time.Hour,
		Describe: func(out episodeOut) string {
			return fmt.Sprintf("%s after %s, %s", out.Ending, plain.Count(out.Steps, "step"), out.Estimate())
		},
		Recover: func(dir string) (float64, error) {
			result, err := episode.Finish(dir)
			return result.ChargedUSD, err
		},
	})
}

func checkEpisode(review *plan.Review, in episodeIn) episodeOut {
	if len(in.Instruction) > maxInstructionBytes {
		review.Problem("instruction", "instruction is over the limit of 1 MiB")
	}
	if in.Contract.Hash != "" && in.Preflight.ContractHash != "" {
		if err := in.Preflight.Covers(in.Contract.Hash); err != nil {
			review.Problem("preflight", "%v", err)
		}
	}
	c := in.Contract.Contract.OrLargest()
	most := bedrock.MostForCalls(in.Prices.inForce(c), c, in.Instruction, c.MaxSteps)
	work := forecast.Work{Contract: c, Prices: in.Prices.inForce(c), InstructionBytes: len(in.Instruction)}
	if in.MaxCostUSD != nil && review.Known("max_cost_usd") && *in.MaxCostUSD < most {
		most, work.Budget = *in.MaxCostUSD, in.MaxCostUSD
	}
	if review.Spend(c.MaxSteps, most); in.Contract.Hash != "" {
		lang.Foresee(review, work)
	}
	checkFirstCall(review, in)
	return episodeOut{Bundle: plannedBundle(c.Environment == contract.Open)}
}

// checkFirstCall finds a budget that has no room for an episode's first call.
func checkFirstCall(review *plan.Review, in episodeIn) {
	if in.Contract.Hash == "" || !review.Known("prices") {
		return
	}
	c := in.Contract.Contract
	first := bedrock.MostForCalls(in.Prices.inForce(c), c, in.Instruction, 1)
	review.FirstCall(first)
	if in.MaxCostUSD != nil && review.Known("max_cost_usd") && *in.MaxCostUSD < first {
		review.Problem("max_cost_usd", "max_cost_usd is $%g, but the first call could cost $%.2f, "+
			"so no call fits; raise it, or lower max_tokens", *in.MaxCostUSD, first)
	}
}

// requireReady keeps an episode off a desktop that is not as its task begins, where it could pass by doing nothing.
func (in episodeIn) requireReady(ctx context.Context, call *plan.Call) error {
	switch result, err := guestOf(call, in.Slot).Run(ctx, in.ReadyIf); {
	case errors.Is(err, guest.ErrNotSimulated):
		call.Progress("leaves out ready_if, which the simulated desktop cannot run")
		return nil
	case err == nil && result.ExitCode == 0:
		return nil
	default:
		call.Blame(plan.SlotTrouble)
		return cmp.Or(err, fmt.Errorf("the desktop is not ready for the task, since ready_if exited with status %d; "+
			"set it up again", result.ExitCode))
	}
}

func runEpisode(ctx context.Context, call *plan.Call, in episodeIn) (episodeOut, error) {
	setup, world, err := prepare(ctx, call, in.Identity, in.Contract, in.CallingIn)
	if err == nil {
		err = in.Preflight.unlock(setup)
	}
	if err == nil && len(in.ReadyIf) > 0 {
		err = in.requireReady(ctx, call)
	}
	if err != nil {
		return episodeOut{}, err
	}
	// The runner refuses a blank one, unless it was to come from a stage that a dry run left out.
	in.Instruction = cmp.Or(in.Instruction, "(The instruction comes from a stage that this dry run left out.)")
	setup.Instruction, setup.Slot, setup.Origin = in.Instruction, string(in.Slot), call.Origin
	setup.MaxCostUSD, setup.PreflightSHA256 = in.MaxCostUSD, record.Digest(in.Preflight.data)
	desktop := guestOf(call, in.Slot)
	if in.Contract.Contract.Rules().AvoidsLeak {
		desktop.AvoidLeak()
	}
	world.Desktop = desktop
	playErr := episode.Play(ctx, call.Dir, setup, world)
	result, err := episode.Finish(call.Dir)
	if err != nil || result.Ending == "" {
		return episodeOut{}, cmp.Or(playErr, err)
	}
	out := episodeOut{EpisodeOutputs: builtin.EpisodeOutputsOf(result)}
	out.Episode = &Episode{result, call.Dir}
	blameEnding(call, result)
	if result.Screenshots > 0 { // else there is no trail to validate, and one complaint is enough
		out.Bundle = newBundle(filepath.Join(call.Dir, episode.BundleDir))
	}
	switch counts := result.Ending.Counts(); {
	case playErr != nil || counts == episode.ByChecker:
		return out, playErr
	case counts == episode.NotPassed:
		return out, plan.Fail("%s: %s", result.Ending, result.Message)
	}
	return out, fmt.Errorf("%s: %s", result.Ending, result.Message)
}
