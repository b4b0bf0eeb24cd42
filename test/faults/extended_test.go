package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
	"github.com/cuaplan/cuaplan/internal/model"
)

const extendedPlan = `
name: extended
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, protocol: extended, sleep_after_execution: 0s, %s}
  - uses: preflight
    with: {binding_control: true}
  - uses: episode
    with: {slot: %q, instruction: Work on it.}
  - uses: bundle-validate
`

// runExtended requires that every stage passes, the bundle's validation too, and that the run verifies.
func runExtended(t *testing.T, settings, scenario string) (episode.Record, *mocktest.Server) {
	t.Parallel()
	server, dir := mocktest.Start(t, scenario), filepath.Join(t.TempDir(), "run")
	plan := savePlan(t, fmt.Sprintf(extendedPlan, settings, server.URL))
	for _, args := range [][]string{{"run", plan, "--out", dir}, {"verify", dir}, {"report", dir, "--out", dir + "-report"}} {
		if status, output := cuaplan(t, server.Exports(), args...); status != 0 {
			t.Fatalf("%s: %s", args[0], output)
		}
	}
	record, err := episode.Read(filepath.Join(dir, "episode"))
	if err != nil {
		t.Fatal(err)
	}
	return record, server
}

func TestAHundredStepsOnRealScreensThroughABusyEndpoint(t *testing.T) {
	screens, _ := filepath.Abs("../../../shared/screens")
	if _, err := os.Stat(screens); err != nil {
		t.Skip("the public screenshots in ../shared/screens are not here")
	}
	got, server := runExtended(t, "max_steps: 100", fmt.Sprintf(`
max_request_bytes: 12000000
screenshots: %q
faults: [{kind: throttling, when: {chance: 0.05}}]
turns: [{actions: [{action: left_click, coordinate: [5, 500]}], output_tokens: 500, repeat: 100}]
`, screens))
	sends := len(server.Received(mock.AtEpisode))
	if got.Ending != episode.MaxSteps || got.Steps != 100 || got.Conversations < 2 || got.ResentCalls == 0 || sends < 100+got.ResentCalls {
		t.Errorf("%s after %d steps and %d sends, with %+v", got.Ending, got.Steps, sends, got.Counts)
	}
	if actions := len(server.Received(mock.AtAction)); actions != 100 || *got.CostUSD > 5 {
		t.Errorf("%d actions for $%.2f", actions, *got.CostUSD)
	}
}

func TestAnEndpointWithALowerLimitThanTheContractsIsGotRound(t *testing.T) {
	got, _ := runExtended(t, "max_steps: 30, screen: 480x270", `
max_images: 8
turns: [{actions: [{action: screenshot}], repeat: 30}]
`)
	if got.Ending != episode.MaxSteps || got.Conversations < 4 || got.PossiblyBilled != 0 {
		t.Errorf("%s with %+v", got.Ending, got.Counts)
	}
}

// The mock has a table of its own, so this holds each of our rows to a second reading of the same sources.
func TestTheMockAcceptsEveryModel(t *testing.T) {
	regions := map[string]string{"eu": "eu-west-1", "jp": "ap-northeast-1", "au": "ap-southeast-2", "apac": "ap-south-1"}
	for i, m := range model.All() {
		// Each model once, and each further profile on one model that has them all.
		if m.Profile != "global" && !strings.HasPrefix(m.Name, "opus-4-6") {
			continue
		}
		t.Run(fmt.Sprint(i, m.Name), func(t *testing.T) {
			settings := fmt.Sprintf("model: %q, screen: 640x360", m.ID())
			if region := regions[m.Profile]; region != "" {
				settings += ", region: " + region
			}
			got, _ := runExtended(t, settings, "turns: [{actions: [{action: zoom, region: [0, 0, 99, 99]}]}]")
			if got.Ending != episode.DoneClaimed || got.Prices.Input != m.ListPrices().Input {
				t.Errorf("%s at %+v", got.Ending, got.Prices)
			}
		})
	}
}
