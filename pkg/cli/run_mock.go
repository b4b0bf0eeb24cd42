package cli

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

func loadScenario(path string) (mock.Scenario, error) {
	if path == "" {
		return mock.DefaultScenario(), nil
	}
	return mock.LoadScenario(path)
}

// useMock points the stages at the mock. In a dry run, the plan and each job also get a desktop of their own, and nothing sleeps.
func useMock(ctx context.Context, server *mock.Server, options *plan.Options) context.Context {
	world := stages.RealWorld()
	world.AWS = func(_ context.Context, region, account string) (aws.Config, error) {
		return server.AWS(region, account), nil
	}
	if options.Mode != plan.DryRun {
		return stages.WithWorld(ctx, world)
	}
	record.SkipFlushes() // they would be most of a large dry run's time
	world.Sleep = func(ctx context.Context, _ time.Duration) error { return ctx.Err() }
	options.EnterJob = func(ctx context.Context) (context.Context, func()) {
		desktops := &desktops{server: server, urls: map[string]string{}}
		own := world
		own.Slot = desktops.at
		return stages.WithWorld(ctx, own), desktops.release
	}
	ctx, _ = options.EnterJob(ctx) // the plan's own desktops go with the server
	return ctx
}

// desktops gives each address of one job a simulated desktop.
type desktops struct {
	server   *mock.Server
	urls     map[string]string
	releases []func()
}

func (d *desktops) at(slot plan.Address) string {
	key := slot.Server()
	if d.urls[key] == "" {
		url, release := d.server.NewDesktop()
		d.urls[key], d.releases = url, append(d.releases, release)
	}
	return d.urls[key]
}

func (d *desktops) release() {
	for _, release := range d.releases {
		release()
	}
}
