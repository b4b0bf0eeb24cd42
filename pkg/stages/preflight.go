package stages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/forecast"
	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/preflight"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// Preflight is a preflight's record, whether or not it passed.
type Preflight struct {
	preflight.Record
	path string
	data []byte // of the file
}

// HandleName implements plan.Handle.
func (*Preflight) HandleName() string { return "preflight" }

// Path is that of the preflight.json.
func (p *Preflight) Path() string { return p.path }

// Open reads a preflight.json, or the one in a folder.
func (p *Preflight) Open(path string) (err error) {
	p.path = fileOrIn(path, preflight.FileName)
	if p.Record, err = preflight.Read(p.path); err != nil {
		return err
	}
	p.data, err = os.ReadFile(p.path)
	return err
}

// unlock refuses an episode that p does not allow. Before real calls, it also replays the preflight's journal.
func (p *Preflight) unlock(setup episode.Setup) error {
	if err := p.Unlocks(setup); err != nil || setup.Endpoint.IsMock() {
		return err
	}
	return preflight.Confirm(filepath.Dir(p.path), p.data)
}

type preflightIn struct {
	Identity       *Identity `plan:"identity" doc:"Who calls."`
	Contract       *Contract `plan:"contract,path" doc:"The contract to prove."`
	Turns          int       `plan:"turns" default:"6" min:"6" max:"100" doc:"How many calls to make, each with one more screenshot."`
	Screenshots    plan.Path `plan:"screenshots" doc:"A folder of PNGs of the contract's size, shown in turn. By default, built-in frames."`
	BindingControl bool      `plan:"binding_control" doc:"Adds one call with a rewritten history, to learn whether the account refuses it."`
	CallingIn
}

type preflightOut struct {
	Preflight *Preflight `plan:"preflight" doc:"The proof that an episode needs."`
	builtin.PreflightOutputs
}

func preflightStage() *plan.Stage {
	return plan.NewStage(plan.Spec[preflightIn, preflightOut]{
		Name:    builtin.PreflightStage,
		Summary: "Proves, with no desktop, that the endpoint accepts what the contract's protocol relies on.",
		Run:     runPreflight, Check: checkPreflight, Safe: true, Repeatable: true, Timeout: 3 * time.Hour,
		Describe: describePreflight,
		Recover: func(dir string) (float64, error) {
			result, err := preflight.Finish(dir)
			return result.ChargedUSD, err
		},
	})
}

func describePreflight(out preflightOut) string {
	text := fmt.Sprintf("%d calls, %s", out.Calls, out.Estimate())
	if out.Calls == 0 {
		text = "shares an earlier preflight of this contract"
	}
	switch out.BindingControl {
	case preflight.Refused:
		text += "; a rewritten history was refused"
	case preflight.Accepted:
		text += "; a rewritten history was ACCEPTED, so this account does not enforce the binding"
	}
	return text
}

func checkPreflight(review *plan.Review, in preflightIn) preflightOut {
	c := in.Contract.Contract.OrLargest()
	setup := episode.Setup{Frozen: contract.Frozen{Contract: c}, PreflightTurns: in.Turns}
	if !review.Known("turns") {
		setup.PreflightTurns = episode.MaxPreflightTurns
	}
	calls := setup.MaxSteps()
	if in.BindingControl || !review.Known("binding_control") {
		calls++
	}
	keyIsKnown := in.Contract.Hash != "" &&
		review.Known("turns") && review.Known("screenshots") && review.Known("binding_control")
	if !keyIsKnown || review.First(in.key()) {
		review.Spend(calls, bedrock.MostForCalls(in.Prices.inForce(c), c, preflight.Instruction(in.Turns), calls))
	}
	if in.Contract.Hash != "" {
		work := forecast.Work{Contract: c, Prices: in.Prices.inForce(c), PreflightTurns: setup.PreflightTurns}
		lang.Foresee(review, work)
		if err := c.CheckImages(in.Turns); err != nil {
			review.Problem("turns", "%v", err)
		}
		if in.Screenshots != "" {
			if _, err := in.frames(); err != nil {
				review.Problem("screenshots", "%v", err)
			}
		}
	}
	return preflightOut{Preflight: &Preflight{Record: preflight.Record{ContractHash: in.Contract.Hash, Passed: true}}}
}

func (in preflightIn) frames() ([]preflight.Frame, error) {
	size := in.Contract.Contract.Screen.Size()
	if in.Screenshots == "" {
		return preflight.BuiltInFrames(size), nil
	}
	return preflight.FramesIn(string(in.Screenshots), size, in.Turns)
}

// key is the same for the preflights that prove the same thing.
func (in preflightIn) key() string {
	return fmt.Sprintf("preflight %s %d %q %t", in.Contract.Hash, in.Turns, in.Screenshots, in.BindingControl)
}

func runPreflight(ctx context.Context, call *plan.Call, in preflightIn) (out preflightOut, err error) {
	setup, world, err := prepare(ctx, call, in.Identity, in.Contract, in.CallingIn)
	if err != nil {
		return out, err
	}
	key := in.key()
	if !setup.Endpoint.IsMock() { // a run may be resumed by another caller, whom the earlier proof would not unlock
		key += fmt.Sprintf(" %s %v", setup.Account, setup.Endpoint)
	}
	dir, err := call.Once(ctx, key, func() (err error) {
		out, err = prove(ctx, call, in, setup, world)
		return err
	})
	if dir == call.Dir || dir == "" {
		return out, err
	}
	shared := &Preflight{}
	if unreadable := shared.Open(filepath.Join(dir, preflight.FileName)); unreadable != nil {
		return out, cmp.Or(err, unreadable)
	}
	return preflightOut{shared, builtin.SharedPreflightOutputs(shared.Record)}, err
}

func prove(
	ctx context.Context, call *plan.Call, in preflightIn, setup episode.Setup, world episode.World,
) (preflightOut, error) {
	frames, err := in.frames()
	if err != nil {
		return preflightOut{}, err
	}
	setup.PreflightTurns, setup.BindingControl = in.Turns, in.BindingControl
	result, err := preflight.Run(ctx, call.Dir, setup, frames, world)
	if result.Ending == "" {
		return preflightOut{}, err
	}
	out := preflightOut{PreflightOutputs: builtin.PreflightOutputsOf(result)}
	if err != nil {
		return out, err
	}
	out.Preflight = &Preflight{}
	switch err := out.Preflight.Open(filepath.Join(call.Dir, preflight.FileName)); {
	case err != nil || result.Passed:
		return out, err
	case result.Measured():
		return out, plan.Fail("%s", result.Message)
	}
	return out, errors.New(result.Message)
}
