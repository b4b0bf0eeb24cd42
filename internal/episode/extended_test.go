package episode

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

const (
	offScreen = `{"action":"left_click","coordinate":[500,20]}`
	zoom      = `{"action":"zoom","region":[0,0,40,10]}`
	blank     = `{"type":"text","text":" "}`
)

func TestExtendedGoesOn(t *testing.T) {
	signed := `{"type":"thinking","thinking":"","signature":"c2ln"}`
	for _, test := range []struct {
		name    string
		answers []string
		want    Ending
		steps   int
		counts  [3]int // conversations, resent calls, rejected actions
		scripts int
	}{
		{"a rejected turn", []string{use(click, offScreen), use(click), done}, DoneClaimed, 3, [3]int{1, 0, 1}, 1},
		{"rejections to the last step", []string{use(offScreen)}, MaxSteps, 12, [3]int{1, 0, 12}, 0},
		{"a key held too long", []string{use(`{"action":"hold_key","text":"a","duration":200}`), done}, DoneClaimed, 2, [3]int{1, 0, 1}, 0},
		{"a busy endpoint", []string{throttled, use(click), broken, throttled, "<html>", done}, DoneClaimed, 2, [3]int{1, 4, 0}, 1},
		{"a contradiction", []string{use(click), use(), done}, DoneClaimed, 2, [3]int{1, 1, 0}, 1},
		{"a lasting refusal", []string{use(click), denied}, EndpointError, 2, [3]int{1, 0, 0}, 1},
		{"an answer is not discarded", []string{turn("refusal"), done}, ModelStopped, 1, [3]int{1, 0, 0}, 0},
		{"a request that the endpoint finds too large", []string{use(click), tooLong, throttled, done}, DoneClaimed, 2, [3]int{2, 2, 0}, 1},
		{"a new conversation that is too large", []string{use(click), tooLong}, EndpointError, 2, [3]int{2, 1, 0}, 1},
		{"a full context", []string{turn("model_context_window_exceeded", click), done}, DoneClaimed, 2, [3]int{2, 0, 0}, 0},
		{"blank text", []string{strings.Replace(use(click), signed, signed+","+blank, 1), done}, DoneClaimed, 2, [3]int{1, 0, 0}, 1},
		{"blank text that is signed", []string{strings.Replace(use(click), signed, blank+","+signed, 1), done}, DoneClaimed, 2, [3]int{2, 0, 0}, 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newExtendedRig(t, test.answers...)
			got := r.run(t.Context(), t)
			if got.Ending != test.want || got.Steps != test.steps || [3]int{got.Conversations, got.ResentCalls, got.RejectedActions} != test.counts || len(r.scripts) != test.scripts {
				t.Errorf("%s (%s) after %d steps and %d scripts, with %+v", got.Ending, got.Message, got.Steps, len(r.scripts), got.Counts)
			}
			paid := 0.0
			for _, usd := range r.paid {
				paid += usd
			}
			if len(r.paid) != len(r.requests) || paid != got.ChargedUSD {
				t.Errorf("%d sends paid %v, and the record charges %v", len(r.requests), r.paid, got.ChargedUSD)
			}
			if slices.ContainsFunc(r.requests, func(body []byte) bool { return bytes.Contains(body, []byte(blank)) }) {
				t.Error("blank text was sent")
			}
			r.wantBundle(t, trace.Pass)
			r.wantDerived(t)
		})
	}
}

func TestTheModelIsToldWhyItsTurnWasRejected(t *testing.T) {
	r := newExtendedRig(t, use(click, offScreen), done)
	r.run(t.Context(), t)
	second := string(r.requests[1])
	if strings.Count(second, `"is_error":true`) != 2 || !strings.Contains(second, "off the 160x100 screen") || strings.Count(second, `"image"`) != 1 {
		t.Errorf("the second request ends %s", second[len(second)-600:])
	}
	if receipts := r.read(t, BundleDir+"/"+trace.RecoveriesFile); strings.Count(receipts, `"recovered"`) != 2 {
		t.Errorf("the receipts are %s", receipts)
	}
}

