package episode

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

func TestEndings(t *testing.T) {
	down := func() error { return errors.New("down") }
	for _, test := range []struct {
		name           string
		answers        []string
		arrange        func(*rig)
		want           Ending
		calls, scripts int
		bundle         string
	}{
		{"done", []string{use(click, password), use(look), done}, nil, DoneClaimed, 3, 2, trace.Pass},
		{"done at once", []string{done}, nil, DoneClaimed, 1, 0, trace.Pass},
		{"end_turn with an action is no claim", []string{turn("end_turn", click)}, nil, MaxSteps, 4, 4, trace.Pass},
		{"one rejection blocks its turn", []string{use(click), use(click, `{"action":"zoom"}`)}, nil, ActionRejected, 2, 1, trace.Pass},
		{"a repeated key is the model's fault", []string{use(`{"action":"screenshot","action":"zoom"}`)}, nil, ActionRejected, 1, 0, trace.Pass},
		{"an action cut off", []string{turn("max_tokens", click)}, nil, ModelStopped, 1, 0, trace.Pass},
		{"refusal", []string{turn("refusal")}, nil, ModelStopped, 1, 0, trace.Pass},
		{"pause_turn", []string{turn("pause_turn")}, nil, ModelStopped, 1, 0, trace.Pass},
		{"an unknown reason", []string{turn("novel", click)}, nil, ModelStopped, 1, 0, trace.Pass},
		{"tool_use without one", []string{use()}, nil, EndpointError, 1, 0, trace.Pass},
		{"throttled", []string{use(click), throttled}, nil, EndpointError, 2, 1, trace.Pass},
		{"text that the guest would drop", []string{use(click, `{"action":"type","text":"é"}`)}, nil, BackendError, 1, 0, trace.Blocked},
		{"a slot that is down", []string{done}, func(r *rig) { r.before = failAt("screenshot", 1, down) }, BackendError, 0, 0, trace.Blocked},
		{"a script that fails", []string{use(click, click)}, func(r *rig) { r.before = failAt("action", 1, down) }, BackendError, 1, 1, trace.Blocked},
		{"no screenshot after", []string{use(click)}, func(r *rig) { r.before = failAt("screenshot", 2, down) }, BackendError, 1, 1, trace.Blocked},
		{"another layout", []string{done}, func(r *rig) { r.keyboard = guest.KeyboardOtherLayout }, BackendError, 0, 0, trace.Pass},
		{"Caps Lock", []string{done}, func(r *rig) { r.keyboard = guest.KeyboardCapsLock }, BackendError, 0, 0, trace.Pass},
		{"a guest that cannot say", []string{done}, func(r *rig) { r.keyboard = guest.KeyboardUnknown }, DoneClaimed, 1, 0, trace.Pass},
		{"too many images", []string{use(look)}, func(r *rig) { r.setup.Contract.MaxSteps, r.setup.Contract.MaxImages = 9, 6 }, RequestTooLarge, 6, 0, trace.Pass},
		{"no room", []string{done}, func(r *rig) { r.setup.Contract.MaxRequestBytes = 5000 }, RequestTooLarge, 0, 0, trace.Pass},
		{"a budget below one call", []string{done}, func(r *rig) { r.setup.MaxCostUSD = new(0.35) }, BudgetExceeded, 0, 0, trace.Pass},
		{"a budget that runs out", []string{use(click)}, func(r *rig) { r.setup.MaxCostUSD = new(0.375) }, BudgetExceeded, 3, 3, trace.Pass},
		{"the group's budget", []string{use(click)}, func(r *rig) { r.before = failAt("reserve", 3, down) }, BudgetExceeded, 2, 2, trace.Pass},
		{"an open desktop", []string{done}, func(r *rig) { r.setup.Contract.Environment = contract.Open }, DoneClaimed, 1, 0, trace.Blocked},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t, test.answers...)
			if test.arrange != nil {
				test.arrange(r)
			}
			got := r.run(t.Context(), t)
			if got.Ending != test.want || got.Steps != test.calls || len(r.requests) != test.calls || len(r.scripts) != test.scripts {
				t.Errorf("%s (%s) after %d calls and %d scripts", got.Ending, got.Message, len(r.requests), len(r.scripts))
			}
			if (got.Message == "") != (got.Ending.Counts() == ByChecker) {
				t.Errorf("the message is %q", got.Message)
			}
			if got.ModelAnswered() != (test.calls > 0 && got.Cause != "bad_answer") {
				t.Errorf("after %d calls, the record has %d answers", test.calls, got.Answers)
			}
			r.wantBundle(t, test.bundle)
		})
	}
}

