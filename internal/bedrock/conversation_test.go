package bedrock

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/contract/contracttest"
	"github.com/cuaplan/cuaplan/internal/model"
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

func picture(mediaType string, data []byte) Block {
	return Block{Image: &Image{MediaType: mediaType, Bytes: len(data), Load: func() ([]byte, error) { return data, nil }}}
}

// talk holds a conversation as an episode does.
type talk struct {
	*Conversation
	instruction string
	step        int
	calls       []ToolCall
}

func newTalk(c contract.Contract, instruction string, steps int, store Store) *talk {
	return &talk{Conversation: NewConversation(c, steps, store), instruction: instruction}
}

func (v *talk) ask(t *testing.T, mediaType string, data []byte) (Request, []byte) {
	message := Message{Blocks: []Block{{Text: v.instruction}, picture(mediaType, data)}}
	if v.step++; v.step > 1 {
		message = Message{}
		for _, call := range v.calls {
			message.Results = append(message.Results, Result{CallID: call.ID, Block: Block{Text: "Done."}})
		}
		message.Results[len(v.calls)-1].Block = picture(mediaType, data)
	}
	request, err := v.Ask(v.step, message)
	var body []byte
	if err == nil && request.Body != nil {
		body, err = io.ReadAll(io.NewSectionReader(request.Body, 0, int64(request.Size)+1))
	}
	if err != nil {
		t.Fatal(err)
	}
	return request, body
}

func (v *talk) hear(turn Response) {
	v.Hear(turn)
	v.calls = turn.Calls
}

func listPrices() model.Prices { return contracttest.Strict().Row().ListPrices() }

