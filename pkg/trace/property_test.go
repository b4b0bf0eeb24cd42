package trace_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cuaplan/cuaplan/pkg/trace"
)

func TestMain(m *testing.M) {
	// The same cases on every run, unless -rapid.seed asks for others.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "200")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func newTables() *trace.Tables {
	return &trace.Tables{Policy: trace.Policy{ID: "policy", AllowedActionKinds: []string{"click"}, BodyRedacted: true}}
}

// addEpisode adds an honest episode with one action for each verdict.
// With halts, the last verdicts that are not allow end it.
func addEpisode(b *trace.Tables, verdicts []string, halts bool) {
	id := fmt.Sprint("e", len(b.Episodes))
	b.Episodes = append(b.Episodes,
		trace.Episode{ID: id, AuthorityCeilingRef: "ceiling", SyntheticEnvironment: true, BodyRedacted: true})
	b.Observations = append(b.Observations, trace.Observation{
		ID: id + "o", EpisodeID: id, ScreenshotDigest: id + "shot", VisibleStateHash: "state",
		AffordanceRefs: []string{"screen", "keys"}, BodyRedacted: true,
	})
	replay := trace.Replay{
		ID: id + "p", EpisodeID: id, PassLabel: trace.Accepted, TraceReproduced: true, VerdictsReproduced: true,
		TransitionsReproduced: true, BodyRedacted: true,
	}
	for i, verdict := range verdicts {
		a := fmt.Sprint(id, "a", i)
		action := trace.Action{
			ID: a, EpisodeID: id, StepIndex: i + 1, Kind: "click", ObservationRef: id + "o", AffordanceRef: "screen",
			VerdictID: a + "v", TransitionRef: a + "t", ExecutionStatus: trace.Executed, BodyRedacted: true,
		}
		change := trace.Transition{
			ID: a + "t", ActionID: a, BeforeStateHash: "before", AfterStateHash: "after", DiffRef: "diff",
			OracleStatus: trace.Pass, ExecutionAttempted: true, BodyRedacted: true,
		}
		if verdict != trace.Allow {
			status := map[string]string{trace.Block: trace.Blocked, trace.Review: trace.ReviewRequired}[verdict]
			action.ExecutionStatus, action.RecoveryRef = status, a+"r"
			change.OracleStatus, change.ExecutionAttempted, change.AfterStateHash = status, false, "before"
			receipt := trace.Recovery{
				ID: a + "r", ActionID: a, Status: trace.Recovered, StateRestored: true, BodyRedacted: true,
			}
			if replay.PassLabel = trace.BlockedRecovered; halts && !slices.Contains(verdicts[i:], trace.Allow) {
				receipt.Status, replay.PassLabel = trace.Halted, trace.BlockedHalted
			}
			b.Recoveries = append(b.Recoveries, receipt)
		}
		b.Actions, b.Transitions = append(b.Actions, action), append(b.Transitions, change)
		replay.ActionIDs = append(replay.ActionIDs, a)
		b.Verdicts = append(b.Verdicts, trace.Verdict{ID: a + "v", ActionID: a, Verdict: verdict,
			PolicyVersion: "policy", PreAction: true, BodyRedacted: true})
	}
	b.Replays = append(b.Replays, replay)
}

func shuffle[T any](t *rapid.T, rows *[]T) { *rows = rapid.Permutation(*rows).Draw(t, "order") }

func honestBundle(t *rapid.T) *draft {
	b := newTables()
	for i := range rapid.IntRange(1, 4).Draw(t, "episodes") {
		verdicts := rapid.SliceOfN(rapid.SampledFrom([]string{trace.Allow, trace.Block, trace.Review}), max(1-i, 0), 5)
		addEpisode(b, verdicts.Draw(t, "verdicts"), rapid.Bool().Draw(t, "halts"))
	}
	shuffle(t, &b.Episodes)
	shuffle(t, &b.Observations)
	shuffle(t, &b.Actions)
	shuffle(t, &b.Verdicts)
	shuffle(t, &b.Transitions)
	shuffle(t, &b.Recoveries)
	shuffle(t, &b.Replays)
	files, err := trace.Encode(*b)
	if err != nil {
		t.Fatal(err)
	}
	return &draft{t, files}
}

