package preflight

import (
	"bytes"
	"context"
	"image"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/contract/contracttest"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
)

var size = image.Pt(800, 600)

func run(t *testing.T, scenario string, control bool) (Record, *mocktest.Server, string) {
	t.Helper()
	return runUnder(t, contracttest.Strict(), scenario, control)
}

func runUnder(t *testing.T, c contract.Contract, scenario string, control bool) (Record, *mocktest.Server, string) {
	t.Helper()
	return runTurns(t, c, MinTurns, scenario, control)
}

func runTurns(t *testing.T, c contract.Contract, turns int, scenario string, control bool) (Record, *mocktest.Server, string) {
	t.Helper()
	server, dir := mocktest.Start(t, scenario), t.TempDir()
	c.Screen, c.ModelScreen, c.MaxSteps = contract.Screen{Width: size.X, Height: size.Y}, contract.Screen{}, 2
	c = c.Complete()
	config := server.AWS(c.Region, "123456789012")
	caller, err := bedrock.WhoAmI(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	model, err := bedrock.NewClient(t.Context(), config, caller, c)
	if err != nil {
		t.Fatal(err)
	}
	spent := 0.0
	setup := episode.Setup{Frozen: contract.Freeze(c), Prices: c.Row().ListPrices(), PatienceSeconds: 60, PreflightTurns: turns, BindingControl: control}
	result, err := Run(t.Context(), dir, setup, BuiltInFrames(size), episode.World{
		Model: model, Progress: func(string, ...any) {}, Sleep: func(context.Context, time.Duration) error { return nil },
		Reserve: func(context.Context, float64) (func(float64), error) { return func(usd float64) { spent += usd }, nil },
	})
	if err != nil || spent != result.ChargedUSD {
		t.Fatalf("settled $%v for %+v: %v", spent, result, err)
	}
	return result, server, dir
}

func TestOutcomes(t *testing.T) {
	for _, test := range []struct {
		scenario string
		control  bool
		calls    int
		answer   string
		message  string
		measured bool
	}{
		{"", false, 6, "", "", true},
		{"", true, 7, Refused, "", true},
		{"binding: false", true, 7, Accepted, "", true},
		{"{binding: false, faults: [{at: preflight, call: 6, kind: internal_error, when: {instruction: try}}]}", true, 7, Unanswered, "binding control got no answer", false},
		{"faults: [{at: preflight, call: 3, kind: throttling}]", true, 3, "", "ThrottlingException", false},
		{"preflight: [{actions: [{action: left_click, coordinate: [1, 1]}]}]", true, 1, "", "only screenshot", true},
		{"preflight: [{actions: [{action: screenshot}], repeat: 3}, {text: Enough.}]", false, 4, "", "after 4 of 6 turns", true},
		{"preflight: [{actions: [{action: screenshot}], repeat: 6, without: [thinking]}]", true, 6, "", "signed_thinking_replayed", true},
	} {
		t.Run(test.scenario, func(t *testing.T) {
			got, server, dir := run(t, test.scenario, test.control)
			if got.Passed != (test.message == "") || !strings.Contains(got.Message, test.message) || got.BindingControl != test.answer || got.Measured() != test.measured {
				t.Errorf("got %+v", got)
			}
			if calls := len(server.Received(mock.AtPreflight, mock.AtEpisode)); calls != test.calls || got.Calls != calls || len(server.Received(mock.AtScreenshot, mock.AtAction)) > 0 {
				t.Errorf("%d calls were made, and %d recorded", calls, got.Calls)
			}
			stored, err := Read(filepath.Join(dir, FileName))
			again, _, replayErr := Replay(dir)
			if err != nil || replayErr != nil || !reflect.DeepEqual(stored, again) {
				t.Errorf("stored %+v (%v), replayed %+v (%v)", stored, err, again, replayErr)
			}
		})
	}
}

func TestEachCheckCanFail(t *testing.T) {
	_, server, dir := run(t, "", false)
	_, history, err := Replay(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		check, old, new string
		from            int // the first request that is changed
	}{
		{"settings_never_change", `"effort":"max"`, `"effort":"low"`, 3},
		{"settings_never_change", `"max_tokens":16000`, `"max_tokens":9`, 6},
		{"settings_never_change", `Use only`, `Use also`, 2},
		{"settings_never_change", `computer_20251124`, `computer_20250124`, 2},
		{"history_is_append_only", `"role":"user"`, `"role": "user"`, 4},
		{"signed_thinking_replayed", `"signature"`, `"autograph"`, 1},
		{"six_screenshots_accepted", `"},{"type":"image"`, `"},{"type":"other"`, 1},
	} {
		var seen audit
		for i, request := range server.Received(mock.AtPreflight) {
			if i+1 >= test.from {
				request.Body = bytes.ReplaceAll(request.Body, []byte(test.old), []byte(test.new))
			}
			seen.read(i+1, request.Body)
		}
		failed := slices.DeleteFunc(seen.checks(history), func(c Check) bool { return c.Passed })
		if len(failed) != 1 || failed[0].Name != test.check {
			t.Errorf("%s failed %+v", test.new, failed)
		}
	}
}

func TestAControlThatWasCutOffIsPossiblyBilled(t *testing.T) {
	_, _, dir := run(t, "", true)
	path := filepath.Join(dir, controlFile)
	data, err := os.ReadFile(path)
	if err != nil || os.WriteFile(path, data[:len(data)-5], 0o600) != nil {
		t.Fatal(err)
	}
	if got, err := Finish(dir); err != nil || got.Passed || got.PossiblyBilled != 1 || got.CostUSD != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestUnlocks(t *testing.T) {
	aws, fake := bedrock.Endpoint{URL: "https://a", Kind: bedrock.AWS}, bedrock.Endpoint{URL: "http://m", Kind: bedrock.Mock}
	for _, test := range []struct {
		want   string
		change func(*Record, *episode.Setup)
	}{
		{"", func(*Record, *episode.Setup) {}},
		{"", func(_ *Record, s *episode.Setup) { s.Endpoint, s.Account = fake, "2" }},
		{"for the contract", func(_ *Record, s *episode.Setup) { s.Hash = "other" }},
		{"for the contract", func(_ *Record, s *episode.Setup) { s.Hash, s.Endpoint = "other", fake }},
		{"did not pass", func(r *Record, _ *episode.Setup) { r.Passed = false }},
		{"against the mock", func(r *Record, _ *episode.Setup) { r.Mock = true }},
		{"in account", func(_ *Record, s *episode.Setup) { s.Account = "2" }},
		{"calls now go to", func(_ *Record, s *episode.Setup) { s.Endpoint.URL = "https://b" }},
	} {
		proof := Record{Passed: true, ContractHash: "hash", Account: "1", Endpoint: aws}
		setup := episode.Setup{Frozen: contract.Frozen{Hash: "hash"}, Account: "1", Endpoint: aws}
		test.change(&proof, &setup)
		if err := proof.Unlocks(setup); (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("want %q, got %v", test.want, err)
		}
	}
}

func TestARecordThatContradictsItselfIsRefused(t *testing.T) {
	failed, _, _ := run(t, "faults: [{at: preflight, call: 3, kind: throttling}]", false)
	passed, _, _ := run(t, "", false)
	failed.Passed, failed.Message, passed.Mock = true, "", false
	if failed.Check() == nil || passed.Check() == nil {
		t.Error(failed.Check(), passed.Check())
	}
}

func TestFramesIn(t *testing.T) {
	dir, frames := t.TempDir(), mocktest.Frames(size, 2)
	if _, err := FramesIn(dir, size, 6); err == nil {
		t.Error("an empty folder was accepted")
	}
	for name, data := range map[string][]byte{"shot 10.PNG": frames[1], "shot 2.png": frames[0], "._a.png": {0}, "Thumbs.db": {0}} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got, err := FramesIn(dir, size, 6)
	if err != nil || len(got) != len(frames) {
		t.Fatalf("got %d frames, %v", len(got), err)
	}
	for i, frame := range got {
		if data, err := frame(); err != nil || !bytes.Equal(data, frames[i]) {
			t.Errorf("frame %d is another (%v)", i, err)
		}
	}
	if _, err := FramesIn(dir, image.Pt(1920, 1080), 6); err == nil || !strings.Contains(err.Error(), `"shot 2.png"`) {
		t.Errorf("the wrong size gave %v", err)
	}
}

func TestAnExtendedPreflightProvesWhatExtendedReliesOn(t *testing.T) {
	const busy = "faults: [{at: preflight, kind: throttling, sends: 1}]"
	got, server, dir := runUnder(t, contracttest.New(contract.Extended), busy, true)
	if !got.Passed || got.Protocol != "extended" || got.Calls != 8 || len(got.Checks) != 7 || got.BindingControl != Refused || !*got.CacheRead {
		t.Errorf("got %+v", got)
	}
	if sent := len(server.Received(mock.AtPreflight, mock.AtEpisode)); sent <= got.Calls {
		t.Errorf("%d sends show no resend", sent)
	}
	if again, _, err := Replay(dir); err != nil || !reflect.DeepEqual(got, again) {
		t.Errorf("replayed %+v, %v", again, err)
	}
}

func TestAnExtendedPreflightStopsAtARejectedAction(t *testing.T) {
	got, _, _ := runUnder(t, contracttest.New(contract.Extended), "preflight: [{actions: [{action: cursor_position}]}]", false)
	if got.Passed || got.Ending != episode.ActionRejected || got.Calls != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestThrottlingDoesNotFailAPreflightWhoseConversationsFillEarly(t *testing.T) {
	frame, err := BuiltInFrames(size)[0]()
	if err != nil {
		t.Fatal(err)
	}
	c := contracttest.New(contract.Extended)
	c.Image, c.MaxRequestBytes = contract.ImagePNG, 5*bedrock.Image{Bytes: len(frame)}.Size()+2000
	for _, scenario := range []string{"", "faults: [{at: preflight, kind: throttling, sends: 1}]"} {
		got, _, _ := runUnder(t, c, scenario, false)
		if six := got.Checks[3]; !six.Passed || strings.Contains(six.Detail, "6 screenshots") {
			t.Errorf("with %q: %+v", scenario, six)
		}
	}
}

func TestTheControlRewritesARequestThatWasAcceptedAndReservesItsCost(t *testing.T) {
	c := contracttest.New(contract.Extended)
	const scenario = "{max_images: 6, preflight: [{actions: [{action: screenshot}], output_tokens: 3000, repeat: 8}]}"
	got, _, dir := runTurns(t, c, 7, scenario, true)
	if !got.Passed || got.BindingControl != Refused {
		t.Errorf("got %+v", got)
	}
	var seen audit
	history, err := episode.Replay(dir, seen.read)
	if err != nil {
		t.Fatal(err)
	}
	// The last call began a new conversation, so it was smaller than the one that the control repeats.
	if call, err := newControl(dir, history, &seen); err != nil || call.mostUSD <= history.LastCall.MostUSD {
		t.Errorf("the control reserves $%v, and the last call $%v: %v", call.mostUSD, history.LastCall.MostUSD, err)
	}
}

func TestAPreflightIsReplayedOnceForAllItsEpisodes(t *testing.T) {
	_, _, dir := run(t, "", false)
	stored, err := os.ReadFile(filepath.Join(dir, FileName))
	if err != nil || Confirm(dir, stored) != nil || os.Remove(filepath.Join(dir, episode.JournalFile)) != nil {
		t.Fatal(err)
	}
	if err := Confirm(dir, stored); err != nil {
		t.Errorf("it was replayed again: %v", err)
	}
	if Confirm(dir, bytes.Replace(stored, []byte(`"turns": 6`), []byte(`"turns": 7`), 1)) == nil {
		t.Error("an edited record was taken for the one that was confirmed")
	}
}

func TestEachExtendedCheckCanFail(t *testing.T) {
	_, server, dir := runUnder(t, contracttest.New(contract.Extended), "", false)
	_, history, err := Replay(dir)
	if err != nil {
		t.Fatal(err)
	}
	requests := server.Received(mock.AtPreflight)
	for check, change := range map[string]func(step int, body []byte) []byte{
		"moved_markers_accepted": func(_ int, body []byte) []byte { return unmarked(body) },
		"error_result_accepted":  func(_ int, body []byte) []byte { return bytes.ReplaceAll(body, []byte(`"is_error":true,`), nil) },
		"history_is_append_only": func(step int, body []byte) []byte {
			return bytes.Replace(body, []byte("Not run"), []byte("Not run"[:min(step, 4)]), 1)
		},
		"new_conversation_accepted": func(step int, _ []byte) []byte { return requests[max(step, 2)-1].Body },
	} {
		var seen audit
		for i, request := range requests {
			seen.read(i+1, change(i+1, request.Body))
		}
		failed := slices.DeleteFunc(seen.checks(history), func(c Check) bool { return c.Passed })
		if len(failed) != 1 || failed[0].Name != check {
			t.Errorf("%s: %+v failed", check, failed)
		}
	}
}