func TestTheBytesOfARequest(t *testing.T) {
	c := contracttest.Strict()
	c.SystemPrompt, c.Cache = "Be <brief>.", false
	v := newTalk(c, `Say "hi".`, 15, &Memory{})
	v.ask(t, PNG, []byte("one"))
	v.hear(oddTurn(t))
	want := `{"anthropic_version":"bedrock-2023-05-31","anthropic_beta":["computer-use-2025-11-24"],"max_tokens":16000,"system":"Be <brief>.",` +
		`"tools":[{"type":"computer_20251124","name":"computer","display_width_px":1920,"display_height_px":1080}],"output_config":{"effort":"max"},"messages":[` +
		`{"role":"user","content":[{"type":"text","text":"Say \"hi\"."},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"b25l"}}]},` +
		`{"role":"assistant","content":` + oddContent + `},{"role":"user","content":[` +
		`{"type":"tool_result","tool_use_id":"a","content":[{"type":"text","text":"Done."}]},` +
		`{"type":"tool_result","tool_use_id":"b","content":[{"type":"image","source":{"type":"base64","media_type":"image/jpeg","data":"dHdv"}}]}]}]}`
	if _, got := v.ask(t, JPEG, []byte("two")); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestHistoryOnlyGrowsAndMarkersNeverMove(t *testing.T) {
	for steps, want := range map[int][]int{15: {3, 6, 9, 12}, 40: {8, 16, 24, 32}, 6: {1, 2, 4, 5}, 2: {1}, 1: nil} {
		kept, hashed := newTalk(contracttest.Strict(), "Go.", steps, &Memory{}), newTalk(contracttest.Strict(), "Go.", steps, nil)
		var before []byte
		var marked []int
		for step := 1; step <= steps; step++ {
			data := bytes.Repeat([]byte{byte(step)}, 2000*step+step%3)
			request, body := kept.ask(t, PNG, data)
			onlyHashed, _ := hashed.ask(t, PNG, data)
			if !bytes.HasPrefix(body, before) || !jsontext.Value(body).IsValid() {
				t.Fatalf("request %d of %d is not the one before it and more JSON", step, steps)
			}
			if digest := record.Digest(body); request.SHA256 != digest || request.Size != len(body) || onlyHashed.SHA256 != digest {
				t.Fatalf("request %d of %d has the wrong digest or size", step, steps)
			}
			if bytes.Contains(body[len(before):], []byte("cache_control")) {
				marked = append(marked, step)
			}
			before = bytes.Clone(bytes.TrimSuffix(body, []byte("]}")))
			kept.hear(oddTurn(t))
			hashed.hear(oddTurn(t))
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
	prices, million := listPrices(), new(1_000_000)
	if (Usage{}).Cost(prices, false) != nil || turn.Usage.Cost(prices, true) != nil || *turn.Usage.Cost(prices, false) != 4.40 {
		t.Error("a cost does not follow from what was reported")
	}
	if got := *(Usage{million, million, million, million}).Cost(prices, true); math.Abs(got-(4.40+22+5.50+0.22)) > 1e-9 {
		t.Errorf("got $%v", got)
	}
}

func TestTheMostForAConversationIsTheSumOfItsCalls(t *testing.T) {
	c, sum := contracttest.Strict(), 0.0
	v := newTalk(c, "Go.", c.MaxSteps, nil)
	for range c.MaxSteps {
		request, _ := v.ask(t, PNG, nil)
		sum += MostForCall(listPrices(), c, request.MostInputTokens)
		v.hear(Response{Calls: []ToolCall{{ID: "a"}}})
	}
	// 120 screenshots and 105 full turns are sent as input, and 15 are written.
	least := (120*2691+105*16000)*5.50/1e6 + 15*16000*22.0/1e6
	if most := MostForCalls(listPrices(), c, "Go.", c.MaxSteps); most != sum || most < least || most > least*1.1 {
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

func TestTheBoundFollowsTheEndpointsCount(t *testing.T) {
	c := contracttest.Strict()
	c.Cache = false
	signed := jsontext.Value(`[{"type":"thinking","signature":"` + strings.Repeat("x", 8000) + `"}]`)
	v, exact := newTalk(c, "Go.", c.MaxSteps, nil), 1250
	for step := 1; step <= c.MaxSteps; step++ {
		exact += c.Screen.Tokens() + 50
		request, _ := v.ask(t, PNG, nil)
		bound := request.MostInputTokens
		if bound < exact || bound > exact+8000 {
			t.Errorf("step %d has %d tokens, and the bound is %d", step, exact, bound)
		}
		dearest := Usage{InputTokens: new(0), CacheWriteTokens: new(exact), CacheReadTokens: new(0), OutputTokens: &c.MaxTokens}
		if cost, most := *dearest.Cost(listPrices(), false), MostForCall(listPrices(), c, exact); cost > most {
			t.Errorf("step %d can cost $%v, and the most is $%v", step, cost, most)
		}
		dearest.OutputTokens = new(1500)
		v.hear(Response{Content: signed, Calls: []ToolCall{{ID: "a"}}, Usage: dearest})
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

func TestOnlyTheMarkersMove(t *testing.T) {
	const steps = 6
	c := contracttest.New(contract.Extended)
	kept, hashed := newTalk(c, "Go.", steps, &Memory{}), newTalk(c, "Go.", steps, nil)
	var before []byte
	for step, markers := range []int{1, 2, 2, 2, 2, 1} {
		data := bytes.Repeat([]byte{byte(step)}, 70_000+step)
		request, body := kept.ask(t, PNG, data)
		onlyHashed, _ := hashed.ask(t, PNG, data)
		if digest := record.Digest(body); request.SHA256 != digest || onlyHashed.SHA256 != digest || request.Size != len(body) {
			t.Fatalf("request %d has the wrong digest or size", step+1)
		}
		bare := bytes.ReplaceAll(body, []byte(cacheMarker), nil)
		if !bytes.HasPrefix(bare, before) || !jsontext.Value(body).IsValid() {
			t.Fatalf("request %d changed more than its markers", step+1)
		}
		endsInOne := bytes.HasSuffix(body, []byte(cacheMarker+afterMarker+closing))
		if got := bytes.Count(body, []byte(cacheMarker)); got != markers || endsInOne != (step+1 < steps) {
			t.Errorf("request %d has %d markers, and one at its end: %v", step+1, got, endsInOne)
		}
		before = bytes.TrimSuffix(bare, []byte(closing))
		kept.hear(oddTurn(t))
		hashed.hear(oddTurn(t))
	}
}

func TestPricesFollowTheProfileAndTheLengthOfThePrompt(t *testing.T) {
	for _, test := range []struct {
		id    string
		input int
		want  float64
	}{
		{"global.anthropic.claude-opus-5-5", 1_000_000, 4 + 20}, {"eu.anthropic.claude-sonnet-5-5", 1_000_000, 2.2 + 11},
		{"global.anthropic.claude-haiku-5-5", 100_000, 0.01 + 0.5}, {"global.anthropic.claude-haiku-5-5", 200_000, 0.1 + 2.5},
	} {
		m, err := model.Find(test.id)
		got := Usage{InputTokens: &test.input, OutputTokens: new(1_000_000)}.Cost(m.ListPrices(), false)
		if err != nil || math.Abs(*got-test.want) > 1e-9 {
			t.Errorf("%+v: $%v, %v", test, *got, err)
		}
	}
}
