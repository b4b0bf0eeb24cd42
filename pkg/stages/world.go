package stages

import "github.com/cuaplan/cuaplan/internal/world"

// World is what the stages talk to: AWS, the slots and the clock. A run is given one in plan.Options.
type World = world.World

// RealWorld is the SDK's usual chain of credentials, the slots that a plan names, and the clock.
func RealWorld() World { return world.Real() }