func TestAResendIsTheSameBytesAfterAGrowingWait(t *testing.T) {
	r := newExtendedRig(t, throttled, throttled, throttled, throttledForLong, done)
	r.before = func(what string) error {
		lines := slices.Collect(strings.Lines(r.read(t, JournalFile)))
		if what == "call" && len(r.requests) > 1 && !strings.HasPrefix(lines[len(lines)-1], `{"resend"`) {
			t.Error("a resend was not on disk before it was made")
		}
		return nil
	}
	got := r.run(t.Context(), t)
	if len(slices.CompactFunc(slices.Clone(r.requests), bytes.Equal)) != 1 || *got.Usage.InputTokens != 1000 || *got.CostUSD != got.ChargedUSD {
		t.Errorf("got %+v", got)
	}
	if len(r.slept) != 4 || !slices.IsSorted(r.slept) || r.slept[0] > time.Second || r.slept[3] < 200*time.Second {
		t.Errorf("the waits were %v", r.slept)
	}
	for send := range r.requests {
		if !strings.Contains(r.read(t, TrajectoryFile), fmt.Sprintf(`"request_id":"id-%d"`, send+1)) {
			t.Errorf("the request id of send %d was not kept", send+1)
		}
	}
}

func TestResendsEnd(t *testing.T) {
	r := newExtendedRig(t, throttled)
	got, waited := r.run(t.Context(), t), time.Duration(0)
	for _, wait := range r.slept {
		waited += wait
	}
	if got.Ending != EndpointError || got.Cause != "throttled" || got.ModelAnswered() || !strings.Contains(got.Message, "patience of 15m0s") || waited > 15*time.Minute || waited < 10*time.Minute {
		t.Errorf("after %v: %+v", waited, got)
	}
	r = newExtendedRig(t, broken)
	r.setup.MaxCostUSD = new(1.0)
	if got := r.run(t.Context(), t); got.Ending != BudgetExceeded || got.PossiblyBilled != 2 || got.ChargedUSD > 1 {
		t.Errorf("within a budget: %+v", got)
	}
	r = newExtendedRig(t, throttled)
	ctx, cancel := context.WithCancel(t.Context())
	r.before = failAt("call", 2, func() error { cancel(); return nil })
	if got := r.run(ctx, t); got.Ending != Interrupted || len(r.requests) != 2 {
		t.Errorf("cancelled: %+v", got)
	}
}

func TestAScreenshotIsTriedAgainAndAnActionIsNot(t *testing.T) {
	down := errors.New("down")
	for _, test := range []struct {
		name   string
		before func(string) error
		want   Ending
		waits  bool
	}{
		{"once", failAt("screenshot", 2, func() error { return down }), DoneClaimed, true},
		{"for good", func(string) error { return down }, BackendError, true},
		{"the wrong size", func(string) error { return guest.ErrWrongSize }, BackendError, false},
		{"the action", failAt("action", 1, func() error { return down }), BackendError, false},
	} {
		r := newExtendedRig(t, use(click), done)
		r.before, r.setup.Contract.SleepSeconds = test.before, 0
		got, waited := r.run(t.Context(), t), time.Duration(0)
		for _, wait := range r.slept {
			waited += wait
		}
		if got.Ending != test.want || len(r.scripts) > 1 || waited > 2*time.Minute || (waited > 0) != test.waits {
			t.Errorf("%s: %s after %v and %d scripts", test.name, got.Ending, waited, len(r.scripts))
		}
	}
}

