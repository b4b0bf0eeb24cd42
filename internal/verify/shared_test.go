package verify_test

import (
	"strings"
	"testing"
)

const sweepPlan = `
stages:
  - uses: caller-identity
  - id: trial
    matrix: {effort: [high, max]}
    repeat: 2
    stages:
      - uses: freeze
        with: {environment: synthetic, screen: 640x360, effort: "${{ matrix.effort }}"}
      - uses: preflight
`

func TestAJobCannotShareWhatIsNoProofOfItsContract(t *testing.T) {
	f := newForger(t, sweepPlan, "seed: 0")
	const shared = "trial/high.1/1/preflight/preflight.json"
	for other, want := range map[string]string{
		"trial/max.1/1/preflight/preflight.json": "is for another contract",
		"trial/high.1/1/freeze/contract.json":    "is no preflight of this run",
	} {
		edits := map[string][]byte{}
		for _, name := range []string{"journal.jsonl", "run.json"} {
			text := string(f.read(name))
			last := strings.LastIndex(text, shared)
			edits[name] = []byte(text[:last] + other + text[last+len(shared):])
		}
		if got := f.problems(edits); !strings.Contains(got, want) {
			t.Errorf("sharing %s gives %q, want %q", other, got, want)
		}
	}
}
