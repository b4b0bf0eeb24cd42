package forecast_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/cuaplan/cuaplan/internal/forecast"
	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

// load gives a plan with more settings for its contract, and more keys for its group and episode.
func load(t *testing.T, contract, group, episode string) *plan.Plan {
	t.Helper()
	path := filepath.Join(t.TempDir(), "plan.yaml")
	text := fmt.Sprintf(`
stages:
  - uses: caller-identity
  - {uses: freeze, with: {environment: synthetic, %s}}
  - uses: preflight
  - {id: trial, needs_reset: false, %s, stages: [
      {uses: episode, with: {slot: "${{ slot.url }}", instruction: "Do task ${{ repeat }}.", %s}}]}
`, contract, group, episode)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	loaded, err := plan.Load(path, stages.Builtin(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// run runs a plan on a mock whose episodes meet the default assumptions and take that many steps.
func run(t *testing.T, loaded *plan.Plan, steps int, screenshots string) plan.Outcome {
	t.Helper()
	record.SkipFlushes()
	assumed := forecast.Defaults()
	turn := fmt.Sprintf("output_tokens: %d, text: %s", assumed.OutputTokens, strings.Repeat("w", assumed.WordsBytes))
	server := mocktest.Start(t, fmt.Sprintf(`
turns: [{%s, repeat: %d, actions: [{action: left_click, coordinate: [5, 500]}]}, {%[1]s}]
%[3]s`, turn, steps-1, screenshots))
	world := stages.World{
		AWS: func(_ context.Context, region, account string) (aws.Config, error) {
			return server.AWS(region, account), nil
		},
		Slot:  func(string) string { return server.URL },
		Sleep: func(context.Context, time.Duration) error { return nil },
	}
	options := plan.Options{Dir: filepath.Join(t.TempDir(), "run"), Mode: plan.DryRun, World: world}
	outcome, err := loaded.Run(t.Context(), options)
	if err != nil || outcome.Status != plan.Passed {
		t.Fatalf("the run ended %s: %v; %+v", outcome.Status, err, outcome.Stages)
	}
	return outcome
}

func near(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*want) {
		t.Errorf("%s is %.4f, want %.4f within %g%%", what, got, want, share*100)
	}
}

const oneJob = "slots: [5001]"

// noisy gives a scenario's screenshots, each of which takes about that many bytes of a request.
func noisy(t *testing.T, size int) string {
	t.Helper()
	screen, dir := image.NewGray(image.Rect(0, 0, 1920, 1080)), t.TempDir()
	_, _ = rand.NewChaCha8([32]byte{}).Read(screen.Pix[:size/4*3])
	var encoded bytes.Buffer
	err := png.Encode(&encoded, screen)
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "1.png"), encoded.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return "screenshots: " + dir
}

func TestForecastIsWithin15PercentOfTheMock(t *testing.T) {
	screens, _ := filepath.Abs("../../../shared/screens")
	grainy := noisy(t, forecast.Defaults().ScreenshotBytes)
	for _, c := range []struct{ name, contract, screenshots string }{
		{"strict", "max_steps: 30", ""},
		{"strict at 100 steps", "max_steps: 100", ""},
		{"no cache", "max_steps: 24, cache: false", ""},
		{"extended", "protocol: extended, max_steps: 36", grainy},
		{"few images", "protocol: extended, max_steps: 40, max_images: 8", ""},
		{"long prompts", "protocol: extended, max_steps: 50, model: global.anthropic.claude-haiku-5-5", ""},
		{"real screens", "protocol: extended, max_steps: 40", "screenshots: " + screens},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, err := os.Stat(screens); err != nil && c.name == "real screens" {
				t.Skip("../shared is absent")
			}
			loaded := load(t, c.contract, oneJob, "")
			assumed := forecast.Defaults()
			if c.screenshots == "" {
				assumed.ScreenshotBytes = 27_000 // the mock's own drawings
			}
			for _, each := range forecast.Of(loaded.Batches(), assumed).Cases {
				spent := run(t, loaded, int(each.Steps), c.screenshots).SpentUSD
				t.Logf("%.0f steps: forecast $%.3f, mock $%.3f", each.Steps, each.USD, spent)
				near(t, fmt.Sprint("the cost at ", each.Steps, " steps"), each.USD, spent, 0.15)
			}
		})
	}
}

