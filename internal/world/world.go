// Package world is what the built-in stages talk to: AWS, the slots and the clock.
// A mock run swaps parts of it, so no stage has a second code path.
package world

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/cuaplan/cuaplan/internal/bedrock"
)

// World is given to a run in its options, and to a stage in its call.
type World struct {
	// AWS configures clients for a region. The account is the one that the plan expects, if any.
	AWS func(ctx context.Context, region, account string) (aws.Config, error)
	// Slot gives the URL at which the slot with that address is reached.
	Slot  func(address string) string
	Sleep func(context.Context, time.Duration) error
	// ForJob, if set, gives each job a World of its own, and a function to call when the job ends.
	ForJob func() (own World, release func())
}

// Real is the SDK's usual chain of credentials, the slots that a plan names, and the clock.
func Real() World { return World{AWS: loadAWS}.WithDefaults() }

// WithDefaults fills in the slots that a plan names and the clock. AWS costs money, so it is never a default.
func (w World) WithDefaults() World {
	if w.AWS == nil {
		w.AWS = noAWS
	}
	if w.Slot == nil {
		w.Slot = func(address string) string { return address }
	}
	if w.Sleep == nil {
		w.Sleep = sleep
	}
	return w
}

// EnterJob gives the World of one job, and a function to call when the job ends.
func (w World) EnterJob() (own World, release func()) {
	if w.ForJob == nil {
		return w, func() {}
	}
	own, release = w.ForJob()
	return own.WithDefaults(), release
}

func noAWS(context.Context, string, string) (aws.Config, error) {
	return aws.Config{}, errors.New("this run was given no way to reach AWS; set Options.World to stages.RealWorld()")
}

func loadAWS(ctx context.Context, region, _ string) (aws.Config, error) {
	return bedrock.LoadConfig(ctx, region)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