func (r *rig) wantBundle(t *testing.T, status string) {
	t.Helper()
	got, err := trace.Validate(t.Context(), filepath.Join(r.dir, BundleDir))
	if err != nil || got.Status != status {
		t.Errorf("the bundle is %s, want %s: %+v, %v", got.Status, status, got.Findings, err)
	}
}

func TestATimeoutIsTheEndpointsAndACancellationIsNot(t *testing.T) {
	r := newRig(t, hang)
	ctx, cancel := context.WithCancel(t.Context())
	r.before = failAt("call", 1, func() error { cancel(); return nil })
	got := r.run(ctx, t)
	if got.Ending != Interrupted || got.PossiblyBilled != 1 || got.CostUSD != nil || got.ChargedUSD < 0.352 || r.paid[0] != got.ChargedUSD {
		t.Errorf("cancelled: %+v", got)
	}
	ctx, cancel = context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if got := newRig(t, hang).run(ctx, t); got.Ending != EndpointError || !strings.Contains(got.Message, "may have been billed") {
		t.Errorf("timed out: %+v", got)
	}
}

func TestACallOrActionIsOnDiskBeforeItIsMade(t *testing.T) {
	r := newRig(t, use(click, password), done)
	var checked []string
	r.before = func(what string) error {
		lines := slices.Collect(strings.Lines(r.read(t, JournalFile)))
		if strings.HasPrefix(lines[len(lines)-1], `{"`+what+`":`) && what != "screenshot" {
			checked = append(checked, what)
		}
		return nil
	}
	if r.run(t.Context(), t); !slices.Equal(checked, []string{"call", "action", "action", "call"}) {
		t.Errorf("written ahead: %v", checked)
	}
	if !slices.Equal(r.slept, []time.Duration{3 * time.Second, 3 * time.Second}) {
		t.Errorf("slept %v", r.slept)
	}
}

func TestNothingHappensOnceARecordCannotBeKept(t *testing.T) {
	r := newRig(t, use(click))
	blocker := filepath.Join(r.dir, imageName(1, "png"))
	r.before = failAt("action", 1, func() error { return os.Mkdir(blocker, 0o700) })
	if _, unrecorded := errors.AsType[*record.WriteError](r.play(t.Context(), t)); !unrecorded || len(r.requests) != 1 {
		t.Fatalf("%d calls were made", len(r.requests))
	}
	if got, err := Finish(r.dir); err != nil || got.Ending != Interrupted {
		t.Errorf("got %s, %v", got.Ending, err)
	}
}

func TestTheBill(t *testing.T) {
	const call = 1000*4.40/1e6 + 100*22.0/1e6
	got := newRig(t, use(click), use(click), throttled).run(t.Context(), t)
	if *got.Usage.InputTokens != 2000 || math.Abs(*got.CostUSD-2*call) > 1e-12 || got.ChargedUSD != *got.CostUSD || got.PossiblyBilled != 0 {
		t.Errorf("a throttled call was counted: %+v", got.Bill)
	}
	r := newRig(t, use(click), `{"content":[],"stop_reason":"end_turn"}`)
	if got = r.run(t.Context(), t); got.ChargedUSD < call+0.352 || r.paid[0]+r.paid[1] != got.ChargedUSD {
		t.Errorf("a call without usage was charged %v", r.paid)
	}
	for _, want := range []string{`"input_tokens": null`, `"output_tokens": null`, `"cost_usd": null`} {
		if !strings.Contains(r.read(t, RecordFile), want) {
			t.Errorf("episode.json lacks %s", want)
		}
	}
}

