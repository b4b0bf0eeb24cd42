package stages

import (
	"context"
	"errors"

	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// runOnGuest runs a command on a slot. The guest cannot be told to stop it, so when the stage gives up, the call goes
// on: its answer tells the runner that the slot is free.
func runOnGuest(ctx context.Context, call *plan.Call, slot plan.Address, argv []string) (guest.Result, error) {
	if err := ctx.Err(); err != nil {
		return guest.Result{}, err
	}
	var result guest.Result
	client, answered := guest.New(call.World.Slot(string(slot))), make(chan error, 1)
	ended := call.Occupy(slot, guest.CallTimeout)
	go func() {
		var err error
		result, err = client.Run(context.WithoutCancel(ctx), argv)
		ended()
		answered <- err
	}()
	select {
	case err := <-answered:
		return result, err
	case <-ctx.Done():
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return guest.Result{}, errors.New("the guest had not answered /execute when the run was interrupted")
	}
	return guest.Result{}, errors.New("the guest had not answered /execute in time; check that the slot is not stuck")
}