func TestLikeTakesTheAssumptionsOfARun(t *testing.T) {
	loaded := load(t, "protocol: extended, max_steps: 40, max_request_bytes: 3000000, max_tokens: 4096",
		oneJob+", repeat: 2", "")
	outcome := run(t, loaded, 33, noisy(t, 80_000))
	assumed, err := forecast.Measure(outcome.Dir)
	if err != nil || assumed.OutputTokens != 500 || assumed.LikeEpisodes != 2 || !assumed.LikeIsMock {
		t.Fatalf("measured %+v, %v", assumed, err)
	}
	near(t, "a screenshot", float64(assumed.ScreenshotBytes), 80_000, 0.2) // a PNG has some bytes of its own
	like := forecast.Of(loaded.Batches(), assumed).Cases[3]
	near(t, "the steps", like.Steps, 33, 0)
	near(t, "the cost", like.USD, outcome.SpentUSD, 0.15)

	// An episode that ran out of steps would have gone on.
	assumed, err = forecast.Measure(run(t, load(t, "max_steps: 6", oneJob, ""), 20, "").Dir)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "the steps with more allowed", forecast.Of(loaded.Batches(), assumed).Cases[3].Steps, 40, 0)
}

func TestHoursCountSlotsAndPace(t *testing.T) {
	const preflight, job = 6 * 10, 10*10 + 9*(1+3) + 60
	for group, seconds := range map[string]float64{
		"repeat: 8, slots: [5001]":                              8 * job,
		"repeat: 8, slots: [5001, 5002, 5003]":                  3 * job,
		"repeat: 2, slots: [5001, 5002, 5003]":                  job,
		"repeat: 8, slots: [5001, 5002], calls_per_minute: 600": 4 * job,
		"repeat: 8, slots: [5001, 5002], calls_per_minute: 1":   80 * 60,
		"repeat: 4, matrix: {arm: [a, b]}, " +
			"slots: [{url: 5001, arm: a}, {url: 5002, arm: a}, {url: 5003, arm: a}, {url: 5004, arm: b}]": 4 * job,
	} {
		ten := forecast.Of(load(t, "max_steps: 20", group, "").Batches(), forecast.Defaults()).Cases[0]
		near(t, "the time of "+group, ten.Hours*3600, preflight+seconds, 1e-9)
	}
}

func TestASlowPaceLosesTheCache(t *testing.T) {
	all := func(contract, pace string) forecast.Case {
		loaded := load(t, "protocol: extended, "+contract,
			"repeat: 2, slots: [5001, 5002], calls_per_minute: "+pace, "")
		return forecast.Of(loaded.Batches(), forecast.Defaults()).Cases[2]
	}
	quick, slow, uncached := all("cache: true", "0.5"), all("cache: true", "0.3"), all("cache: false", "0.3")
	if quick.CacheExpires || !slow.CacheExpires || slow.USD <= uncached.USD || quick.USD > uncached.USD/3 {
		t.Errorf("quick %+v, slow %+v, uncached %+v", quick, slow, uncached)
	}
}

func TestABudgetIsOnlyACap(t *testing.T) {
	for _, budget := range [][2]string{{", max_cost_usd: 20", ""}, {"", "max_cost_usd: 2"}} {
		loaded := load(t, "max_steps: 100", oneJob+", repeat: 10"+budget[0], budget[1])
		f := forecast.Of(loaded.Batches(), forecast.Defaults())
		ten, all := f.Cases[0], f.Cases[2]
		if !f.CeilingIsCap || ten.IsCapped() || !all.IsCapped() {
			t.Errorf("with %q: %+v", budget, f)
		}
		near(t, "the cap and the preflight", all.USD, 20, 0.02)
	}
}

func TestStrictIsFlaggedOnlyAtOverTwiceTheCost(t *testing.T) {
	all := func(contract string) forecast.Case {
		return forecast.Of(load(t, contract, oneJob, "").Batches(), forecast.Defaults()).Cases[2]
	}
	short, long, extended := all("max_steps: 15"), all("max_steps: 100"), all("max_steps: 100, protocol: extended")
	if short.ExtendedUSD != nil || extended.ExtendedUSD != nil || long.ExtendedUSD == nil {
		t.Fatalf("short %+v, long %+v, extended %+v", short, long, extended)
	}
	near(t, "the cost under extended", *long.ExtendedUSD, extended.USD, 0.01)
}