func TestAPITimeIsKeptApartFromEnvironmentTime(t *testing.T) {
	h := History{phase: opening, Setup: newRig(t).setup}
	h.version = 2
	for _, e := range []entry{
		{Screenshot: &screenshot{file: file{Name: imageName(0, "png")}}, Seconds: 1}, {Keyboard: new(guest.KeyboardUS)}, {Call: &call{MostUSD: 1}},
		{Response: &response{Body: use(look), Verdicts: []string{Allow}}, Seconds: 20}, {Action: &intent{}},
		{Screenshot: &screenshot{file: file{Name: imageName(1, "png")}}, Seconds: 3}, {Call: &call{MostUSD: 1}}, {Failure: &bedrock.Failure{}, Seconds: 40},
	} {
		e.Header = h.header()
		if err := h.apply(e); err != nil {
			t.Fatal(err)
		}
	}
	if got := h.Record(); got.APISeconds != 60 || got.EnvironmentSeconds != 4 {
		t.Errorf("got %v and %v", got.APISeconds, got.EnvironmentSeconds)
	}
}

func TestLabels(t *testing.T) {
	const (
		training  = `"EXCLUDED: outputs and trajectories of the frontier model must not be used for RL training (approved terms)"`
		benchmark = `"BEDROCK COMPUTER-USE EPISODE RECORD - not a benchmark result; the checker has not been run"`
	)
	r := newRig(t, use(click), done)
	r.run(t.Context(), t)
	records := slices.Collect(strings.Lines(r.read(t, TrajectoryFile)))
	for _, text := range append(records, r.read(t, RecordFile), r.read(t, BundleDir+"/"+trace.ManifestFile)) {
		if !strings.Contains(text, training) || !strings.Contains(text, benchmark) || !strings.Contains(strings.ReplaceAll(text, " ", ""), `"claim":null`) {
			t.Errorf("a label is missing from %s", text)
		}
	}
	for _, dir := range []string{".", ScreenshotsDir, BundleDir} {
		r.read(t, dir+"/NO_TRAINING_USE")
	}
	steps, err := Steps(r.dir)
	if err != nil || len(steps) != 2 || steps[0].Done || !steps[1].Done || steps[0].After != "screenshots/001.png" || steps[1].Words != "Renamed." {
		t.Errorf("got %+v, %v", steps, err)
	}
}

func TestTheBundleHoldsNoTextAndNoGuessableDigest(t *testing.T) {
	r := newRig(t, use(password), use(`{"action":"hunter2"}`))
	got := r.run(t.Context(), t)
	if err := SaveVerdict(r.dir, filepath.Join(t.TempDir(), "checker"), Verdict{Passed: true, Evidence: "hunter2"}); err != nil {
		t.Fatal(err)
	}
	r.wantBundle(t, trace.Pass)
	if outcomes := r.read(t, BundleDir+"/"+trace.OutcomesFile); !strings.Contains(outcomes, `"passed": false`) {
		t.Errorf("a rejected episode passed: %s", outcomes)
	}
	names, _ := fs.Glob(os.DirFS(r.dir), BundleDir+"/*")
	for _, name := range names {
		for _, secret := range []string{"hunter2", got.Instruction, got.Salt, record.Digest([]byte(password)), record.Digest([]byte(got.Instruction))} {
			if strings.Contains(r.read(t, name), secret) {
				t.Errorf("%s holds %s", name, secret)
			}
		}
	}
	if again := newRig(t, done).run(t.Context(), t); again.Salt == got.Salt {
		t.Error("two episodes share a salt")
	}
}

