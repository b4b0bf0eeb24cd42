package stages

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/cuaplan/cuaplan/pkg/plan"
)

// World is what the stages talk to. A mock run swaps parts of it, so no stage has a second code path.
type World struct {
	// AWS configures clients for a region. The account is the one that the plan expects, if any.
	AWS func(ctx context.Context, region, account string) (aws.Config, error)
	// Slot gives the URL at which a slot is reached.
	Slot  func(plan.Address) string
	Sleep func(context.Context, time.Duration) error
}

// RealWorld is the SDK's usual chain, the slots that a plan names, and the clock.
func RealWorld() World {
	return World{AWS: loadAWS, Slot: func(slot plan.Address) string { return string(slot) }, Sleep: sleep}
}

type worldKey struct{}

// WithWorld makes world that of the stages which run under the returned context.
func WithWorld(ctx context.Context, world World) context.Context {
	return context.WithValue(ctx, worldKey{}, world)
}

func worldOf(ctx context.Context) World {
	if world, ok := ctx.Value(worldKey{}).(World); ok {
		return world
	}
	return RealWorld()
}

func loadAWS(ctx context.Context, region, _ string) (aws.Config, error) {
	loaded, err := config.LoadDefaultConfig(ctx, config.WithRegion(region))
	if err != nil {
		return loaded, fmt.Errorf("cannot load the AWS configuration: %w", err)
	}
	return loaded, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
