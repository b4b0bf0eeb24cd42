package stages

import (
	"context"
	"time"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/model"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// CallingIn is the inputs that every stage which calls the model has.
type CallingIn struct {
	Prices   pricesIn      `plan:"prices" doc:"US dollars for a million tokens, in place of the list prices."`
	Patience time.Duration `plan:"patience,loose" default:"15m" doc:"Under extended, how long a call that gets no usable answer is sent again."`
}

type pricesIn struct {
	Input      *float64 `plan:"input" min:"0" max:"1000000" doc:"For input that is not cached."`
	Output     *float64 `plan:"output" min:"0" max:"1000000" doc:"For output, thinking included."`
	CacheRead  *float64 `plan:"cache_read" min:"0" max:"1000000" doc:"For input read from the cache."`
	CacheWrite *float64 `plan:"cache_write" min:"0" max:"1000000" doc:"For input written to the cache."`
}

// inForce gives the model's list prices with the plan's in their place.
func (in pricesIn) inForce(c contract.Contract) model.Prices {
	prices := c.Row().ListPrices()
	for price, given := range map[*float64]*float64{
		&prices.Input: in.Input, &prices.Output: in.Output, &prices.CacheRead: in.CacheRead,
		&prices.CacheWrite: in.CacheWrite,
	} {
		if given != nil {
			*price = *given
		}
	}
	if in != (pricesIn{}) {
		prices.Source = "the plan's, over the " + prices.Source
	}
	return prices
}

// prepare gives what a preflight and an episode have in common. It makes no call.
func prepare(ctx context.Context, call *plan.Call, caller *Identity, frozen *Contract, in CallingIn) (
	setup episode.Setup, world episode.World, err error,
) {
	if err := frozen.Verify(); err != nil {
		return setup, world, err
	}
	client, err := bedrock.NewClient(ctx, caller.config, caller.Identity, frozen.Contract)
	if err != nil {
		return setup, world, err
	}
	client.NoteRegion(call.Progress)
	setup = episode.Setup{
		Frozen: frozen.Frozen, Account: caller.Account, Endpoint: client.Endpoint,
		Prices: in.Prices.inForce(frozen.Contract),
	}
	if frozen.Contract.Rules().TriesAgain {
		setup.PatienceSeconds = in.Patience.Seconds()
	}
	world = episode.World{Model: client, Sleep: call.Wait, Reserve: call.Reserve, Progress: call.Progress}
	world.Heard = reportSends(call)
	return setup, world, nil
}