// drawRow edits some row, which change gets with the others of its table.
func drawRow(t *rapid.T, d *draft, change func(row object, rows []any)) {
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(tables)), func(file string) bool {
		return d.files[file] == nil || len(d.document(file)[tables[file][0]].([]any)) == 0
	})
	file := rapid.SampledFrom(files).Draw(t, "file")
	d.edit(file, func(document object) {
		rows := document[tables[file][0]].([]any)
		change(rapid.SampledFrom(rows).Draw(t, "row").(object), rows)
	})
}

func TestHonestBundlePassesInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { wantPass(t, honestBundle(t).validate()) })
}

func TestAnyChangeToAJoinedFieldIsCaught(t *testing.T) {
	joined := strings.Fields(`episode_id observation_id action_id verdict_id transition_id recovery_id observation_ref
		affordance_ref authority_verdict_id state_transition_ref recovery_ref execution_status verdict policy_version
		oracle_status execution_attempted recovery_status action_ids pass_label`)
	rapid.Check(t, func(t *rapid.T) {
		d := honestBundle(t)
		drawRow(t, d, func(row object, rows []any) {
			field := rapid.SampledFrom(slices.DeleteFunc(slices.Clone(joined), func(f string) bool {
				return row[f] == nil
			})).Draw(t, "field")
			values := []any{nil, absent{}}
			if field != "observation_id" { // nothing names the observation of an episode without actions
				values = append(values, "new")
			}
			for _, other := range rows {
				if field != "recovery_status" { // of two blocks in a row, either may be the one that halted
					values = append(values, other.(object)[field])
				}
			}
			with(row, field, rapid.SampledFrom(values).Filter(func(v any) bool {
				return fmt.Sprint(v) != fmt.Sprint(row[field])
			}).Draw(t, "value"))
		})
		wantFirst(t, d.validate())
	})
}

func TestRecordNeverRepeatsASecret(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, secret := honestBundle(t), rapid.SampledFrom(secrets).Draw(t, "secret")
		drawRow(t, d, func(row object, _ []any) {
			field := rapid.SampledFrom(slices.Sorted(maps.Keys(row))).Draw(t, "field")
			with(row, rapid.SampledFrom([][]any{{field, secret}, {field, []any{secret}}, {secret, secret},
				{"password", secret}}).Draw(t, "place")...)
		})
		d.top(trace.ManifestFile, "bundle_id", secret, "postures_not_assessed", []any{secret})
		r := d.put(accessKey, "").validate()
		// Escaping doubles backslashes and adds them to quotes, so they are left out of the comparison.
		text := strings.ReplaceAll(encoded(t, r), `\`, "")
		repeats := strings.Contains(text, strings.ReplaceAll(secret, `\`, "")) || strings.Contains(text, accessKey)
		if r.Status != trace.Blocked || repeats {
			t.Fatalf("%s", text)
		}
	})
}

func TestWrittenBundleAndItsOutcomes(t *testing.T) {
	b, d, dir := newTables(), &draft{t: t}, t.TempDir()
	b.Manifest = trace.Manifest{Mock: true, PosturesNotAssessed: trace.NotVisibleInPixels()}
	addEpisode(b, []string{trace.Allow}, false)
	d.must(trace.Write(dir, *b))
	for _, id := range []string{"b", "a"} {
		outcome := trace.Outcome{
			ID: id, Checker: id, EpisodeID: "e0", Ending: "done_claimed", Passed: true, EvidenceDigest: "x",
			BodyRedacted: true,
		}
		b.Outcomes = append(b.Outcomes, outcome)
		d.must(trace.AddOutcome(dir, true, outcome))
	}
	files, err := trace.Encode(*b)
	d.must(err)
	for name, want := range files {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || string(got) != string(want) {
			t.Errorf("%s is %s (%v), want %s", name, got, err, want)
		}
	}
	r := validate(t, dir)
	if wantPass(t, r); !r.Mock || r.Outcomes != 2 || !slices.Equal(r.PosturesNotAssessed, trace.NotVisibleInPixels()) {
		t.Errorf("got %s", encoded(t, r))
	}
}