func TestANewConversationBeginsAtEachLimit(t *testing.T) {
	heavy := strings.Replace(use(password), `"input_tokens":1000`, `"input_tokens":990000`, 1)
	for name, test := range map[string]struct {
		change  func(*contract.Contract)
		answers []string
	}{
		"images":  {func(c *contract.Contract) { c.MaxImages = 6 }, []string{use(password), use(click)}},
		"bytes":   {func(c *contract.Contract) { c.MaxRequestBytes, c.Image = 70_000, contract.ImagePNG }, []string{use(password), use(click)}},
		"context": {func(*contract.Contract) {}, []string{use(click), heavy, use(click)}},
	} {
		r := newExtendedRig(t, test.answers...)
		test.change(&r.setup.Contract)
		got, c := r.run(t.Context(), t), r.setup.Contract
		if got.Ending != MaxSteps || got.Conversations < 2 || len(r.requests) != c.MaxSteps {
			t.Fatalf("%s: %s after %d calls in %d conversations: %s", name, got.Ending, len(r.requests), got.Conversations, got.Message)
		}
		for i, body := range r.requests {
			if rebuilt, err := Request(r.dir, i+1); err != nil || !bytes.Equal(rebuilt, body) {
				t.Errorf("%s: request %d is not rebuilt: %v", name, i+1, err)
			}
			text := string(body)
			if len(body) > c.MaxRequestBytes || strings.Count(text, `"image"`) > c.ImageLimit() {
				t.Errorf("%s: request %d is too large", name, i+1)
			}
			tellsAll := strings.Contains(text, "Rename the folder.") && strings.Contains(text, "hunter2") && strings.Count(text, `\nStep `) == i
			if i > 0 && !strings.Contains(text, `"assistant"`) && (!tellsAll || !strings.Contains(text, fmt.Sprintf("The screen after step %d:", i))) {
				t.Errorf("%s: the conversation that begins at step %d lacks something: %.1500s", name, i+1, text)
			}
		}
	}
}

func TestAnAccountOfManyLongStepsStaysSmallAndNamesEach(t *testing.T) {
	setup, long := newExtendedRig(t).setup, strings.Repeat("é\nStep 1\n", 3000)
	steps := make([]Step, 1000)
	for i := range steps {
		steps[i] = Step{Number: i + 1, Words: long, Thinking: long, Acts: []Act{{Input: long}, {Input: long}}}
	}
	if text := setup.account(steps); len(text) > 300_000 || strings.Count(text, "\nStep ") != 1000 || strings.Count(text, "\nDid: ") != 1000 {
		t.Errorf("the account has %d bytes: %.2000s", len(text), text)
	}
}

func (r *rig) sizeOf(t *testing.T, name string) image.Point {
	config, _, err := image.DecodeConfig(strings.NewReader(r.read(t, name)))
	if err != nil {
		t.Fatal(err)
	}
	return image.Pt(config.Width, config.Height)
}

func TestTheModelsScreenZoomAndPointer(t *testing.T) {
	r := newExtendedRig(t, use(click, zoom, `{"action":"cursor_position"}`, `{"action":"wait","duration":300}`), done)
	r.setup.Contract.ModelScreen = contract.Screen{Width: 80, Height: 50}
	r.run(t.Context(), t)
	if len(r.scripts) != 1 || !strings.Contains(r.scripts[0], "21, 41") || !slices.Contains(r.slept, 303*time.Second) {
		t.Errorf("ran %q and slept %v", r.scripts, r.slept)
	}
	for name, want := range map[string]image.Point{"000.png": {160, 100}, "000.sent.png": {80, 50}, "002.sent.png": {80, 20}, "004.sent.png": {80, 50}} {
		if got := r.sizeOf(t, ScreenshotsDir+"/"+name); got != want {
			t.Errorf("%s is %v", name, got)
		}
	}
	second := string(r.requests[1])
	if strings.Count(second, `"image"`) != 3 || !strings.Contains(second, "X=50,Y=25") || !strings.Contains(second, `"display_width_px":80`) {
		t.Errorf("the second request is %s", second)
	}
	r.wantBundle(t, trace.Pass)
}

