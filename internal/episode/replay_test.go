package episode

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/contract"
)

func TestAJournalCutAnywhereIsFinishedHonestly(t *testing.T) {
	r := newRig(t, use(click, password), use(click), done)
	r.run(t.Context(), t)
	whole, cut := r.read(t, JournalFile), 0
	for line := range strings.Lines(whole) {
		cut += len(line)
		kept := whole[:cut]
		r.write(t, JournalFile, whole[:min(cut+9, len(whole))]) // with part of the next entry
		got, err := Finish(r.dir)
		if err != nil {
			t.Fatalf("after %s: %v", line, err)
		}
		want, inFlight := Interrupted, strings.HasPrefix(line, `{"call"`)
		if strings.Contains(kept, "Renamed.") {
			want = DoneClaimed
		}
		if got.Ending != want || (got.PossiblyBilled == 1) != inFlight || strings.Contains(got.Message, "billed") != inFlight {
			t.Errorf("after %s: %+v", line, got)
		}
		finished := r.read(t, JournalFile)
		if again, err := Finish(r.dir); err != nil || again.EndedAt != got.EndedAt || r.read(t, JournalFile) != finished || !strings.HasPrefix(finished, kept) {
			t.Errorf("after %s: the journal was rewritten (%v)", line, err)
		}
		r.wantDerived(t)
	}
	r.write(t, JournalFile, `{"sta`)
	for _, dir := range []string{r.dir, t.TempDir()} {
		if got, err := Finish(dir); err != nil || got.Ending != "" {
			t.Errorf("an episode that never started gave %+v, %v", got, err)
		}
	}
}

func (r *rig) wantDerived(t *testing.T) {
	h, err := Replay(r.dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	files, err := h.Derived(nil)
	if err != nil || len(files) != 12 {
		t.Fatal(len(files), err)
	}
	for name, data := range files {
		if r.read(t, name) != string(data) {
			t.Errorf("%s is not derived again", name)
		}
	}
}

func TestReplayFindsAChangedJournal(t *testing.T) {
	r := newRig(t, use(click), use(password), use(`{"action":"zoom"}`))
	r.run(t.Context(), t)
	honest, other := r.read(t, JournalFile), r.setup.Contract
	other.Effort = "low"
	for _, test := range []struct {
		want  string
		edits []string
	}{
		{"the recorded ending", []string{"action_rejected", "done_claimed"}},
		{"the recorded ending", []string{"action_rejected", "endpoint_error"}},
		{"the recorded verdicts", []string{"block: refused_action", "allow"}},
		{"the recorded script", []string{"[10,20]", "[11,20]"}},
		{"request 3, rebuilt", []string{"hunter2", "hunter3"}},
		{"request 1, rebuilt", []string{"Rename the", "Delete the"}},
		{"does not match its hash", []string{`"effort":"max"`, `"effort":"low"`}},
		{"request 1, rebuilt", []string{`"effort":"max"`, `"effort":"low"`, r.setup.Hash, contract.Freeze(other).Hash}},
		{"must be screenshots/001.png", []string{"screenshots/001.png", "../../001.png"}},
		{"at most 100 turns", []string{`"salt"`, `"preflight_turns":9000000000000000000,"salt"`}},
		{"the most that the call could cost", []string{`"most_usd":0.3`, `"most_usd":0.0`}},
		{"labels", []string{`"mock":false`, `"mock":true`}},
		{"max_cost_usd", []string{`"max_cost_usd":null`, `"max_cost_usd":0.01`}},
	} {
		r.write(t, JournalFile, strings.NewReplacer(test.edits...).Replace(honest))
		if _, err := Replay(r.dir, nil); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q gave %v", test.edits, err)
		}
	}
	for line := range strings.Lines(honest) {
		for _, edited := range []string{strings.Replace(honest, line, "", 1), strings.Replace(honest, line, line+line, 1)} {
			r.write(t, JournalFile, edited)
			if h, err := Replay(r.dir, nil); err == nil && h.Ended() {
				t.Errorf("dropping or repeating this went unnoticed: %s", line)
			}
		}
	}
	r.write(t, JournalFile, honest)
	r.write(t, imageName(1, "png"), r.read(t, imageName(0, "png")))
	if _, err := Replay(r.dir, nil); err == nil {
		t.Error("a swapped screenshot went unnoticed")
	}
}

// FuzzJournal holds that whatever the reader accepts can be turned into records.
func FuzzJournal(f *testing.F) {
	r := newRig(f, use(click, look), use(password, `{"action":"zoom"}`))
	r.run(f.Context(), f)
	honest := r.read(f, JournalFile)
	f.Add(honest)
	f.Add(honest[:len(honest)/2])
	f.Add(busyEpisode(f).read(f, JournalFile))
	f.Add(`{"end":{"ending":"interrupted"}}` + "\n")
	f.Fuzz(func(t *testing.T, journal string) {
		if err := os.WriteFile(filepath.Join(r.dir, JournalFile), []byte(journal), 0o600); err != nil {
			t.Fatal(err)
		}
		if h, err := Replay(r.dir, nil); err == nil {
			_, _ = h.Derived(map[string]Verdict{"checker": {}})
		}
	})
}

func TestReplayAcceptsAnotherVersionsEstimate(t *testing.T) {
	r := newRig(t, use(click), done)
	r.run(t.Context(), t)
	r.write(t, JournalFile, strings.ReplaceAll(r.read(t, JournalFile), `"most_usd":0.`, `"most_usd":1.`))
	if h, err := Replay(r.dir, nil); err != nil || h.LastCall.MostUSD < 1 {
		t.Error(err)
	}
}
