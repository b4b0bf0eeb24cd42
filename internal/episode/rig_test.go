package episode

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/contract/contracttest"
	"github.com/cuaplan/cuaplan/internal/guest"
)

const (
	click    = `{"action":"left_click","coordinate":[10,20]}`
	password = `{"action":"type","text":"hunter2"}`
	look     = `{"action":"screenshot"}`
	usage    = `"usage":{"input_tokens":1000,"output_tokens":100,"cache_creation_input_tokens":0,"cache_read_input_tokens":0}`
	done     = `{"content":[{"type":"text","text":"Renamed."}],"stop_reason":"end_turn",` + usage + `}`
	// These are not bodies, but what the endpoint does in place of one.
	throttledForLong = "throttled for long"
	broken           = "broken"
	denied           = "denied"
	tooLong          = "too long"
	throttled        = "throttled"
	hang             = "hang"
)

func turn(stopReason string, inputs ...string) string {
	blocks := []string{`{"type":"thinking","thinking":"","signature":"c2ln"}`}
	for i, input := range inputs {
		blocks = append(blocks, fmt.Sprintf(`{"type":"tool_use","id":"t%d","name":"computer","input":%s}`, i, input))
	}
	return fmt.Sprintf(`{"content":[%s],"stop_reason":%q,%s}`, strings.Join(blocks, ","), stopReason, usage)
}

func use(inputs ...string) string { return turn("tool_use", inputs...) }

// rig plays an episode against an endpoint that gives fixed answers, and is its desktop.
type rig struct {
	dir     string
	setup   Setup
	answers []string
	// before runs ahead of each "reserve", "call", "action" and "screenshot", and can fail all but a call.
	before   func(what string) error
	keyboard guest.Keyboard
	// blankFirst makes the screen plain, and so its PNG small, until the first action.
	blankFirst bool

	requests [][]byte
	scripts  []string
	slept    []time.Duration
	paid     []float64
	progress []string
}

func newRig(t testing.TB, answers ...string) *rig {
	c := contracttest.Strict()
	c.Screen, c.MaxSteps = contract.Screen{Width: 160, Height: 100}, 4
	return &rig{
		dir: filepath.Join(t.TempDir(), "episode"), answers: answers, before: func(string) error { return nil },
		setup:    Setup{Instruction: "Rename the folder.", Prices: c.Row().ListPrices(), Frozen: contract.Freeze(c)},
		keyboard: guest.KeyboardUS,
	}
}

func newExtendedRig(t testing.TB, answers ...string) *rig {
	r, c := newRig(t, answers...), contracttest.New(contract.Extended)
	c.Screen, c.ModelScreen, c.MaxSteps = r.setup.Contract.Screen, r.setup.Contract.Screen, 12
	r.setup.Contract, r.setup.PatienceSeconds = c, 900
	return r
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	r.requests = append(r.requests, body)
	answer := r.answers[min(len(r.requests), len(r.answers))-1]
	_ = r.before("call")
	w.Header().Set("x-amzn-RequestId", fmt.Sprint("id-", len(r.requests)))
	refuse := func(status int, kind, message string) {
		w.Header().Set("x-amzn-ErrorType", kind)
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"message":%q}`, message)
	}
	switch answer {
	case throttledForLong:
		w.Header().Set("Retry-After", "200")
		fallthrough
	case throttled:
		refuse(http.StatusTooManyRequests, "ThrottlingException", "Too many requests")
	case broken:
		refuse(http.StatusInternalServerError, "InternalServerException", "Try again")
	case denied:
		refuse(http.StatusForbidden, "AccessDeniedException", "No")
	case tooLong:
		refuse(http.StatusBadRequest, "ValidationException", "Input is too long for requested model.")
	case hang:
		<-request.Context().Done()
	default:
		fmt.Fprint(w, answer)
	}
}

func (r *rig) Screenshot(_ context.Context, size image.Point) ([]byte, error) {
	pixels, random := image.NewGray(image.Rectangle{Max: size}), rand.New(rand.NewPCG(1, uint64(len(r.scripts))))
	for i := range pixels.Pix {
		if !r.blankFirst || len(r.scripts) > 0 {
			pixels.Pix[i] = uint8(100 + random.IntN(16))
		}
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, pixels); err != nil {
		return nil, err
	}
	return encoded.Bytes(), r.before("screenshot")
}

func (r *rig) Perform(_ context.Context, script string) error {
	r.scripts = append(r.scripts, script)
	return r.before("action")
}

func (r *rig) Pointer(context.Context) (action.Point, error) { return action.Point{X: 100, Y: 50}, nil }

func (r *rig) Keyboard(context.Context) (guest.Keyboard, error) { return r.keyboard, nil }

func (r *rig) play(ctx context.Context, t testing.TB) error {
	server := httptest.NewServer(r)
	defer server.Close()
	r.setup.Frozen = contract.Freeze(r.setup.Contract)
	config := aws.Config{BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("made-up", "made-up", "")}
	model, err := bedrock.NewClient(ctx, config, bedrock.Identity{}, r.setup.Contract)
	if err != nil {
		t.Fatal(err)
	}
	return Play(ctx, r.dir, r.setup, World{
		Model: model, Desktop: r,
		Progress: func(format string, args ...any) { r.progress = append(r.progress, fmt.Sprintf(format, args...)) },
		Sleep:    func(_ context.Context, d time.Duration) error { r.slept = append(r.slept, d); return nil },
		Reserve: func(context.Context, float64) (func(float64), error) {
			return func(usd float64) { r.paid = append(r.paid, usd) }, r.before("reserve")
		},
	})
}

func (r *rig) run(ctx context.Context, t testing.TB) Record {
	t.Helper()
	if err := r.play(ctx, t); err != nil {
		t.Fatal(err)
	}
	result, err := Finish(r.dir)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (r *rig) read(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join(r.dir, name))
	if err != nil {
		t.Error(err)
	}
	return string(data)
}

func (r *rig) write(t testing.TB, name, content string) {
	if err := os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// failAt makes the nth of some event fail.
func failAt(event string, n int, fail func() error) func(string) error {
	return func(what string) error {
		if what == event {
			if n--; n == 0 {
				return fail()
			}
		}
		return nil
	}
}
