package stored

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/cuaplan/cuaplan/pkg/plan"
)

// A resumed run may change a group's attempts and an episode's patience, but a team's stage may have had inputs of
// those names all along.
func TestATeamsStageKeepsItsFingerprint(t *testing.T) {
	type inputs struct {
		Attempts int `plan:"attempts"`
		Patience int `plan:"patience"`
	}
	poll := plan.NewStage(plan.Spec[inputs, struct{}]{
		Name: "poll", Run: func(context.Context, *plan.Call, inputs) (struct{}, error) { return struct{}{}, nil },
	})
	path := filepath.Join(t.TempDir(), "plan.yaml")
	const text = `
params: {tries: {type: int, default: 3}}
stages: [{uses: poll, with: {attempts: "${{ params.tries }}", patience: 5}}]`
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	loaded, err := plan.Load(path, plan.Registry{poll}, nil)
	if err != nil {
		t.Fatal(err)
	}
	run, err := loaded.Run(t.Context(), plan.Options{Dir: filepath.Join(t.TempDir(), "run"), Mode: plan.DryRun})
	if err != nil {
		t.Fatal(err)
	}
	const inFormat1 = "fbae7067080d65692b7ae179dd9a028d338d01e569a48c6ea02927ce955f5ede"
	if run.Fingerprint != inFormat1 {
		t.Errorf("the fingerprint is %s, so a stored run would not resume", run.Fingerprint)
	}
}
