package runner_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runs"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// token is a stored handle.
type token struct{ path string }

func (*token) HandleName() string { return "token" }
func (t *token) Path() string     { return t.path }
func (t *token) Open(path string) error {
	t.path = path
	_, err := os.Stat(path)
	return err
}

type doInputs struct {
	Say     string        `plan:"say"`
	End     string        `plan:"end" default:"pass" enum:"pass,fail,error,panic,hang,interrupt,disk_full,forget"`
	Slot    plan.Address  `plan:"slot"`
	Sleep   time.Duration `plan:"sleep"`
	Most    float64       `plan:"most"`
	Cost    float64       `plan:"cost"`
	Value   plan.Value    `plan:"value"`
	Unsafe  bool          `plan:"unsafe"`
	Prints  string        `plan:"prints"`
	Outputs plan.Declared `plan:"outputs"`
}

type usage struct {
	Tokens *int `json:"tokens"`
}

type doOutputs struct {
	Said  string `plan:"said"`
	Usage usage  `plan:"usage"`
	Extra plan.Extra
}

type tokenPort struct {
	Token *token `plan:"token,path"`
}

// bench is a folder with a plan, and stages that log what they do.
type bench struct {
	*testing.T
	dir       string
	interrupt context.CancelFunc
	// ends overrides the `end` of the stage that says a key.
	ends map[string]string
	// spareFirstResets keeps ends from the reset before a slot's first job.
	spareFirstResets bool

	mu      sync.Mutex
	log     []string
	busy    map[plan.Address]bool
	spent   float64
	overlap bool
}

func newBench(t *testing.T, text string, files ...string) *bench {
	b := &bench{T: t, dir: t.TempDir(), busy: map[plan.Address]bool{}, ends: map[string]string{}}
	files = append(files, "plan.yaml", strings.ReplaceAll(text, "\t", "  "))
	for pair := range slices.Chunk(files, 2) {
		b.write(pair[0], pair[1])
	}
	return b
}

func (b *bench) write(name, text string) {
	path := filepath.Join(b.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		b.Fatal(err)
	}
}

func (b *bench) note(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

func (b *bench) do(ctx context.Context, call *plan.Call, in doInputs) (doOutputs, error) {
	if in.Value.Given() {
		encoded, err := in.Value.JSON()
		if in.Say += string(encoded); err != nil {
			return doOutputs{}, err
		}
	}
	if in.Most > 0 {
		pay, err := call.Reserve(ctx, in.Most)
		if err != nil {
			return doOutputs{}, err
		} else if in.End == "forget" {
			panic("before the call was paid for")
		}
		defer pay(in.Cost)
	}
	b.note(func() {
		b.log, b.spent = append(b.log, in.Say), b.spent+in.Cost
		b.overlap, b.busy[in.Slot] = b.overlap || in.Slot != "" && b.busy[in.Slot], true
	})
	time.Sleep(in.Sleep)
	b.note(func() { b.busy[in.Slot] = false })
	out := doOutputs{Said: in.Say}
	spared := b.spareFirstResets && strings.Contains(call.Dir, "@resets")
	if end := b.ends[in.Say]; end != "" && !spared {
		in.End = end
	}
	switch in.End {
	case "fail":
		return out, plan.Fail("no")
	case "error":
		return doOutputs{}, errors.New("broke")
	case "panic":
		panic("bug")
	case "disk_full":
		return out, &record.WriteError{Err: errors.New("no space left on device")}
	case "interrupt":
		b.interrupt()
		fallthrough
	case "hang":
		<-ctx.Done()
		return out, ctx.Err()
	}
	var err error
	out.Extra, err = in.Outputs.Read([]byte(in.Prints))
	return out, err
}

func (b *bench) registry() plan.Registry {
	return plan.Registry{
		plan.NewStage(plan.Spec[doInputs, doOutputs]{
			Name: "do", Run: b.do, Resets: true,
			Check: func(review *plan.Review, in doInputs) doOutputs {
				if in.Most > 0 {
					review.Spend(1, in.Most)
				}
				return doOutputs{}
			},
			Unsafe:  func(in doInputs) string { return map[bool]string{true: "would say " + in.Say}[in.Unsafe] },
			Recover: func(string) (float64, error) { return 3, nil },
		}),
		plan.NewStage(plan.Spec[struct{}, tokenPort]{
			Name: "mint", Safe: true, Repeatable: true,
			Run: func(_ context.Context, call *plan.Call, _ struct{}) (tokenPort, error) {
				b.note(func() { b.log = append(b.log, call.ID) })
				if b.ends[call.ID] != "" {
					return tokenPort{}, errors.New("broke")
				}
				return tokenPort{&token{filepath.Join(call.Dir, "token")}}, call.Save("token", []byte(call.ID))
			},
		}),
		plan.NewStage(plan.Spec[tokenPort, struct{}]{
			Name: "spend", Safe: true,
			Run: func(_ context.Context, _ *plan.Call, in tokenPort) (struct{}, error) {
				text, err := os.ReadFile(in.Token.path)
				b.note(func() { b.log = append(b.log, "spent "+string(text)) })
				return struct{}{}, err
			},
		}),
	}
}

func (b *bench) load(set ...string) (*plan.Plan, error) {
	values := map[string]string{}
	for pair := range slices.Chunk(set, 2) {
		values[pair[0]] = pair[1]
	}
	return plan.Load(filepath.Join(b.dir, "plan.yaml"), b.registry(), values)
}

func (b *bench) try(options plan.Options, set ...string) (plan.Outcome, error) {
	b.Helper()
	loaded, err := b.load(set...)
	if err != nil {
		b.Fatal(err)
	}
	options.Dir = filepath.Join(b.dir, "run"+options.Dir)
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	b.note(func() { b.interrupt, b.log = cancel, nil })
	options.World.Sleep = func(ctx context.Context, _ time.Duration) error { return ctx.Err() }
	return loaded.Run(ctx, options)
}

// run also requires that the folder is sealed and adds up.
func (b *bench) run(options plan.Options, set ...string) plan.Outcome {
	b.Helper()
	outcome, err := b.try(options, set...)
	dir := filepath.Join(b.dir, "run"+options.Dir)
	folder, errOpen := runs.Open(dir)
	if err := errors.Join(err, errOpen); err != nil || !folder.Sealed() || folder.Seal != outcome.Seal {
		b.Fatalf("seal %q, printed %q: %v", folder.Seal, outcome.Seal, err)
	}
	return outcome
}

func (b *bench) did(want ...string) {
	b.Helper()
	if !slices.Equal(b.log, want) {
		b.Errorf("the stages did %q, want %q", b.log, want)
	}
}

// kept is did for stages that are tried again and again.
func (b *bench) kept(want ...string) {
	b.Helper()
	b.log = slices.Compact(b.log)
	b.did(want...)
}

func (b *bench) ended(outcome plan.Outcome, want string) {
	b.Helper()
	got := string(outcome.Status) + ":"
	for _, stage := range outcome.Stages {
		got += " " + string(stage.Status)
	}
	if got != want {
		b.Errorf("the run ended %q, want %q\n%+v", got, want, outcome.Stages)
	}
}

func (b *bench) says(text, want string) {
	b.Helper()
	if !strings.Contains(text, want) {
		b.Errorf("%q does not say %q", text, want)
	}
}

func (b *bench) refuses(options plan.Options, want string, set ...string) {
	b.Helper()
	_, err := b.try(options, set...)
	if _, refused := errors.AsType[plan.Refusal](err); !refused {
		b.Fatalf("got %v, want a refusal", err)
	}
	b.says(err.Error(), want)
	b.did()
}
