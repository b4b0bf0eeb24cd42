package cli

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

func loadScenario(path string) (mock.Scenario, error) {
	if path == "" {
		return mock.DefaultScenario(), nil
	}
	return mock.LoadScenario(path)
}

// mockWorld points the stages at the mock.
// In a dry run, the plan and each job also get desktops of their own, and nothing sleeps.
func mockWorld(server *mock.Server, mode plan.Mode) stages.World {
	world := stages.World{AWS: func(_ context.Context, region, account string) (aws.Config, error) {
		return server.AWS(region, account), nil
	}}
	if mode != plan.DryRun {
		return world
	}
	world.Sleep = func(ctx context.Context, wait time.Duration) error {
		server.Skip(wait)
		return ctx.Err()
	}
	world.ForJob = func() (stages.World, func()) {
		desktops := &desktops{server: server, urls: map[string]string{}}
		own := world
		own.Slot = desktops.at
		return own, desktops.release
	}
	ofPlan, _ := world.ForJob() // the plan's own desktops go with the server
	return ofPlan
}

// desktops gives each address of one job a simulated desktop.
type desktops struct {
	server   *mock.Server
	urls     map[string]string
	releases []func()
}

func (d *desktops) at(address string) string {
	key := plan.Address(address).Server()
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
