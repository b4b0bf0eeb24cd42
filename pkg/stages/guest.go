package stages

import (
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// guestOf gives a slot's client. A command or an action that the stage gives up keeps the slot until it has ended.
func guestOf(call *plan.Call, slot plan.Address) *guest.Client {
	client := guest.New(call.World.Slot(string(slot)))
	client.Occupy = func() func() { return call.Occupy(slot, guest.CallTimeout) }
	return client
}