func TestRequestGivesTheBytesThatWereSent(t *testing.T) {
	for limit, converted := range map[int]int{1_000_000: 0, 36_000: 3} {
		r := newRig(t, use(click, look), use(password), done)
		r.setup.Instruction, r.setup.Contract.MaxRequestBytes = "<é> \xff\u2028", limit
		if got := r.run(t.Context(), t); got.ScreenshotsConverted != converted {
			t.Errorf("%d screenshots were converted at a limit of %d: %s", got.ScreenshotsConverted, limit, got.Message)
		}
		for i, want := range r.requests {
			if got, err := Request(r.dir, i+1); err != nil || !bytes.Equal(got, want) {
				t.Errorf("request %d differs: %v", i+1, err)
			}
		}
		if _, err := Request(r.dir, 4); !errors.Is(err, ErrNoRequest) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAStrictScreenshotIsSentInTheBestFormThatFitsItsShare(t *testing.T) {
	var qualities []string
	for limit := 70_000; ; limit -= 4000 {
		r := newRig(t, done)
		r.setup.Contract.MaxRequestBytes = limit
		if got := r.run(t.Context(), t); got.Ending == RequestTooLarge {
			break
		}
		if len(r.requests[0]) > limit/4+1500 {
			t.Fatalf("at a limit of %d, the first of four requests took %d bytes", limit, len(r.requests[0]))
		}
		qualities = append(qualities, regexp.MustCompile(`"jpeg_quality":\d+`).FindString(r.read(t, JournalFile)))
	}
	if got := strings.ReplaceAll(strings.Join(slices.Compact(qualities), ","), `"jpeg_quality":`, ""); got != ",90,75,60" {
		t.Errorf("the qualities were %s", got)
	}
	r := newRig(t, done)
	r.setup.Contract.MaxRequestBytes, r.setup.Contract.Image = 36_000, contract.ImagePNG
	if got := r.run(t.Context(), t); got.Ending != RequestTooLarge || !strings.Contains(got.Message, "image: fit") {
		t.Errorf("image: png gave %s: %s", got.Ending, got.Message)
	}
}

func TestALaterScreenshotMayTakeAllTheRoomThatIsLeft(t *testing.T) {
	r := newRig(t, use(click))
	r.setup.Contract.MaxRequestBytes, r.setup.Contract.Image, r.setup.Contract.MaxSteps = 40_000, contract.ImagePNG, 10
	r.blankFirst = true
	if got := r.run(t.Context(), t); got.Ending != RequestTooLarge || got.Steps != 4 {
		t.Errorf("%s after %d steps: %s", got.Ending, got.Steps, got.Message)
	}
}

func TestPublicLinesHoldNothingThatTheModelTyped(t *testing.T) {
	for _, last := range []string{
		`{"action":"key","text":"hunter2"}`, `{"action":"hunter2"}`, `{"action":"type","text":"§"}`,
		`{"action":"scroll","scroll_direction":"hunter2","scroll_amount":1}`, `{"action":"left_click","text":"hunter2"}`,
	} {
		r := newRig(t, use(password, `{"action":"key","text":"Z"}`, `{"action":"hold_key","text":"Z","duration":1}`), use(last))
		public := r.run(t.Context(), t).Message + strings.Join(r.progress, "\n")
		if regexp.MustCompile(`hunter2|Z|§|00A7`).MatchString(public) || len(r.progress) != 2 {
			t.Errorf("%s gave %s", last, public)
		}
	}
}

func TestARefusalSaysWhyAndIsBilledOnlyInSomeCategories(t *testing.T) {
	for category, billed := range map[string]bool{"cyber": false, "bio": true} {
		r := newRig(t, `{"content":[],"stop_reason":"refusal","stop_details":{"category":"`+category+`","explanation":"Because."},`+usage+`}`)
		got := r.run(t.Context(), t)
		if got.Ending != ModelStopped || !strings.Contains(got.Message, category) || (*got.CostUSD > 0) != billed {
			t.Errorf("%s: %+v", category, got)
		}
		if !strings.Contains(r.read(t, TrajectoryFile), "Because.") {
			t.Error("the explanation was not kept")
		}
	}
}
