package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/verify"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

// longEpisode dry-runs 15 steps of 500 output tokens each, and verifies the run.
func longEpisode(t *testing.T, settings, screenshots string) episode.Record {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"scenario.yaml": screenshots + "\nturns: [{actions: [{action: screenshot}], output_tokens: 500, repeat: 15}]",
		"plan.yaml": "{name: long, stages: [{uses: caller-identity}, {uses: freeze, with: {environment: synthetic, " + settings + "}}, " +
			"{uses: preflight}, {uses: episode, with: {slot: 5000, instruction: Look.}}]}",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := exec.Command("cuaplan", "run", "plan.yaml", "--dry-run", "--scenario", "scenario.yaml", "--out", "run")
	run.Dir = dir
	output, _ := run.CombinedOutput() // the record tells how it ended
	result, err := episode.Read(filepath.Join(dir, "run", "episode"))
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if found, err := verify.Run(t.Context(), filepath.Join(dir, "run"), "", stages.Builtin().Signatures()); err != nil || !found.Verified {
		t.Errorf("the run does not verify: %v, %v", found.Problems, err)
	}
	return result
}

func TestCacheMarkersCutTheCost(t *testing.T) {
	t.Parallel()
	cached, uncached := longEpisode(t, "cache: true", ""), longEpisode(t, "cache: false", "")
	if cached.Ending != episode.MaxSteps || uncached.ChargedUSD < 2.5*cached.ChargedUSD {
		t.Errorf("%s for $%v, and for $%v without markers", cached.Ending, cached.ChargedUSD, uncached.ChargedUSD)
	}
}

func TestFifteenLargeScreenshotsFitAsJPEG(t *testing.T) {
	t.Parallel()
	if got := longEpisode(t, "image: fit", "screenshot_bytes: 2300000"); got.Ending != episode.MaxSteps || got.ScreenshotsConverted != 15 {
		t.Errorf("%s (%s) with %d converted", got.Ending, got.Message, got.ScreenshotsConverted)
	}
}
