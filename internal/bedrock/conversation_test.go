package bedrock

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/record"
)

// oddContent would not survive a marshaller.
const oddContent = `[ {"type":"thinking", "thinking":"","signature":"c2ln"},{"type":"novel","x":"<&>\u00e9 100%"},
{"type":"tool_use","id":"a","name":"computer","input":{"n":1.50}},{"type":"tool_use","id":"b","name":"computer","input":{}} ]`

func oddTurn(t *testing.T) Response {
	turn, err := ParseResponse([]byte(`{"content":` + oddContent + `,"stop_reason":"tool_use"}`))
	if err != nil {
		t.Fatal(err)
	}
	return turn
}

func TestTheBytesOfARequest(t *testing.T) {
	c := contract.Default()
	c.SystemPrompt, c.Cache = "Be <brief>.", false
	v := NewConversation(c, `Say "hi".`, 15, true)
	v.Ask(Image{MediaType: PNG, Data: []byte("one")})
	v.Hear(oddTurn(t))
	want := `{"anthropic_version":"bedrock-2023-05-31","anthropic_beta":["computer-use-2025-11-24"],"max_tokens":16000,"system":"Be <brief>.",` +
		`"tools":[{"type":"computer_20251124","name":"computer","display_width_px":1920,"display_height_px":1080}],"output_config":{"effort":"max"},"messages":[` +
		`{"role":"user","content":[{"type":"text","text":"Say \"hi\"."},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"b25l"}}]},` +
		`{"role":"assistant","content":` + oddContent + `},{"role":"user","content":[` +
		`{"type":"tool_result","tool_use_id":"a","content":[{"type":"text","text":"Done."}]},` +
		`{"type":"tool_result","tool_use_id":"b","content":[{"type":"image","source":{"type":"base64","media_type":"image/jpeg","data":"dHdv"}}]}]}]}`
	if got := v.Ask(Image{MediaType: JPEG, Data: []byte("two")}).Body; string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestHistoryOnlyGrowsAndMarkersNeverMove(t *testing.T) {
	for steps, want := range map[int][]int{15: {3, 6, 9, 12}, 40: {8, 16, 24, 32}, 6: {1, 2, 4, 5}, 2: {1}, 1: nil} {
		kept, hashed := NewConversation(contract.Default(), "Go.", steps, true), NewConversation(contract.Default(), "Go.", steps, false)
		var before []byte
		var marked []int
		for step := 1; step <= steps; step++ {
			picture := Image{MediaType: PNG, Data: bytes.Repeat([]byte{byte(step)}, 2000*step+step%3)}
			request := kept.Ask(picture)
			if !bytes.HasPrefix(request.Body, before) || !jsontext.Value(request.Body).IsValid() {
				t.Fatalf("request %d of %d is not the one before it and more JSON", step, steps)
			}
			if digest := record.Digest(request.Body); request.SHA256 != digest || request.Size != len(request.Body) || hashed.Ask(picture).SHA256 != digest {
				t.Fatalf("request %d of %d has the wrong digest or size", step, steps)
			}
			if bytes.Contains(request.Body[len(before):], []byte("cache_control")) {
				marked = append(marked, step)
			}
			before = bytes.Clone(bytes.TrimSuffix(request.Body, []byte("]}")))
			kept.Hear(oddTurn(t))
			hashed.Hear(oddTurn(t))
		}
		if !slices.Equal(marked, want) {
			t.Errorf("%d steps have markers at %v, want %v", steps, marked, want)
		}
	}
}

func TestAbsentUsageStaysUnknown(t *testing.T) {
	turn, err := ParseResponse([]byte(`{"content":[],"stop_reason":"end_turn","usage":{"input_tokens":1000000,"output_tokens":0}}`))
	if err != nil {
		t.Fatal(err)
	}
	sum := turn.Usage.Plus(Usage{InputTokens: new(1), CacheReadTokens: new(1)})
	if *sum.InputTokens != 1000001 || sum.OutputTokens != nil || sum.CacheReadTokens != nil || sum.CacheWriteTokens != nil {
		t.Errorf("got %+v", sum)
	}
	prices, million := ListPrices(), new(1_000_000)
	if prices.Cost(Usage{}, false) != nil || prices.Cost(turn.Usage, true) != nil || *prices.Cost(turn.Usage, false) != 4.40 {
		t.Error("a cost does not follow from what was reported")
	}
	if got := *prices.Cost(Usage{million, million, million, million}, true); math.Abs(got-(4.40+22+5.50+0.22)) > 1e-9 {
		t.Errorf("got $%v", got)
	}
}

func TestTheMostForAConversationIsTheSumOfItsCalls(t *testing.T) {
	c, sum := contract.Default(), 0.0
	v := NewConversation(c, "Go.", c.MaxSteps, false)
	for range c.MaxSteps {
		sum += ListPrices().MostForCall(c, v.Ask(Image{}).MostInputTokens)
		v.Hear(Response{Calls: []ToolCall{{ID: "a"}}})
	}
	// 120 screenshots and 105 full turns are sent as input, and 15 are written.
	least := (120*2691+105*16000)*5.50/1e6 + 15*16000*22.0/1e6
	if most := ListPrices().MostForConversation(c, "Go.", c.MaxSteps); most != sum || most < least || most > least*1.1 {
		t.Errorf("the most is $%v, the calls' sum $%v, and the arithmetic gives $%v", most, sum, least)
	}
}

func TestMalformedResponses(t *testing.T) {
	for _, body := range []string{
		``, `null`, `[]`, `{"content":null,"stop_reason":"end_turn"}`, `{"content":[1],"stop_reason":"end_turn"}`,
		`{"content":[{"type":"tool_use"}],"stop_reason":"tool_use"}`, "{\"content\":[],\"stop_reason\":\"\xff\"}",
		`{"content":[],"stop_reason":"end_turn","usage":{"input_tokens":-5}}`,
	} {
		if _, err := ParseResponse([]byte(body)); err == nil {
			t.Errorf("accepted %s", body)
		}
	}
}

func noise(t *testing.T) []byte {
	pixels, random := image.NewGray(image.Rect(0, 0, 320, 200)), rand.New(rand.NewPCG(1, 2))
	for i := range pixels.Pix {
		pixels.Pix[i] = uint8(100 + random.IntN(24))
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, pixels); err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

func TestFit(t *testing.T) {
	screenshot := noise(t)
	fit := func(mode string, limit int) (Image, error) {
		c := contract.Default()
		c.Image, c.MaxRequestBytes = mode, limit
		return NewConversation(c, "Go.", 10, true).Fit(screenshot)
	}
	if got, err := fit("fit", 1e6); err != nil || got.MediaType != PNG || !bytes.Equal(got.Data, screenshot) {
		t.Errorf("a screenshot that fits was changed: %v", err)
	}
	if _, err := fit("png", 400_000); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "image: fit") {
		t.Errorf("image: png gave %v", err)
	}
	var qualities []int
	for limit := 500_000; ; limit -= 25_000 {
		got, err := fit("fit", limit)
		if errors.Is(err, ErrTooLarge) {
			break
		}
		size, err := jpeg.DecodeConfig(bytes.NewReader(got.Data))
		if err != nil || size.Width != 320 || size.Height != 200 || got.size()*10 > limit {
			t.Fatalf("at %d: %d bytes of %+v, %v", limit, got.size(), size, err)
		}
		qualities = append(qualities, got.Quality)
	}
	if got := slices.Compact(qualities); !slices.Equal(got, []int{90, 75, 60}) {
		t.Errorf("the qualities were %v", got)
	}
}

func TestALaterScreenshotMayTakeAllTheRoomThatIsLeft(t *testing.T) {
	c := contract.Default()
	c.Image, c.MaxRequestBytes = "png", 20_000_000
	v := NewConversation(c, "Go.", 15, false)
	v.Ask(Image{MediaType: PNG})
	v.Hear(oddTurn(t))
	if _, err := v.Fit(make([]byte, 4_000_000)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("an image over the endpoint's limit gave %v", err)
	}
	for sent := 0; ; sent++ {
		picture, err := v.Fit(make([]byte, 3_000_000))
		if err != nil {
			if !errors.Is(err, ErrTooLarge) || sent != 4 {
				t.Errorf("after %d: %v", sent, err)
			}
			return
		}
		v.Ask(picture)
		v.Hear(oddTurn(t))
	}
}

func TestTheBoundFollowsTheEndpointsCount(t *testing.T) {
	c := contract.Default()
	c.Cache = false
	signed := jsontext.Value(`[{"type":"thinking","signature":"` + strings.Repeat("x", 8000) + `"}]`)
	v, exact := NewConversation(c, "Go.", c.MaxSteps, false), 1250
	for step := 1; step <= c.MaxSteps; step++ {
		exact += c.Screen.Tokens() + 50
		bound := v.Ask(Image{}).MostInputTokens
		if bound < exact || bound > exact+8000 {
			t.Errorf("step %d has %d tokens, and the bound is %d", step, exact, bound)
		}
		dearest := Usage{InputTokens: new(0), CacheWriteTokens: new(exact), CacheReadTokens: new(0), OutputTokens: &c.MaxTokens}
		if cost, most := *ListPrices().Cost(dearest, false), ListPrices().MostForCall(c, exact); cost > most {
			t.Errorf("step %d can cost $%v, and the most is $%v", step, cost, most)
		}
		dearest.OutputTokens = new(1500)
		v.Hear(Response{Content: signed, Calls: []ToolCall{{ID: "a"}}, Usage: dearest})
		exact += 1500
	}
}

func TestAResponseHasALimitOnItsBlocks(t *testing.T) {
	for blocks, refused := range map[int]bool{maxBlocks: false, maxBlocks + 1: true} {
		_, err := ParseResponse([]byte(`{"stop_reason":"end_turn","content":[{}` + strings.Repeat(",{}", blocks-1) + `]}`))
		if (err != nil) != refused {
			t.Errorf("%d blocks gave %v", blocks, err)
		}
	}
}