func TestAScreenshotsFormDoesNotDependOnMaxSteps(t *testing.T) {
	var sent []string
	for _, steps := range []int{2, 1000} {
		r := newExtendedRig(t, done)
		r.setup.Contract.MaxSteps, r.setup.Contract.MaxRequestBytes = steps, 200_000
		r.run(t.Context(), t)
		sent = append(sent, r.read(t, imageName(0, sentJPEG)))
	}
	if sent[0] != sent[1] {
		t.Error("the images differ")
	}
}

func busyEpisode(t testing.TB) *rig {
	r := newExtendedRig(t, use(click, zoom), broken, use(offScreen), tooLong, use(), use(password), done)
	r.run(t.Context(), t)
	return r
}

func TestAnExtendedJournalCutAnywhereIsFinishedHonestly(t *testing.T) {
	r := busyEpisode(t)
	whole, cut := r.read(t, JournalFile), 0
	for line := range strings.Lines(whole) {
		cut += len(line)
		r.write(t, JournalFile, whole[:cut])
		got, err := Finish(r.dir)
		possiblyBilled := strings.Count(whole[:cut], `"server_error"`)
		if strings.HasPrefix(line, `{"call"`) || strings.HasPrefix(line, `{"resend"`) {
			possiblyBilled++
		}
		if err != nil || got.PossiblyBilled != possiblyBilled || (got.Ending == Interrupted) == strings.Contains(whole[:cut], "Renamed.") {
			t.Fatalf("after %s: %+v, %v", line, got, err)
		}
		r.wantDerived(t)
	}
}

func TestReplayFindsAChangedExtendedJournal(t *testing.T) {
	r := busyEpisode(t)
	honest := r.read(t, JournalFile)
	for want, edit := range map[string][2]string{
		"cannot follow":            {`"server_error"`, `"denied"`},
		"the wrong conversation":   {`"new_conversation":true`, `"new_conversation":false`},
		"request 3, rebuilt":       {"off the 160x100", "off the 160x101"},
		"the wrong name":           {"002.sent.png", "../002.sent.png"},
		"the episode's patience":   {`"waited_seconds":`, `"waited_seconds":-`},
		"not the model's list":     {`"cache_read":0.22`, `"cache_read":0.02`},
		"below zero":               {`"cache_read":0.22`, `"cache_read":-1`},
		"only the strict protocol": {`"schema_version":2`, `"schema_version":1`},
	} {
		r.write(t, JournalFile, strings.ReplaceAll(honest, edit[0], edit[1]))
		if _, err := Replay(r.dir, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", edit, err)
		}
	}
}

func TestAnEndCannotRewriteItsLastSend(t *testing.T) {
	r := newExtendedRig(t, denied)
	r.run(t.Context(), t)
	lines := slices.Collect(strings.Lines(r.read(t, JournalFile)))
	called, failure, last := strings.Join(lines[:len(lines)-2], ""), lines[len(lines)-2], lines[len(lines)-1]
	for _, test := range []struct{ journal, want string }{
		{called + failure + strings.Replace(last, `"cause":"denied"`, `"cause":"throttled"`, 1), "the recorded cause"},
		{called + last, "an entry of its own"},
		{called + strings.Replace(last, `"endpoint_error"`, `"interrupted","model_not_run":true`, 1), "an entry of its own"},
	} {
		r.write(t, JournalFile, test.journal)
		if _, err := Replay(r.dir, nil); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("want %q, got %v", test.want, err)
		}
	}
}

func TestARetryAfterPastThePatienceIsNamed(t *testing.T) {
	r := newExtendedRig(t, throttledForLong)
	r.setup.PatienceSeconds = 60
	if got := r.run(t.Context(), t); len(r.slept) > 0 || !strings.Contains(got.Message, "a wait of 3m20s, longer than the patience of 1m0s") {
		t.Errorf("after %v: %s", r.slept, got.Message)
	}
}

func TestStrictJournalsHoldNoResend(t *testing.T) {
	h := History{phase: unanswered, Setup: newRig(t).setup}
	h.failure.Cause = "throttled"
	if h.apply(entry{Resend: &resend{}, Header: h.header()}) == nil {
		t.Error("a resend was accepted")
	}
}
